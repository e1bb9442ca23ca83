import { kindKey, type ObjectRef, objectKey } from '@kascade/api';
import { type Inventory, shardOf, type View } from '@kascade/inventory';
import { assess } from '@kascade/rules';
import type { Queue } from './queue.ts';
import type { Requests } from './requests/requests.ts';
import type { Shards } from './shards/shards.ts';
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

/**
 * Carries the changes of served objects to the status cache and the queue, once per turn of the event loop. A change of
 * the served shards is carried at once, so that no summary names a shard that it has not counted.
 */
export function dispatchChanges(inventory: Inventory, statusCache: StatusCache, queue: Queue, shards: Shards): void {
  let changed = new Map<string, ObjectRef>();
  const flush = () => {
    const batch = changed;
    changed = new Map();
    for (const [key, object] of batch) {
      const isServed = shards.serves(object);
      // It may seem to be at rest only for want of something that was passed over.
      if (isServed) inventory.complete(object);
      const assessment = statusCache.record(key, isServed ? inventory.snapshot.view(object) : undefined);
      queue.recheckAt(object, assessment?.recheckAt);
      queue.offer(key, object, assessment?.atRest ?? true);
    }
    queue.pump();
  };
  inventory.onChange = (object) => {
    if (!shards.serves(object)) return;
    if (changed.size === 0) setImmediate(flush);
    changed.set(objectKey(object), object);
  };
  shards.onChange = (before) => {
    const gained = new Set([...shards.served].filter((shard) => !before.has(shard)));
    for (const [key, { object }] of statusCache.unsettled) if (!shards.serves(object)) changed.set(key, object);
    // Shards are listed one by one, so this must cost little for the objects of all the others.
    const objects = gained.size > 0 ? inventory.snapshot.objects((tenant) => gained.has(shardOf(tenant))) : [];
    for (const object of objects) changed.set(objectKey(object), object);
    statusCache.keepOnly(shards.served);
    flush();
  };
}
