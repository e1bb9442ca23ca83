import type { Bytes } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { display } from '../format.ts';
import type { Meter } from '../meter.ts';
import { Dict, isNil, isTrue, List, typeOf, type Value } from '../values.ts';
import { type Functions, fn, variadic, withMustNames } from './signature.ts';

function dict(pairs: Value[], meter: Meter): Dict {
  const entries = new Map<Bytes, Value>();
  for (let index = 0; index < pairs.length; index += 2) {
    entries.set(display(pairs[index], meter), index + 1 < pairs.length ? pairs[index + 1] : '');
  }
  return new Dict(entries);
}

/** `dig KEY... DEFAULT MAP` */
function dig(args: Value[]): Value {
  if (args.length < 3) refuse('takes at least one key, a default and a map');
  const keys = args.slice(0, -2).map((key) => (typeof key === 'string' ? key : refuse('a key must be a string')));
  let value = args.at(-1);
  for (const key of keys) {
    if (!(value instanceof Dict)) refuse(`cannot look into ${typeOf(value)}`);
    if (!value.entries.has(key)) return args.at(-2);
    value = value.entries.get(key);
  }
  return value;
}

function mergeInto(target: Dict, source: Dict, overwrites: boolean, meter: Meter): void {
  for (const [key, incoming] of source.sorted(meter)) {
    const present = target.entries.get(key);
    if (present instanceof Dict && incoming instanceof Dict && isTrue(present)) {
      meter.nested(() => mergeInto(present, incoming, overwrites, meter));
    } else if (overwrites || (!isNil(incoming) && !isTrue(present))) {
      target.entries.set(key, incoming);
    }
  }
}

const merge = (overwrites: boolean) =>
  variadic(['map'], 'map', (first, sources, meter) => {
    const target = first.isNil && sources.some((source) => !source.isNil) ? new Dict(new Map()) : first;
    for (const source of sources) mergeInto(target, source, overwrites, meter);
    return target;
  });

function deepCopy(value: Value, meter: Meter): Value {
  meter.spend(1);
  if (!(value instanceof List || value instanceof Dict) || value.isNil) return value;
  const copy = (item: Value) => deepCopy(item, meter);
  return meter.nested(() =>
    value instanceof List
      ? new List(value.items.map(copy), value.itemType)
      : new Dict(new Map(value.sorted(meter).map(([key, item]) => [key, copy(item)])), value.itemType),
  );
}

const filterKeys = (keeps: boolean) =>
  variadic(['map'], 'string', (map, keys, meter) => {
    const named = new Set(keys);
    return new Dict(new Map(map.sorted(meter).filter(([key]) => named.has(key) === keeps)));
  });

/** Where Go gives keys or values in a random order, these give them in the order of the keys. */
export const dictionaries: Functions = {
  dict: variadic([], 'any', dict),
  get: fn(['map', 'string'], ({ entries }, key) => (entries.has(key) ? entries.get(key) : '')),
  hasKey: fn(['map', 'string'], ({ entries }, key) => entries.has(key)),
  set: fn(['map', 'string', 'any'], (map, key, value) => {
    if (map.isNil) refuse('the map is missing');
    map.entries.set(key, value);
    return map;
  }),
  unset: fn(['map', 'string'], (map, key) => {
    map.entries.delete(key);
    return map;
  }),
  pluck: variadic(
    ['string'],
    'map',
    (key, maps) => new List(maps.filter(({ entries }) => entries.has(key)).map(({ entries }) => entries.get(key))),
  ),
  keys: variadic([], 'map', (maps, meter) => {
    const keys = maps.flatMap((map) => map.sorted(meter).map(([key]) => key));
    return new List(keys, 'string');
  }),
  values: fn(['map'], (map, meter) => new List(map.sorted(meter).map(([, value]) => value))),
  pick: filterKeys(true),
  omit: filterKeys(false),
  dig: variadic([], 'any', dig),
  ...withMustNames({
    merge: merge(false),
    mergeOverwrite: merge(true),
    deepCopy: fn(['any'], (value, meter) => deepCopy(value ?? refuse('cannot copy <nil>'), meter)),
  }),
};
