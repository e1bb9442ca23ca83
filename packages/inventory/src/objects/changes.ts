import { kindKey, sameJson } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { type Content, ownedContentOf } from './content.ts';
import { controllersPaths } from './controllers.ts';
import { clipped } from './depth.ts';
import { desiredContent } from './desired.ts';
import { FieldRecord, fieldsOf, rootField } from './field-record.ts';
import { isUnchanged, originalOf, originOfReplicas, type Pairing, pathsLeftToCopy, REPLICAS } from './left-to-copy.ts';
import { CONTENT_MANAGER, entriesOf, ownedPaths } from './ownership.ts';
import { counterpart, counterpartValue, graft, isWithin, type Path, pointerOf, valueAt } from './paths.ts';
import { otherWritersOf } from './writers.ts';

/**
 * Guarantee 4: whether an update brings anything of the author's. Digests also differ when a controller has written
 * to the source, or a field has changed that is left to the copy, or only managedFields have, or a watch and a list
 * disagree on a default.
 */
export function bringsAuthorsChange(given: Pairing): boolean {
  const pairing = { ...given, source: clipped(given.source), copy: clipped(given.copy) };
  const { kind, sourceKind = kind, source, copy } = pairing;
  if (isUnchanged(pairing)) return false;
  const stored = FieldRecord.on(copy);
  const record = stored ?? FieldRecord.of(ownedContentOf(copy));
  const content = stored ? originalOf(pairing) : desiredContent(pairing);

  const leftToCopy = [...pathsLeftToCopy(pairing), ...(originOfReplicas(source) === 'unknown' ? [REPLICAS] : [])];
  const controllers = controllersPaths(kindKey(sourceKind), source);
  const isAmong = (path: Path, object: KubeObject, paths: Path[]) =>
    paths.some((it) => isWithin(counterpart(content, path, object) ?? [], it));
  const isAuthors = (path: Path) => !isAmong(path, copy, leftToCopy) && !isAmong(path, source, controllers);
  const withOthers = graft(graft(content, source, controllers), copy, leftToCopy);
  return record.isCutBy(withOthers) || record.changedIn(rootField(content)).some(({ path }) => isAuthors(path));
}

/** A server may store such a value as no value. */
const isBlank = (value: unknown) => !value || (typeof value === 'object' && Object.keys(value).length === 0);

/** The fields of the content that a copy lacks altogether, as JSON pointers. */
export const missingFields = (content: Content, copy: KubeObject): string[] =>
  fieldsOf(content)
    .filter(({ path, value }) => !isBlank(value) && counterpartValue(content, path, copy) === undefined)
    .map(({ path }) => pointerOf(path));

export interface Overwritten {
  pointer: string;
  /** Nobody owns a field that was removed. */
  manager?: string;
}

/** The fields of the content that somebody has changed or removed on the copy. */
export function overwrittenFields(content: Content, copy: KubeObject): Overwritten[] {
  const changed = otherWritersOf(copy).flatMap((entry) =>
    ownedPaths(copy, [entry]).flatMap((path) => {
      const wanted = counterpartValue(copy, path, content);
      const isSame = wanted === undefined || sameJson(wanted, valueAt(copy, path));
      return isSame ? [] : [{ pointer: pointerOf(path), manager: entry.manager }];
    }),
  );
  const removed = missingFields(content, copy).filter((it) => !changed.some(({ pointer }) => it.startsWith(pointer)));
  return [...changed, ...removed.map((pointer) => ({ pointer }))];
}

/**
 * Whether the content has `{}` or `[]` where Kascade owns keys or items on the copy, one by one. An apply of that stores
 * `null`, or is refused.
 */
export function emptiesMapOrList(content: Content, copy: KubeObject): boolean {
  const empty = fieldsOf(content).filter(({ value }) => typeof value === 'object' && value !== null && isBlank(value));
  if (empty.length === 0) return false;
  const owned = ownedContentOf(copy);
  const leaves = ownedPaths(copy, entriesOf(copy, CONTENT_MANAGER));
  return empty.some(({ path }) => {
    const there = counterpart(content, path, copy) ?? [];
    const isAtomic = leaves.some((it) => isWithin(there, it));
    return !isAtomic && !isBlank(counterpartValue(content, path, owned));
  });
}
