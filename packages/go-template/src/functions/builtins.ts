import { type Bytes, charactersOf, toText } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { display } from '../format.ts';
import type { Meter } from '../meter.ts';
import { print, printf } from '../printf.ts';
import { hex, isPrintable } from '../quote.ts';
import { Dict, Int, isNil, isTrue, kindOf, List, typeOf, type Value } from '../values.ts';
import { type Functions, fn, type TemplateFunction, variadic } from './signature.ts';

/** `and` and `or` evaluate no further than the argument that decides. */
const stopAt =
  (truth: boolean): TemplateFunction =>
  (args) => {
    if (args.length === 0) refuse('takes at least 1 argument');
    let value: Value;
    for (const { evaluate } of args) {
      value = evaluate();
      if (isTrue(value) === truth) break;
    }
    return value;
  };

const numberIn = (value: Value) => (value instanceof Int ? value.value : typeof value === 'number' ? value : undefined);
const incomparable = (a: Value, b: Value) => refuse(`cannot compare ${typeOf(a)} with ${typeOf(b)}`);

/** Unlike Go, this compares integers with floats: JSON does not say which of the two a number is. */
function isLess(a: Value, b: Value): boolean {
  if (typeof a === 'string' && typeof b === 'string') return a < b;
  const [x, y] = [numberIn(a), numberIn(b)];
  return x !== undefined && y !== undefined ? x < y : incomparable(a, b);
}

function isEqual(a: Value, b: Value): boolean {
  const holdsNothing = (value: Value) =>
    isNil(value) || ((value instanceof List || value instanceof Dict) && value.isNil);
  const [x, y] = [numberIn(a), numberIn(b)];
  if (x !== undefined && y !== undefined) return x <= y && x >= y;
  if (!isNil(a) && !isNil(b) && kindOf(a) !== kindOf(b)) incomparable(a, b);
  if (holdsNothing(a) || holdsNothing(b)) return holdsNothing(a) && holdsNothing(b);
  return typeof a === 'object' ? incomparable(a, b) : a === b;
}

function lengthOf(value: Value): number {
  if (typeof value === 'string') return value.length;
  if (value instanceof List) return value.items.length;
  return value instanceof Dict ? value.entries.size : refuse(`${typeOf(value)} has no length`);
}

function itemOf(owner: Value, key: Value): Value {
  if (owner instanceof Dict && typeof key === 'string') {
    return owner.entries.get(key) ?? (owner.itemType === 'string' ? '' : null);
  }
  if (!(key instanceof Int) || !(owner instanceof List || typeof owner === 'string')) {
    refuse(`cannot index ${typeOf(owner)} with ${typeOf(key)}`);
  }
  const index = Number(key.value);
  if (index < 0 || index >= lengthOf(owner)) refuse('the index is out of range');
  return owner instanceof List ? owner.items[index] : new Int(owner.charCodeAt(index), 'uint8');
}

const escaper = (escapeCharacter: (character: Bytes) => Bytes) =>
  variadic([], 'any', (values, meter: Meter) => {
    const bytes = print(
      values.map((value) => value ?? '<no value>'),
      meter,
    );
    meter.spend(4 * bytes.length);
    return charactersOf(bytes).map(escapeCharacter).join('');
  });

const HTML_ESCAPES: Record<string, Bytes> = {
  '"': '&#34;',
  "'": '&#39;',
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '\0': '\xef\xbf\xbd',
};

function escapeForScript(character: Bytes): Bytes {
  if ('\\\'"'.includes(character)) return `\\${character}`;
  const text = toText(character);
  const isSafe = text === '\x7f' || (isPrintable(text) && !'<>&='.includes(text));
  return isSafe ? character : `\\u${hex(text.codePointAt(0) ?? 0, 4).toUpperCase()}`;
}

function escapeForQuery(character: Bytes): Bytes {
  if (character === ' ') return '+';
  return character.replace(/[^\w.~-]/g, (byte) => `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`);
}

/** Go's own functions. Its `slice` is with the lists, since sprig replaces it. */
export const builtins: Functions = {
  and: stopAt(false),
  or: stopAt(true),
  not: fn(['any'], (value) => !isTrue(value)),
  eq: variadic(['any', 'any'], 'any', (a, b, more) => [b, ...more].some((other) => isEqual(a, other))),
  ne: fn(['any', 'any'], (a, b) => !isEqual(a, b)),
  lt: fn(['any', 'any'], isLess),
  le: fn(['any', 'any'], (a, b) => isLess(a, b) || isEqual(a, b)),
  gt: fn(['any', 'any'], (a, b) => !isLess(a, b) && !isEqual(a, b)),
  ge: fn(['any', 'any'], (a, b) => !isLess(a, b)),
  len: fn(['any'], (value) => new Int(lengthOf(value))),
  index: variadic(['any'], 'any', (owner, keys) => keys.reduce(itemOf, owner ?? refuse('cannot index <nil>'))),
  call: variadic(['any'], 'any', (value) => refuse(`${typeOf(value)} is not a function`)),
  print: variadic([], 'any', print),
  println: variadic([], 'any', (values, meter) => `${values.map((value) => display(value, meter)).join(' ')}\n`),
  printf: variadic(['string'], 'any', printf),
  html: escaper((character) => HTML_ESCAPES[character] ?? character),
  js: escaper(escapeForScript),
  urlquery: escaper(escapeForQuery),
};
