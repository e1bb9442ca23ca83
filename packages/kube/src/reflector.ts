import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Collection, ListOptions } from './client.ts';
import type { ResourceType } from './discovery.ts';
import { ApiError, KindMissingError } from './errors.ts';
import type { KubeObject } from './object.ts';

export interface Reflector<Kept> extends ListOptions {
  client: Client;
  collection: Collection;
  signal: AbortSignal;
  /** What to keep of an object. Pages are reduced as they arrive, so whole objects never pile up. */
  reduce(object: KubeObject): Kept;
  /** `reduce` threw. That version of the object is passed over, so that it hides no other. */
  onUnreadable?(object: KubeObject, error: Error): void;
  /** A whole list, which replaces all that was known. A partial one is never reported. */
  onList(all: Kept[], type: ResourceType): void;
  onPut(kept: Kept): void;
  /** The object has left the watch. Only its deletionTimestamp can say that it was deleted. */
  onRemove(object: KubeObject): void;
  /** A list or a watch failed, and will be tried again. The next `onList` ends the trouble. */
  onTrouble(error: Error): void;
}

const WATCH_SECONDS = 30;
const MAX_PAUSE_MS = 3000;

/** Carries a callback's exception past the handling of the server's errors. */
class CallbackError extends Error {}

function callBack<Value>(callback: () => Value): Value {
  try {
    return callback();
  } catch (cause) {
    throw new CallbackError('a callback threw', { cause });
  }
}

/**
 * Lists, then watches, until the signal aborts. It outlives expired versions, dead connections and restarts.
 * If a callback throws, it rejects with that exception: to go on would leave the caller's store short of a change.
 */
export async function runReflector<Kept>(reflector: Reflector<Kept>): Promise<void> {
  const { collection, signal, labelSelector, fieldSelector, metadataOnly } = reflector;
  const client = reflector.client.with({ signal });
  const options = { labelSelector, fieldSelector, metadataOnly };
  let resourceVersion: string | undefined;
  let failures = 0;
  const reduce = (object: KubeObject): Kept[] => {
    try {
      return [reflector.reduce(object)];
    } catch (error) {
      if (!reflector.onUnreadable) throw error;
      reflector.onUnreadable(object, error as Error);
      return [];
    }
  };

  while (!signal.aborted) {
    const started = Date.now();
    const resumed = resourceVersion !== undefined;
    try {
      if (resourceVersion === undefined) {
        const type = await client.resolve(collection);
        const all: Kept[] = [];
        resourceVersion = await client.listPages(collection, options, (items) =>
          callBack(() => all.push(...items.flatMap(reduce))),
        );
        if (!signal.aborted) callBack(() => reflector.onList(all.splice(0), type));
      }
      await client.watch(collection, { ...options, resourceVersion, seconds: WATCH_SECONDS }, (type, object) => {
        if (signal.aborted) return;
        resourceVersion = object.metadata.resourceVersion;
        if (type === 'BOOKMARK') return;
        callBack(() => {
          if (type === 'DELETED') reflector.onRemove(object);
          else for (const kept of reduce(object)) reflector.onPut(kept);
        });
      });
    } catch (error) {
      if (error instanceof CallbackError) throw error.cause;
      if (signal.aborted) return;
      const answered = error instanceof ApiError || error instanceof KindMissingError;
      const listFailed = resourceVersion === undefined;
      // A broken connection is resumed once. A server's no, such as 410 Gone, calls for a new list.
      if (answered || (resumed && failures > 0)) resourceVersion = undefined;
      if (listFailed || (answered && !resumed && !(error instanceof ApiError && error.code === 410))) {
        reflector.onTrouble(error as Error);
      }
    }
    failures = Date.now() - started > MAX_PAUSE_MS && resourceVersion !== undefined ? 0 : failures + 1;
    if (failures > 0) {
      const pause = Math.min(100 * 2 ** failures, MAX_PAUSE_MS) * (0.75 + Math.random() / 4);
      await sleep(pause, undefined, { signal }).catch(() => {});
    }
  }
}

/** Reflects a small collection, keeping whole objects. `onChange` gets all of them each time. */
export function mirror(
  options: Pick<Reflector<KubeObject>, 'client' | 'collection' | 'signal' | 'onTrouble'> & ListOptions,
  onChange: (all: KubeObject[]) => void,
): Promise<void> {
  let objects = new Map<string, KubeObject>();
  const changed = () => onChange([...objects.values()]);
  return runReflector({
    ...options,
    reduce: (object) => object,
    onList(all) {
      objects = new Map(all.map((object) => [object.metadata.uid, object]));
      changed();
    },
    onPut(object) {
      objects.set(object.metadata.uid, object);
      changed();
    },
    onRemove(object) {
      objects.delete(object.metadata.uid);
      changed();
    },
  });
}

/** A field selector for one name. */
export const named = (name: string): string => `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
