import { type CopyKind, type KindRef, kindKey } from '@kascade/api';
import { copyKindKey, isPlain, recordedCopyKinds, type SetEntry, type Snapshot } from '@kascade/inventory';
import { copyKindsInSpec } from '@kascade/rules';

/** Its copies may be of a kind that it does not name: from before an edit, or from another set. */
function withCopies(snapshot: Snapshot, set: SetEntry, kind: KindRef): CopyKind[] {
  const counterparts = snapshot.kind(kindKey(kind))?.counterparts ?? [];
  if (counterparts.length < 2) return [];
  const own = snapshot.seen(kind).flatMap(({ copy }) => (copy?.marks.set === set.name ? copy : []));
  const found = new Map(own.map(({ place: { as = kind } }) => [kindKey(as), as]));
  return [...found.values()].map((copyAs) => ({ ...kind, copyAs }));
}

/**
 * What a set's status must remember of one kind, so that no copy drops out of sight when `copyAs` is edited.
 * `isOver` is told of each kind of copy whether it seems to be done with, and says whether that can be relied on.
 */
export function copyKindsToRecord(
  snapshot: Snapshot,
  set: SetEntry,
  kind: KindRef,
  isOver: (pair: CopyKind, seemsOver: boolean) => boolean,
): CopyKind[] {
  const isOfKind = (pair: CopyKind) => kindKey(pair) === kindKey(kind);
  const { counterparts = [], service } = snapshot.kind(kindKey(kind)) ?? {};
  // One that cannot be listed could not be forgotten either, and would stop the whole kind after the edit is undone.
  const isKnown = ({ copyAs }: CopyKind) =>
    counterparts.some((it) => kindKey(it.kind) === kindKey(copyAs) && ['listed', 'missing'].includes(it.watch.state));
  const named = copyKindsInSpec(set.spec).filter(isOfKind);
  const inUse = [...named.filter(isKnown), ...withCopies(snapshot, set, kind)];
  const mayForget = named.length > 0 && (service?.state === 'listed' || service?.state === 'missing');
  const kept = recordedCopyKinds(set.status)
    .filter(isOfKind)
    .filter((pair) => !isOver(pair, mayForget && !inUse.some((it) => copyKindKey(it) === copyKindKey(pair))));

  const all = [...new Map([...kept, ...inUse].map((pair) => [copyKindKey(pair), pair])).values()];
  return all.every((pair) => isPlain(pair)) ? [] : all.toSorted((a, b) => (copyKindKey(a) < copyKindKey(b) ? -1 : 1));
}
