import type { Snapshot } from '@kascade/inventory';

/**
 * On another cluster every source looks vanished, and none has a finalizer. The watcher's own count tells that from
 * the truth. An earlier `detach` leaves no finalizer either, but it suspends the sets, and the sources are there.
 */
export function assertRightSource(snapshot: Snapshot): void {
  const views = snapshot.views();
  if (views.some(({ facts }) => facts.source?.protected)) return;
  for (const set of snapshot.catalog.sets.filter((it) => it.protected && it.status.synced)) {
    const inService = views.filter(({ facts: { copy } }) => copy?.marks.set === set.name && !copy.marks.state);
    const mayBeDetached = set.spec.suspend && inService.some(({ facts }) => facts.source);
    if (inService.length === 0 || mayBeDetached) continue;
    throw new Error(
      `the set ${set.name} has synced copies, and no object on this source has the agent's finalizer: check --source-kubeconfig and --endpoint-slice`,
    );
  }
}
