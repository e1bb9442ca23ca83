import { markKeys, sameJson } from '@kascade/api';
import { type Fields, isFields, type KubeObject, type ManagedFields } from '@kascade/kube';
import { rivalAlternatives } from './alternatives.ts';
import { type Content, strip } from './content.ts';
import { clipped } from './depth.ts';
import { desiredContent } from './desired.ts';
import { rootField } from './field-record.ts';
import { originalOf, type Pairing, pathsLeftToCopy, recordOf } from './left-to-copy.ts';
import {
  CONTENT_MANAGER,
  entriesOf,
  fieldSetOf,
  isLeaf,
  itemKeyOf,
  membersIn,
  SYNCAGENT_MANAGER,
} from './ownership.ts';
import { counterpart, counterpartValue, isWithin, itemsAt, nameOf, overlaps, type Path, valueAt } from './paths.ts';
import { isTool, LAST_APPLIED, otherWritersOf, ownsMetadata } from './writers.ts';

interface Item {
  path: Path;
  key: Fields;
}

/** The items of keyed lists that a field set reaches. */
const itemsIn = (value: unknown, fieldSet: Fields, parent: Path = []): Item[] =>
  membersIn(value, fieldSet).flatMap((it) => {
    const path = [...parent, it.key];
    const below = itemsIn(it.value, it.fieldSet, path);
    return it.member.startsWith('k:') ? [{ path, key: itemKeyOf(it.member) }, ...below] : below;
  });

/** `item` is `wanted` under another key: it has the same name, or the same fields apart from the key. */
function isRekeyed(item: Fields, wanted: Fields, key: Fields): boolean {
  if (!('name' in key) && nameOf(item) === nameOf(wanted)) return true;
  const others = Object.keys(wanted).filter((field) => !(field in key));
  return others.every((field) => sameJson(item[field], wanted[field]));
}

/** Items that Kascade wrote, and whose key somebody has changed. An apply would put the original beside them. */
function rekeyedItems(copy: KubeObject, content: Content, written: Path[]): Path[] {
  const own = itemsIn(copy, fieldSetOf(entriesOf(copy, CONTENT_MANAGER)));
  const foreign = itemsIn(copy, fieldSetOf(otherWritersOf(copy))).filter(
    ({ path }) => !own.some((it) => sameJson(it.path, path)),
  );
  const isDrift = ({ path, key }: Item) => {
    const list = path.slice(0, -1);
    const listInContent = counterpart(copy, list, content);
    if (!listInContent) return false;
    const sameKey = (a: Fields, b: Fields) => Object.keys(key).every((field) => sameJson(a[field], b[field]));
    const wanted = itemsAt(content, listInContent).filter(isFields);
    const lost = wanted.filter(
      (item, index) =>
        !itemsAt(copy, list).some((it) => sameKey(it, item)) &&
        written.some((it) => overlaps(it, [...listInContent, index])),
    );
    const item = valueAt(copy, path) as Fields;
    return !wanted.some((it) => sameKey(it, item)) && lost.some((it) => isRekeyed(item, it, key));
  };
  return foreign.filter(isDrift).map(({ path }) => path);
}

/** Divides a field set into the members at or within these paths, and the rest. Either is undefined if it is empty. */
function divide(value: unknown, fieldSet: Fields, paths: Path[]): { taken?: Fields; rest?: Fields } {
  if (paths.length === 0) return { rest: fieldSet };
  if (isLeaf(fieldSet) || paths.some((path) => path.length === 0)) return { taken: fieldSet };
  const taken: Fields = {};
  const rest = { ...fieldSet };
  for (const it of membersIn(value, fieldSet)) {
    const parts = divide(
      it.value,
      it.fieldSet,
      paths.flatMap(([key, ...below]) => (key === it.key ? [below] : [])),
    );
    if (parts.taken) taken[it.member] = parts.taken;
    if (parts.rest) rest[it.member] = parts.rest;
    else delete rest[it.member];
  }
  if (isLeaf(taken)) return { rest };
  // Whoever owns the map or the item itself keeps it from being removed.
  const { '.': itself, ...others } = rest;
  return { taken: itself ? { ...taken, '.': itself } : taken, rest: isLeaf(others) ? undefined : others };
}

/** Whoever makes a copy again from its exported manifest owns all of it, Kascade's marks included. */
const isRestorer = (entry: ManagedFields) => ownsMetadata(entry, 'annotations', markKeys.self);

const markPaths = ({ metadata }: KubeObject, content: Content): Path[] =>
  (['labels', 'annotations'] as const).flatMap((field) =>
    Object.keys(metadata[field] ?? {})
      .filter((key) => key !== LAST_APPLIED && content.metadata?.[field]?.[key] === undefined)
      .map((key) => ['metadata', field, key]),
  );

/** For each other writer of the copy, the paths that are Kascade's by right. */
function claimsOn(pairing: Pairing): (entry: ManagedFields) => Path[] {
  const { kind, copy, resource } = pairing;
  const authored = originalOf(pairing);
  const record = recordOf(pairing, authored);
  if (!record) return () => [];

  const content = desiredContent(pairing);
  const left = pathsLeftToCopy(pairing);
  const isFree = (path: Path) => !left.some((it) => isWithin(path, it));
  const writtenIn = (value: unknown) => record.writtenIn(rootField(value)).map(({ path }) => path);
  const written = writtenIn(strip(copy)).filter(isFree);
  const rekeyed = rekeyedItems(copy, content, writtenIn(content));
  const inTheWay = [...rekeyed, ...rivalAlternatives(kind, copy, content)].filter(isFree);
  const isDropped = (path: Path) => counterpartValue(copy, path, authored) === undefined;
  const dropped = written.filter(isDropped);

  return (entry) => {
    if (isRestorer(entry)) return [...written, ...markPaths(copy, strip(copy))];
    // A field that leaves the source goes even if it was edited by hand, or was there before the copy was adopted.
    return resource?.drift === 'keep' || isTool(entry) ? [...inTheWay, ...dropped] : inTheWay;
  };
}

/**
 * An apply removes only fields that an apply of the same manager wrote, and that nobody else owns. These are the copy's
 * managedFields with all that is Kascade's by right made to look so, or undefined if they are like that already.
 */
export function claimedOwnership(given: Pairing): ManagedFields[] | undefined {
  const copy = clipped(given.copy);
  const own = entriesOf(copy, CONTENT_MANAGER, SYNCAGENT_MANAGER);
  const rivals = otherWritersOf(copy).filter((entry) => !own.includes(entry));
  const claimsAgainst = rivals.length > 0 ? claimsOn({ ...given, source: clipped(given.source), copy }) : () => [];

  const taken: ManagedFields[] = [];
  const others = (copy.metadata.managedFields ?? []).flatMap((entry) => {
    if (!rivals.includes(entry)) return own.includes(entry) ? [] : [entry];
    const parts = divide(copy, entry.fieldsV1 ?? {}, claimsAgainst(entry));
    if (parts.taken) taken.push({ ...entry, subresource: undefined, fieldsV1: parts.taken });
    return parts.rest ? [{ ...entry, fieldsV1: parts.rest }] : [];
  });
  const isApplied = own.every(({ manager, operation }) => manager === CONTENT_MANAGER && operation === 'Apply');
  if (isApplied && taken.length === 0) return undefined;

  const all = [...own, ...taken];
  return [{ ...all[0], manager: CONTENT_MANAGER, operation: 'Apply', fieldsV1: fieldSetOf(all) }, ...others];
}
