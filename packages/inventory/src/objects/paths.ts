import { sameJson } from '@kascade/api';
import { type Fields, isFields } from '@kascade/kube';

export type Path = (string | number)[];

const childOf = (value: unknown, key: string | number): unknown =>
  typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? (value as Fields)[key] : undefined;

export const valueAt = (value: unknown, path: Path): unknown => path.reduce(childOf, value);

/** The items of a list, or none if there is no list. */
export function itemsAt(value: unknown, path: Path): Fields[] {
  const list = valueAt(value, path);
  return Array.isArray(list) ? list : [];
}

/** `path` is `ancestor`, or lies below it. */
export const isWithin = (path: Path, ancestor: Path): boolean => ancestor.every((key, index) => path[index] === key);
export const overlaps = (a: Path, b: Path): boolean => isWithin(a, b) || isWithin(b, a);

/** As RFC 6901 writes it. */
export const pointerOf = (path: Path): string =>
  path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

/** A pointer does not tell an index from a key, so `value` has to. */
export function pathOf(pointer: string, value: unknown): Path {
  const path: Path = [];
  for (const token of pointer.split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(Array.isArray(valueAt(value, path)) ? Number(key) : key);
  }
  return path;
}

/** A copy of `value` with one field set, or removed if `field` is undefined. An object that this empties goes too. */
export function withField<Value>(value: Value, [key, ...rest]: Path, field: unknown): Value {
  if (key === undefined) return field as Value;
  if (field === undefined && valueAt(value, [key, ...rest]) === undefined) return value;
  const child = withField(valueAt(value, [key]), rest, field);
  if (Array.isArray(value)) return value.map((item, index) => (index === key ? child : item)) as Value;
  const { [key]: _replaced, ...others } = (value ?? {}) as Fields;
  const emptied = field === undefined && isFields(child) && Object.keys(child).length === 0;
  return (child === undefined || emptied ? others : { ...others, [key]: child }) as Value;
}

/** Empty, these say nothing. Any other empty map may: `emptyDir: {}`, for one. */
const METADATA_MAPS = ['metadata', 'labels', 'annotations'];

/** A copy of `value` without these fields and items. A list or metadata that this empties goes too. */
export function withoutPaths<Value>(value: Value, paths: Path[]): Value {
  if (paths.length === 0 || typeof value !== 'object' || value === null) return value;
  const below = new Map<string, Path[]>();
  for (const [key, ...rest] of paths) {
    const rests = below.get(String(key)) ?? [];
    rests.push(rest);
    below.set(String(key), rests);
  }

  const kept = Object.entries(value).flatMap(([key, child]): [string, unknown][] => {
    const rests = below.get(key) ?? [];
    if (rests.some((rest) => rest.length === 0)) return [];
    const pruned = withoutPaths(child, rests);
    const isEmptied = pruned !== child && Object.keys(pruned).length === 0 && Object.keys(child).length > 0;
    return isEmptied && (Array.isArray(child) || METADATA_MAPS.includes(key)) ? [] : [[key, pruned]];
  });
  return (Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept)) as Value;
}

export function nameOf(item: unknown): string | undefined {
  const name = childOf(item, 'name');
  return typeof name === 'string' ? name : undefined;
}

/** Where `to` has the item `from[index]`, going by its name, or else by its whole value. -1 if it has none. */
function indexIn(to: unknown[], from: unknown[], index: number): number {
  const name = nameOf(from[index]);
  const isSame = (item: unknown) => (name === undefined ? sameJson(item, from[index]) : nameOf(item) === name);
  const earlier = from.slice(0, index).filter(isSame).length;
  return to.flatMap((item, at) => (isSame(item) ? [at] : []))[earlier] ?? -1;
}

/** As {@link indexIn}, for a way through the item. One without a name may differ, and is then known by its position. */
function indexThrough(to: unknown[], from: unknown[], index: number): number {
  const found = indexIn(to, from, index);
  return found < 0 && nameOf(from[index]) === undefined && index < to.length ? index : found;
}

/** The path in `to` of what `from` has at `path`, since their lists may differ. Undefined if `to` lacks an item on it. */
export function counterpart(from: unknown, [key, ...rest]: Path, to: unknown): Path | undefined {
  if (key === undefined) return [];
  const there = Array.isArray(from) ? indexThrough(itemsAt(to, []), from, Number(key)) : key;
  const below = there === -1 ? undefined : counterpart(childOf(from, key), rest, childOf(to, there));
  return below && [there, ...below];
}

/** What `to` has where `from` has `path`. */
export function counterpartValue(from: unknown, path: Path, to: unknown): unknown {
  const there = counterpart(from, path, to);
  return there && valueAt(to, there);
}

function graftOne(target: unknown, from: unknown, [key, ...rest]: Path): unknown {
  if (key === undefined) return from;
  const child = childOf(from, key);
  if (child === undefined) return target;
  if (Array.isArray(from)) {
    const list: unknown[] = itemsAt(target, []);
    const index = (rest.length === 0 ? indexIn : indexThrough)(list, from, Number(key));
    if (index >= 0) return list.with(index, graftOne(list[index], child, rest));
    return rest.length === 0 ? list.toSpliced(Number(key), 0, child) : target;
  }
  return isFields(target) ? withField(target, [key], graftOne(childOf(target, key), child, rest)) : target;
}

/** A copy of `target` with what `from` has at these paths, wherever `target` has the map that holds it. */
export const graft = <Value>(target: Value, from: unknown, paths: Path[]): Value =>
  paths.reduce((result, path) => graftOne(result, from, path) as Value, target);
