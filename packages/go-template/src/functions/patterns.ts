import { type Bytes, toBytes, toText } from '../bytes.ts';
import type { Meter } from '../meter.ts';
import { Regex } from '../regex.ts';
import { List } from '../values.ts';
import { type Functions, fn, withMustNames } from './signature.ts';

const compile = (pattern: Bytes, meter: Meter) => Regex.of(toText(pattern), meter);
const listOf = (texts: string[] | null) => new List(texts?.map(toBytes) ?? null, 'string');
const atMost = (count: number) => (count < 0 ? Infinity : count);

function findAll(pattern: Bytes, bytes: Bytes, count: number, meter: Meter): string[] {
  const text = toText(bytes);
  return compile(pattern, meter)
    .findAll(text, meter, atMost(count))
    .map(([start, end]) => text.slice(start, end));
}

function split(pattern: Bytes, bytes: Bytes, count: number, meter: Meter): string[] | null {
  const regex = compile(pattern, meter);
  const text = toText(bytes);
  if (count === 0) return null;
  if (pattern && !text) return [''];
  const parts: string[] = [];
  let partStart = 0;
  let lastMatchStart = 0;
  for (const [start, end] of regex.findAll(text, meter, atMost(count))) {
    if (parts.length === count - 1) break;
    if (end > 0) parts.push(text.slice(partStart, start));
    [lastMatchStart, partStart] = [start, end];
  }
  return lastMatchStart === text.length ? parts : [...parts, text.slice(partStart)];
}

const replaceAll = (asReplacement: (text: string) => string) =>
  fn(['string', 'string', 'characters'], (pattern, bytes, replacement, meter) =>
    toBytes(compile(pattern, meter).replaceAll(toText(bytes), asReplacement(toText(replacement)), meter)),
  );

export const patterns: Functions = {
  regexQuoteMeta: fn(['characters'], (bytes) => bytes.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')),
  ...withMustNames({
    regexMatch: fn(['string', 'string'], (pattern, bytes, meter) => findAll(pattern, bytes, 1, meter).length > 0),
    regexFind: fn(['string', 'string'], (pattern, bytes, meter) => toBytes(findAll(pattern, bytes, 1, meter)[0] ?? '')),
    regexFindAll: fn(['string', 'string', 'int'], (pattern, bytes, count, meter) => {
      const found = findAll(pattern, bytes, count, meter);
      return listOf(found.length > 0 ? found : null);
    }),
    regexSplit: fn(['string', 'string', 'int'], (...args) => listOf(split(...args))),
    regexReplaceAll: replaceAll((text) => text),
    regexReplaceAllLiteral: replaceAll((text) => text.split('$').join('$$')),
  }),
};
