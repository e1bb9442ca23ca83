import { digest, type ObjectRef } from '@kascade/api';

export const SHARD_COUNT = 256;
export const ALL_SHARDS: readonly number[] = Array.from({ length: SHARD_COUNT }, (_, shard) => shard);
const MAX_REMEMBERED = 20_000;

const byWorkspace = new Map<string, number>();
const byNamespace = new Map<string, number>();

/** By tenant, so that an object meets its related objects in one replica: a workspace on kcp, elsewhere a namespace. */
export function shardOf({ workspace, namespace }: Pick<ObjectRef, 'workspace' | 'namespace'>): number {
  const remembered = workspace ? byWorkspace : byNamespace;
  const tenant = workspace || namespace;
  let shard = remembered.get(tenant);
  if (shard === undefined) {
    shard = Number.parseInt(digest([workspace, workspace ? '' : namespace], 1), 16);
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(tenant, shard);
  }
  return shard;
}
