/** Writes as sjson has them. The document stays as it is: the result shares all that was not changed. */
import { childrenOf, entriesOf, fieldOf, isList, isObject, type Json, type JsonObject, type Meter } from './json.ts';
import { PathError, type Step } from './parse.ts';
import type { Selection } from './read.ts';

export interface Segment {
  key: string;
  /** What the segment means in a list. Absent after `:`, which makes a number a key. */
  index?: number | 'end';
}

/** The segments of a path of plain keys and indexes. Any other path can only change what it finds. */
export function segmentsOf(steps: Step[]): Segment[] | undefined {
  const segments = steps.map((step): Segment | undefined => {
    if (step.type !== 'key' || step.afterPipe || /[#@*?]/.test(step.text.replace(/\\./gs, ''))) return undefined;
    const { text, key } = step;
    if (text.startsWith(':')) return { key: key.slice(1) };
    return { key, index: key === '-1' ? 'end' : /^\d+$/.test(key) ? Number(key) : undefined };
  });
  return segments.every((segment) => segment !== undefined) ? segments : undefined;
}

/** `Object.fromEntries` makes even `__proto__` an ordinary key. */
function withField(object: JsonObject, key: string, value: Json | undefined, meter: Meter): JsonObject {
  const others = entriesOf(object, meter).filter(([other]) => other !== key);
  return Object.fromEntries(value === undefined ? others : [...others, [key, value]]);
}

/** An index that `:` made a key still finds an item that is there. */
const existingIndex = (list: readonly Json[], { key }: Segment) =>
  /^\d+$/.test(key) && Number(key) < list.length ? Number(key) : undefined;

export function put(present: Json | undefined, [segment, ...rest]: Segment[], value: Json, meter: Meter): Json {
  if (!segment) return value;
  const changed = (child: Json | undefined) => meter.nested(() => put(child, rest, value, meter));
  if (isObject(present)) return withField(present, segment.key, changed(fieldOf(present, segment.key)), meter);
  if (!isList(present) && segment.index === undefined) return withField({}, segment.key, changed(undefined), meter);

  const items = [...childrenOf(present, meter)];
  const index = segment.index === 'end' ? items.length : (segment.index ?? existingIndex(items, segment));
  if (index === undefined) throw new PathError(`cannot write the key ${segment.key} into a list`);
  meter.spend(index);
  while (items.length < index) items.push(null);
  items[index] = changed(items[index]);
  return items;
}

export function remove(present: Json, [segment, ...rest]: Segment[], meter: Meter): Json | undefined {
  if (!segment) return undefined;
  const without = (child: Json) => meter.nested(() => remove(child, rest, meter));
  if (isObject(present)) {
    const child = fieldOf(present, segment.key);
    return child === undefined ? present : withField(present, segment.key, without(child), meter);
  }
  if (!isList(present)) return present;
  const index = segment.index === 'end' ? present.length - 1 : existingIndex(present, segment);
  return childrenOf(present, meter).flatMap((item, at) => {
    const kept = at === index ? without(item) : item;
    return kept === undefined ? [] : [kept];
  });
}

export function replace(present: Json, selection: Selection | undefined, value: () => Json, meter: Meter): Json {
  if (!selection) return present;
  if (selection === 'whole') return value();
  const changed = (child: Json, key: string | number) => replace(child, selection.get(key), value, meter);
  if (!isObject(present)) return childrenOf(present, meter).map(changed);
  return Object.fromEntries(entriesOf(present, meter).map(([key, child]) => [key, changed(child, key)]));
}
