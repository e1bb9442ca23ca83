import { type Bytes, charactersOf, toText } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { display } from '../format.ts';
import type { Meter } from '../meter.ts';
import { quote } from '../quote.ts';
import { Dict, isNil, List, type Value } from '../values.ts';
import { type Functions, fn, variadic } from './signature.ts';

/** The items of a list as strings, without its nils. Anything else counts as a list of one. */
export function stringsOf(value: Value, meter: Meter): Bytes[] {
  const items = value instanceof List ? value.items : [value];
  meter.spend(items.length);
  return items.filter((item) => !isNil(item)).map((item) => display(item, meter));
}

function join(parts: Bytes[], separator: Bytes, meter: Meter): Bytes {
  meter.spendBytes(parts.reduce((sum, part) => sum + part.length, Math.max(0, parts.length - 1) * separator.length));
  return parts.join(separator);
}

function split(bytes: Bytes, separator: Bytes, meter: Meter): Bytes[] {
  meter.spendSearch(bytes, separator);
  const parts = separator ? bytes.split(separator) : charactersOf(bytes);
  meter.spend(parts.length);
  return parts;
}

function splitAtMost(count: number, bytes: Bytes, separator: Bytes, meter: Meter): Bytes[] {
  if (count === 0) return [];
  const parts = split(bytes, separator, meter);
  if (count < 0 || parts.length <= count) return parts;
  return [...parts.slice(0, count - 1), parts.slice(count - 1).join(separator)];
}

function numbered(parts: Bytes[], meter: Meter): Dict {
  meter.spend(4 * parts.length);
  return new Dict(new Map(parts.map((part, index) => [`_${index}`, part])), 'string');
}

function replace(old: Bytes, replacement: Bytes, bytes: Bytes, meter: Meter): Bytes {
  const parts = split(bytes, old, meter);
  return join(old ? parts : ['', ...parts, ''], replacement, meter);
}

function repeat(count: number, bytes: Bytes, meter: Meter): Bytes {
  if (count < 0) refuse('the count is negative');
  meter.spendBytes(count * bytes.length);
  return bytes.repeat(count);
}

function indent(count: number, bytes: Bytes, meter: Meter): Bytes {
  const spaces = repeat(count, ' ', meter);
  return spaces + replace('\n', `\n${spaces}`, bytes, meter);
}

/** Pays only for what it removes, so that trimming a long text is cheap. */
function trim(bytes: Bytes, isUnwanted: (character: Bytes) => boolean, meter: Meter): Bytes {
  const LONGEST_CHARACTER = 4;
  const dropFrom = (rest: Bytes, side: 'start' | 'end'): Bytes => {
    for (;;) {
      meter.spend(4);
      const edge = side === 'start' ? rest.slice(0, LONGEST_CHARACTER) : rest.slice(-LONGEST_CHARACTER);
      const character = charactersOf(edge).at(side === 'start' ? 0 : -1);
      if (character === undefined || !isUnwanted(character)) return rest;
      rest = side === 'start' ? rest.slice(character.length) : rest.slice(0, -character.length);
    }
  };
  return dropFrom(dropFrom(bytes, 'start'), 'end');
}

export function cut<Whole extends Bytes | readonly Value[]>(whole: Whole, start: number, end: number): Whole {
  if (start < 0 || start > end || end > whole.length) refuse('the bounds are out of range');
  return whole.slice(start, end) as Whole;
}

function substring(start: number, end: number, bytes: Bytes): Bytes {
  if (start < 0) return cut(bytes, 0, end);
  return cut(bytes, start, end < 0 ? bytes.length : Math.min(end, bytes.length));
}

/** At most `width` bytes around `offset`, with "..." for what is left out on either side. */
function abbreviate(offset: number, width: number, bytes: Bytes): Bytes {
  if (width < 4 || (offset > 0 && width < 7) || bytes.length <= width) return bytes;
  const room = width - 3;
  const start = Math.min(offset, bytes.length - room);
  return start <= 4 ? `${bytes.slice(0, room)}...` : `...${abbreviate(0, room, bytes.slice(start))}`;
}

