import { type KindRef, kindKey } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import { isDrained } from '@kascade/rules';
import type { Agreed } from '../summaries/consensus.ts';
import type { ServedView } from '../summaries/served-view.ts';

/** Whether a set is done with a kind that it no longer wants. A side that cannot be listed is not known to be drained. */
export function hasDrained(served: ServedView, set: SetEntry, kind: KindRef): boolean {
  const status = served.kind(kindKey(kind));
  if (!status || status.pending || served.workspaceListing !== 'listed') return false;
  if (status.problems.some(({ state }) => state === 'failed')) return false;

  return served.seen(kind).every(({ object, source, copy }) => {
    if (copy ? copy.marks.set !== set.name : !source?.protected) return true;
    const view = served.view(object);
    const isAnothers = !copy && view?.set?.name !== set.name;
    return view !== undefined && (isAnothers || isDrained(view.facts, set.configuration));
  });
}

/** By key: the service cluster's kinds in which a set has copies of this kind. */
export function kindsOfCopies(served: ServedView, set: SetEntry, kind: KindRef): string[] {
  const own = served.seen(kind).flatMap(({ copy }) => (copy?.marks.set === set.name ? copy : []));
  return [...new Set(own.map(({ place }) => kindKey(place.as ?? kind)))];
}

/** By key: the service cluster's kinds in which a set leaves retained copies unwatched, once its status has only these `kinds`. */
export function retainedKindsOf(set: SetEntry, kinds: KindRef[], drained: Agreed['drained']): string[] {
  const isKept = (kind: KindRef) => kinds.some((it) => kindKey(it) === kindKey(kind));
  const watched = set.copyKinds.filter(isKept).map(({ copyAs }) => kindKey(copyAs));
  const left = set.status.kinds?.filter((kind) => !isKept(kind)).flatMap((kind) => drained[kindKey(kind)] ?? []) ?? [];
  return [...new Set([...(set.status.retainedKinds ?? []), ...left])].filter((key) => !watched.includes(key));
}
