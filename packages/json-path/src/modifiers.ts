import { asBool, asText } from './convert.ts';
import { childrenOf, decode, encode, entriesOf, fieldOf, isList, isObject, type Json, type Meter } from './json.ts';

export type Modifier = (value: Json | undefined, meter: Meter, options: Json | undefined) => Json | undefined;

function flatten(items: readonly Json[], isDeep: boolean, meter: Meter): Json[] {
  meter.spend(items.length);
  return items.flatMap((item) => {
    if (!isList(item)) return [item];
    return isDeep ? meter.nested(() => flatten(item, true, meter)) : childrenOf(item, meter);
  });
}

/** An object of lists becomes a list of objects. */
const group: Modifier = (value, meter) => {
  if (!isObject(value)) return undefined;
  const rows: Map<string, Json>[] = [];
  for (const [key, column] of entriesOf(value, meter)) {
    if (!isList(column)) continue;
    meter.spend(4 * column.length);
    for (const [index, cell] of column.entries()) rows[index] = (rows[index] ?? new Map()).set(key, cell);
  }
  return rows;
};

const unchanged: Modifier = (value) => value;
const isContainer = (value: Json | undefined) => isList(value) || isObject(value);
const membersOf = (value: Json | undefined, meter: Meter) =>
  value === undefined || isContainer(value) ? childrenOf(value, meter) : [value];

/** The `@name` steps of a path. `@dig` takes a path, and so is part of the reader. */
export const modifiers = new Map<string, Modifier>(
  Object.entries({
    this: unchanged,
    valid: unchanged,
    ugly: unchanged,
    group,
    values: membersOf,
    keys: (value, meter) =>
      isObject(value) ? entriesOf(value, meter).map(([key]) => key) : membersOf(value, meter).map(() => null),
    reverse: (value, meter) => {
      if (isObject(value)) return new Map(entriesOf(value, meter).reverse());
      return isList(value) ? childrenOf(value, meter).toReversed() : value;
    },
    flatten: (value, meter, options) =>
      isList(value) ? flatten(value, isObject(options) && asBool(fieldOf(options, 'deep')), meter) : value,
    join: (value, meter) => {
      if (!isList(value)) return value;
      return new Map(childrenOf(value, meter).flatMap((item) => (isObject(item) ? entriesOf(item, meter) : [])));
    },
    tostr: (value, meter) => (value === undefined ? '' : encode(value, meter)),
    fromstr: (value, meter) => decode(asText(value, meter), meter),
  } satisfies Record<string, Modifier>),
);
