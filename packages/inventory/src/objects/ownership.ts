import { sameJson } from '@kascade/api';
import { type Fields, isFields, type KubeObject, type ManagedFields } from '@kascade/kube';
import type { Path } from './paths.ts';

/** The field manager under which Kascade writes content. Marks alone are written under another. */
export const CONTENT_MANAGER = 'kascade';
export const SYNCAGENT_MANAGER = 'api-syncagent';

/** The union of some entries' field sets, in the form of `fieldsV1`. */
export function fieldSetOf(entries: ManagedFields[]): Fields {
  const merge = (a: Fields, b: Fields): Fields => {
    const merged = { ...a };
    for (const [key, child] of Object.entries(b)) merged[key] = merge((merged[key] ?? {}) as Fields, child as Fields);
    return merged;
  };
  const [first = {}, ...others] = entries.map(({ fieldsV1 = {} }) => fieldsV1);
  return others.reduce(merge, first);
}

export const entriesOf = ({ metadata }: KubeObject, ...managers: string[]): ManagedFields[] =>
  (metadata.managedFields ?? []).filter(
    ({ manager = '', subresource }) => !subresource && (managers.length === 0 || managers.includes(manager)),
  );

/** One member of a field set, found in a value. */
export interface Member {
  /** As `fieldsV1` writes it: `f:spec`, `k:{"name":"web"}` or `v:"text"`. */
  member: string;
  key: string | number;
  value: unknown;
  fieldSet: Fields;
}

/** The fields that identify an item of a list, with their values. None if the member is no such item. */
export const itemKeyOf = (member: string): Fields => (member.startsWith('k:') ? JSON.parse(member.slice(2)) : {});

/** The members that the value has. A field set that a client wrote, or of another version, need not have its shape. */
export function membersIn(value: unknown, parent: Fields): Member[] {
  if (Array.isArray(value)) {
    const matchers = (Object.entries(parent) as [string, Fields][]).flatMap(([member, fieldSet]) =>
      /^[kv]:/.test(member) ? [{ member, fieldSet, wanted: JSON.parse(member.slice(2)) }] : [],
    );
    return value.flatMap((item, key) => {
      const match = matchers.find(({ member, wanted }) =>
        member.startsWith('k:')
          ? isFields(item) && Object.keys(wanted).every((field) => item[field] === wanted[field])
          : sameJson(item, wanted),
      );
      return match ? [{ member: match.member, key, value: item, fieldSet: match.fieldSet }] : [];
    });
  }
  if (!isFields(value)) return [];
  const members: Member[] = [];
  for (const member in parent) {
    const key = member.slice(2);
    if (member.startsWith('f:') && Object.hasOwn(value, key))
      members.push({ member, key, value: value[key], fieldSet: parent[member] as Fields });
  }
  return members;
}

/** A field without children in its set is covered whole. */
export const isLeaf = (fieldSet: Fields): boolean => Object.keys(fieldSet).length === 0;

/** The part of a value that a field set covers. */
function project(value: unknown, fieldSet: Fields): unknown {
  if (isLeaf(fieldSet) || typeof value !== 'object' || value === null) return value;
  const parts = membersIn(value, fieldSet).map((it) => [it.key, project(it.value, it.fieldSet)]);
  return Array.isArray(value) ? parts.map(([, item]) => item) : Object.fromEntries(parts);
}

/** The leaves of a field set, as paths in the value. The key of a list's item is the item's address, and no leaf. */
export function coveredPaths(value: unknown, fieldSet: Fields, itemKey: Fields = {}): Path[] {
  return membersIn(value, fieldSet).flatMap((it) => {
    if (Object.hasOwn(itemKey, it.key)) return [];
    const below = isLeaf(it.fieldSet) ? [[]] : coveredPaths(it.value, it.fieldSet, itemKeyOf(it.member));
    return below.map((path) => [it.key, ...path]);
  });
}

/** The largest parts of a value that none of the field sets reaches. An item that one reaches keeps its key. */
export function uncoveredPaths(value: unknown, fieldSets: Fields[], itemKey: Fields = {}): Path[] {
  if (typeof value !== 'object' || value === null || fieldSets.some(isLeaf)) return [];
  const reached = new Map<string | number, Member[]>();
  for (const fieldSet of fieldSets) {
    for (const member of membersIn(value, fieldSet))
      reached.set(member.key, [...(reached.get(member.key) ?? []), member]);
  }

  const uncovered: Path[] = [];
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const members = reached.get(key) ?? [];
    const first = members[0];
    if (first) {
      const below = members.map((it) => it.fieldSet);
      for (const path of uncoveredPaths(first.value, below, itemKeyOf(first.member))) uncovered.push([key, ...path]);
    } else if (!Object.hasOwn(itemKey, key)) uncovered.push([key]);
  }
  return uncovered;
}

export const ownedPaths = (object: KubeObject, entries: ManagedFields[]): Path[] =>
  entries.flatMap(({ fieldsV1 = {} }) => coveredPaths(object, fieldsV1));

/** The fields that some managers own; without any named, those that a client wrote and the server did not fill in. */
export function ownedPart(object: KubeObject, ...managers: string[]): Fields {
  const fieldSet = fieldSetOf(entriesOf(object, ...managers));
  return Object.keys(fieldSet).length > 0 ? (project(object, fieldSet) as Fields) : {};
}
