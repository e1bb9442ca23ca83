import { refuse } from '../errors.ts';
import { display } from '../format.ts';
import type { Meter } from '../meter.ts';
import { ANY, deepEqual, isNil, isTrue, List, typeOf, type Value } from '../values.ts';
import { toInt64 } from './arithmetic.ts';
import { type Functions, fn, variadic, withMustNames } from './signature.ts';
import { cut, stringsOf } from './strings.ts';

const listIn = (value: Value): List => (value instanceof List ? value : refuse(`${typeOf(value)} is not a list`));
const includes = (items: readonly Value[], wanted: Value, meter: Meter) =>
  items.some((item) => deepEqual(item, wanted, meter));

function unique(items: readonly Value[], meter: Meter): List {
  const seenStrings = new Set<string>();
  const others: Value[] = [];
  const isNew = (item: Value) => {
    if (typeof item !== 'string') return !includes(others, item, meter) && others.push(item) > 0;
    meter.spendBytes(item.length);
    return !seenStrings.has(item) && Boolean(seenStrings.add(item));
  };
  return new List(items.filter(isNew));
}

function chunk(size: number, items: readonly Value[]): List {
  if (size < 1) refuse('the size must be positive');
  const chunkAt = (_: unknown, index: number) => new List(items.slice(index * size, (index + 1) * size));
  return new List(Array.from({ length: Math.ceil(items.length / size) }, chunkAt), `[]${ANY}`);
}

/** Sprig's slice takes lists, and hides Go's, which takes strings too. This one takes both. */
function slice(value: Value, bounds: Value[], meter: Meter): Value {
  const [start = 0, end] = bounds.map((bound) => Number(toInt64(bound)));
  if (typeof value === 'string') return cut(value, start, end ?? value.length);
  const { items, itemType } = listIn(value);
  meter.spend(items.length);
  return items.length === 0 ? null : new List(cut(items, start, end ?? items.length), itemType);
}

function sortAlphabetically(value: Value, meter: Meter): List {
  const strings = value instanceof List ? stringsOf(value, meter) : [display(value, meter)];
  return new List(strings.sort(), 'string');
}

const list = variadic([], 'any', (items) => new List(items));
const append = fn(['list', 'any'], (items, item) => new List([...items, item]));

export const lists: Functions = {
  list,
  tuple: list,
  concat: variadic([], 'list', (all) => new List(all.some((items) => items.length > 0) ? all.flat() : null)),
  sortAlpha: fn(['any'], sortAlphabetically),
  ...withMustNames({
    append,
    push: append,
    prepend: fn(['list', 'any'], (items, item) => new List([item, ...items])),
    first: fn(['any'], (value) => listIn(value).items.at(0)),
    last: fn(['any'], (value) => listIn(value).items.at(-1)),
    rest: fn(['list'], (items) => new List(items.length > 0 ? items.slice(1) : null)),
    initial: fn(['list'], (items) => new List(items.length > 0 ? items.slice(0, -1) : null)),
    reverse: fn(['list'], (items) => new List(items.toReversed())),
    compact: fn(['list'], (items) => new List(items.filter(isTrue))),
    uniq: fn(['list'], unique),
    without: variadic(
      ['list'],
      'any',
      (items, unwanted, meter) => new List(items.filter((item) => !includes(unwanted, item, meter))),
    ),
    has: fn(['any', 'any'], (wanted, value, meter) => !isNil(value) && includes(listIn(value).items, wanted, meter)),
    slice: variadic(['any'], 'any', slice),
    chunk: fn(['int', 'list'], chunk),
  }),
};
