import { kindKey, type ObjectRef, objectKey } from '@kascade/api';
import type { Inventory, View } from '@kascade/inventory';
import { assess } from '@kascade/rules';
import type { Queue } from './queue.ts';
import type { Requests } from './requests.ts';
import type { Shards } from './shards.ts';
import type { StatusCache } from './status-cache.ts';

/** Nothing is written for a set until its finalizer and its status guarantee that it will be cleaned up. */
export function isAdmitted({ set, facts }: View): boolean {
  if (set?.spec.suspend) return false;
  const kind = kindKey(facts.object);
  // A copy that turns up after its set has let go of the kind has yet to be retained.
  if (!set || set.deleting || !set.kinds.has(kind)) return true;
  return set.protected && set.recordedKinds.has(kind);
}

/** What this replica should observe of an object now, if anything. */
export function lookAt(
  object: ObjectRef,
  inventory: Inventory,
  { shards, requests, queue }: { shards: Shards; requests: Requests; queue: Pick<Queue, 'recheckAt'> },
): View | undefined {
  const view = shards.serves(object) && inventory.complete(object) ? inventory.snapshot.view(object) : undefined;
  if (!view || !isAdmitted(view) || requests.freezes(view.set?.name)) return undefined;
  const { atRest, code, recheckAt } = assess(view.facts, view.configuration);
  // A burst grows without a word to those who wait for it, so the time may be later than when they last changed.
  if (recheckAt) queue.recheckAt(object, recheckAt);
  // During an upgrade, a policy pod that knows nothing of gaps would take the unlisted neighbours for absent.
  return atRest || code === 'awaits-lists' || code === 'awaits-mapping' ? undefined : requests.attach(view);
}

/** Carries the inventory's changes to the status cache and the queue, once per turn of the event loop. */
export function dispatchChanges(inventory: Inventory, statusCache: StatusCache, queue: Queue): void {
  let changed = new Map<string, ObjectRef>();
  const flush = () => {
    const batch = changed;
    changed = new Map();
    for (const [key, object] of batch) {
      // It may seem to be at rest only for want of something that was passed over.
      inventory.complete(object);
      const assessment = statusCache.record(key, inventory.snapshot.view(object));
      queue.recheckAt(object, assessment?.recheckAt);
      queue.offer(key, object, assessment?.atRest ?? true);
    }
    queue.pump();
  };
  inventory.onChange = (object) => {
    if (changed.size === 0) setImmediate(flush);
    changed.set(objectKey(object), object);
  };
}
