import { type KindRef, kindKey } from '@kascade/api';
import type { SetEntry, Snapshot } from '@kascade/inventory';
import { isDrained } from '@kascade/rules';

/** Whether a set is done with a kind that it no longer wants. A side that cannot be listed is not known to be drained. */
export function hasDrained(snapshot: Snapshot, set: SetEntry, kind: KindRef): boolean {
  const status = snapshot.kind(kindKey(kind));
  if (!status || status.pending || snapshot.workspaceListing !== 'listed') return false;
  if (status.problems.some(({ state }) => state === 'failed')) return false;

  return snapshot.seen(kind).every(({ object, source, copy }) => {
    if (copy ? copy.marks.set !== set.name : !source?.protected) return true;
    const view = snapshot.view(object);
    const isAnothers = !copy && view?.set?.name !== set.name;
    return view !== undefined && (isAnothers || isDrained(view.facts, set.configuration));
  });
}

/** By key: the service cluster's kinds in which a set leaves retained copies unwatched, once its status has only these `kinds`. */
export function retainedKindsOf(snapshot: Snapshot, set: SetEntry, kinds: KindRef[]): string[] {
  const isKept = (kind: KindRef) => kinds.some((it) => kindKey(it) === kindKey(kind));
  const watched = set.copyKinds.filter(isKept).map(({ copyAs }) => kindKey(copyAs));
  const kindsOfCopies = (kind: KindRef) =>
    snapshot.seen(kind).flatMap(({ copy }) => (copy?.marks.set === set.name ? kindKey(copy.place.as ?? kind) : []));
  const left = set.status.kinds?.filter((kind) => !isKept(kind)).flatMap(kindsOfCopies) ?? [];
  return [...new Set([...(set.status.retainedKinds ?? []), ...left])].filter((key) => !watched.includes(key));
}
