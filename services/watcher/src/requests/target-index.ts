import { formatObject, type ObjectRef, objectKey } from '@kascade/api';
import type { Shards } from '../shards/shards.ts';
import type { StatusCache } from '../status-cache.ts';
import type { Whereabouts } from './advance.ts';
import { objectDigestOf, type Target } from './targets.ts';

/** Finds the objects that the targets of one request stand for. */
export class TargetIndex {
  /** By digest: the key of each object that may be a target, and its name if it was seen out of sync. */
  readonly #objects = new Map<string, { key: string; name?: string }>();
  /** The shards whose objects have all been added. */
  #indexed: ReadonlySet<number> | undefined;

  constructor(
    private readonly statusCache: StatusCache,
    private readonly shards: Pick<Shards, 'served'>,
  ) {}

  add(object: ObjectRef): void {
    const key = objectKey(object);
    this.#objects.set(objectDigestOf(key), { key, name: formatObject(object) });
  }

  /** Undefined while it is too early to tell. `settled`: all lists are in. */
  whereaboutsOf(target: Target, settled: boolean): Whereabouts | undefined {
    const { key = '', name } = (settled ? this.#find(target) : this.#objects.get(target.object)) ?? {};
    const status = this.statusCache.statusOf(key);
    return status || settled ? { status, unsettled: this.statusCache.unsettled.get(key), name } : undefined;
  }

  shardOf(target: Target): number | undefined {
    return this.statusCache.shardOf(this.#find(target)?.key ?? '');
  }

  #find({ object }: Target) {
    // Another replica has recorded it.
    if (object && !this.#objects.has(object) && this.#indexed !== this.shards.served) {
      this.#indexed = this.shards.served;
      for (const key of this.statusCache.keys()) {
        const digest = objectDigestOf(key);
        if (!this.#objects.has(digest)) this.#objects.set(digest, { key });
      }
    }
    return this.#objects.get(object);
  }
}
