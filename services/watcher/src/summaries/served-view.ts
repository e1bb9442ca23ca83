import type { KindRef, ObjectRef } from '@kascade/api';
import { SHARD_COUNT, type Snapshot, shardOf } from '@kascade/inventory';
import type { Shards } from '../shards/shards.ts';

export type Serving = Pick<Shards, 'served' | 'awake'>;

/** A snapshot without the objects of shards that are not served: what the inventory has of those is not the whole truth. */
export class ServedView {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly shards: Pick<Serving, 'served'>,
  ) {}

  get workspaceListing(): Snapshot['workspaceListing'] {
    return this.snapshot.workspaceListing;
  }

  kind(key: string): ReturnType<Snapshot['kind']> {
    return this.snapshot.kind(key);
  }

  seen(kind: KindRef): ReturnType<Snapshot['seen']> {
    const all = this.snapshot.seen(kind);
    return this.shards.served.size === SHARD_COUNT ? all : all.filter(({ object }) => this.#serves(object));
  }

  view(object: ObjectRef): ReturnType<Snapshot['view']> {
    return this.#serves(object) ? this.snapshot.view(object) : undefined;
  }

  /** The tenant is named as by `tenantOf`. */
  servesTenant(tenant: string): boolean {
    const namespace = tenant === '(cluster)' ? '' : tenant;
    return this.#serves({ workspace: this.snapshot.onKcp ? tenant : '', namespace });
  }

  #serves(object: Pick<ObjectRef, 'workspace' | 'namespace'>): boolean {
    return this.shards.served.has(shardOf(object));
  }
}
