import { digest } from '@kascade/api';
import { ALL_SHARDS, SHARD_COUNT } from '@kascade/inventory';

/**
 * Each member's shards, by rendezvous hashing with bounded loads: the highest bid for a shard wins, unless the bidder
 * is full. So the shares differ by one at most, and few shards move between members that stay.
 */
export function divide(members: readonly string[]): Map<string, Set<number>> {
  const shares = new Map(members.map((member) => [member, new Set<number>()]));
  const bids = [...shares]
    .flatMap(([member, share]) => ALL_SHARDS.map((shard) => ({ shard, share, score: digest([shard, member]) })))
    .sort((a, b) => (a.score > b.score ? -1 : 1));
  const least = Math.floor(SHARD_COUNT / shares.size);
  let spare = SHARD_COUNT % shares.size;
  const taken = new Set<number>();
  for (const { shard, share } of bids) {
    const isFull = share.size >= (spare > 0 ? least + 1 : least);
    if (isFull || taken.has(shard)) continue;
    if (share.size === least) spare--;
    share.add(shard);
    taken.add(shard);
  }
  return shares;
}
