import type { KindRef, ObjectRef } from '@kascade/api';
import { type Inventory, SHARD_COUNT, type Snapshot, shardOf } from '@kascade/inventory';
import type { Shards } from '../shards/shards.ts';

export type Serving = Pick<Shards, 'served' | 'awake'>;

/** A snapshot without the objects of shards that are not served: what the inventory has of those is not the whole truth. */
export class ServedView {
  constructor(
    private readonly inventory: Pick<Inventory, 'snapshot' | 'complete'>,
    private readonly shards: Pick<Serving, 'served'>,
  ) {}

  get workspaceListing(): Snapshot['workspaceListing'] {
    return this.inventory.snapshot.workspaceListing;
  }

  kind(key: string): ReturnType<Snapshot['kind']> {
    return this.inventory.snapshot.kind(key);
  }

  seen(kind: KindRef): ReturnType<Snapshot['seen']> {
    const all = this.inventory.snapshot.seen(kind);
    return this.shards.served.size === SHARD_COUNT ? all : all.filter(({ object }) => this.#serves(object));
  }

  /** Undefined too while something that its facts rest on has yet to be loaded. */
  view(object: ObjectRef): ReturnType<Snapshot['view']> {
    return this.#serves(object) && this.inventory.complete(object) ? this.inventory.snapshot.view(object) : undefined;
  }

  /** The tenant is named as by `tenantOf`. */
  servesTenant(tenant: string): boolean {
    const namespace = tenant === '(cluster)' ? '' : tenant;
    return this.#serves({ workspace: this.inventory.snapshot.onKcp ? tenant : '', namespace });
  }

  #serves(object: Pick<ObjectRef, 'workspace' | 'namespace'>): boolean {
    return this.shards.served.has(shardOf(object));
  }
}
