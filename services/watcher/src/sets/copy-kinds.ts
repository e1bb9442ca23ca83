import { type CopyKind, type KindRef, kindKey } from '@kascade/api';
import { copyKindKey, isPlain, recordedCopyKinds, type SetEntry, type Snapshot } from '@kascade/inventory';
import { copyKindsInSpec } from '@kascade/rules';
import type { Agreed } from '../summaries/consensus.ts';
import type { ServedView } from '../summaries/served-view.ts';

const isAnswered = (state: string | undefined) => state === 'listed' || state === 'missing';

/** One that cannot be listed could not be forgotten either, and would stop the whole kind after the edit is undone. */
const namedAndKnown = (watches: Pick<Snapshot, 'kind'>, set: SetEntry): CopyKind[] =>
  copyKindsInSpec(set.spec).filter((pair) =>
    watches
      .kind(kindKey(pair))
      ?.counterparts.some(({ kind, watch }) => kindKey(kind) === kindKey(pair.copyAs) && isAnswered(watch.state)),
  );

/** A set's copies may be of a kind that it does not name: from before an edit, or from another set. */
export function copyKindsInUse(served: ServedView, set: SetEntry, kind: KindRef): CopyKind[] {
  const counterparts = served.kind(kindKey(kind))?.counterparts ?? [];
  if (counterparts.length < 2) return [];
  const own = served.seen(kind).flatMap(({ copy }) => (copy?.marks.set === set.name ? copy : []));
  const found = new Map(own.map(({ place: { as = kind } }) => [kindKey(as), as]));
  return [...found.values()].map((copyAs) => ({ ...kind, copyAs }));
}

/** Those on record that seem to be done with. */
export function copyKindsOutOfUse(served: ServedView, set: SetEntry, used: CopyKind[]): CopyKind[] {
  const inUse = new Set([...namedAndKnown(served, set), ...used].map(copyKindKey));
  const named = new Set(copyKindsInSpec(set.spec).map(kindKey));
  const mayForget = (key: string) => named.has(key) && isAnswered(served.kind(key)?.service.state);
  return recordedCopyKinds(set.status).filter((pair) => !inUse.has(copyKindKey(pair)) && mayForget(kindKey(pair)));
}

/** What a set's status must remember of one kind, so that no copy drops out of sight when `copyAs` is edited. */
export function copyKindsToRecord(
  snapshot: Snapshot,
  set: SetEntry,
  kind: KindRef,
  { usedCopyKinds, unusedCopyKinds }: Pick<Agreed, 'usedCopyKinds' | 'unusedCopyKinds'>,
): CopyKind[] {
  const kept = recordedCopyKinds(set.status).filter((pair) => !unusedCopyKinds.includes(copyKindKey(pair)));
  const pairs = [...kept, ...namedAndKnown(snapshot, set), ...usedCopyKinds].filter(
    (it) => kindKey(it) === kindKey(kind),
  );
  const all = [...new Map(pairs.map((pair) => [copyKindKey(pair), pair])).values()];
  return all.every((pair) => isPlain(pair)) ? [] : all.toSorted((a, b) => (copyKindKey(a) < copyKindKey(b) ? -1 : 1));
}