function wrap(bytes: Bytes, wanted: number, longWords: 'keep' | 'break'): Bytes[] {
  const width = Math.max(wanted, 1);
  const lines: Bytes[] = [];
  let start = 0;
  while (bytes.length - start > width) {
    if (bytes[start] === ' ') {
      start++;
      continue;
    }
    let end = start + bytes.slice(start, start + width + 1).lastIndexOf(' ');
    if (end < start) end = longWords === 'break' ? start + width : bytes.indexOf(' ', start + width);
    if (end < 0) break;
    lines.push(bytes.slice(start, end));
    start = bytes[end] === ' ' ? end + 1 : end;
  }
  return [...lines, bytes.slice(start)];
}

const trimAll = fn(['characters', 'string'], (unwanted, bytes, meter) => {
  const characters = new Set(charactersOf(unwanted));
  return trim(bytes, (character) => characters.has(character), meter);
});

const eachOf = (decorate: (bytes: Bytes, meter: Meter) => Bytes) =>
  variadic([], 'any', (values, meter) =>
    stringsOf(new List(values), meter)
      .map((bytes) => decorate(bytes, meter))
      .join(' '),
  );

export const strings: Functions = {
  toString: fn(['any'], display),
  toStrings: fn(['any'], (value, meter) => new List(stringsOf(value, meter), 'string')),
  cat: eachOf((bytes) => bytes),
  squote: eachOf((bytes) => `'${bytes}'`),
  quote: eachOf((bytes, meter) => {
    meter.spend(2 * bytes.length);
    return quote(bytes);
  }),
  trim: fn(['string'], (bytes, meter) => trim(bytes, (character) => /\p{White_Space}/u.test(toText(character)), meter)),
  trimAll,
  trimall: trimAll,
  trimPrefix: fn(['string', 'string'], (prefix, bytes) => bytes.slice(bytes.startsWith(prefix) ? prefix.length : 0)),
  trimSuffix: fn(['string', 'string'], (suffix, bytes) =>
    bytes.endsWith(suffix) ? bytes.slice(0, bytes.length - suffix.length) : bytes,
  ),
  hasPrefix: fn(['string', 'string'], (prefix, bytes) => bytes.startsWith(prefix)),
  hasSuffix: fn(['string', 'string'], (suffix, bytes) => bytes.endsWith(suffix)),
  contains: fn(['string', 'string'], (part, bytes, meter) => {
    meter.spendSearch(bytes, part);
    return bytes.includes(part);
  }),
  trunc: fn(['int', 'string'], (count, bytes) => (count < 0 ? bytes.slice(count) : bytes.slice(0, count))),
  substr: fn(['int', 'int', 'string'], substring),
  abbrev: fn(['int', 'string'], (width, bytes) => abbreviate(0, width, bytes)),
  abbrevboth: fn(['int', 'int', 'string'], abbreviate),
  repeat: fn(['int', 'string'], repeat),
  replace: fn(['string', 'string', 'string'], replace),
  indent: fn(['int', 'string'], indent),
  nindent: fn(['int', 'string'], (count, bytes, meter) => `\n${indent(count, bytes, meter)}`),
  wrap: fn(['int', 'characters'], (width, bytes) => wrap(bytes, width, 'keep').join('\n')),
  wrapWith: fn(['int', 'string', 'characters'], (width, separator, bytes, meter) =>
    join(wrap(bytes, width, 'break'), separator || '\n', meter),
  ),
  plural: fn(['string', 'string', 'int'], (one, many, count) => (count === 1 ? one : many)),
  join: fn(['string', 'any'], (separator, value, meter) => join(stringsOf(value, meter), separator, meter)),
  splitList: fn(['string', 'string'], (separator, bytes, meter) => new List(split(bytes, separator, meter), 'string')),
  split: fn(['string', 'string'], (separator, bytes, meter) => numbered(split(bytes, separator, meter), meter)),
  splitn: fn(['string', 'int', 'string'], (separator, count, bytes, meter) =>
    numbered(splitAtMost(count, bytes, separator, meter), meter),
  ),
};
