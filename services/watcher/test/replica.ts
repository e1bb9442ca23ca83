import { objectKey } from '@kascade/api';
import { ALL_SHARDS, shardOf } from '@kascade/inventory';
import { Failures } from '../src/failures.ts';
import { SetReporter } from '../src/sets/set-status.ts';
import { StatusCache } from '../src/status-cache.ts';
import { Census } from '../src/summaries/census.ts';
import { Consensus } from '../src/summaries/consensus.ts';
import { Summaries } from '../src/summaries/summaries.ts';

/** The reporting half of a watcher, over an inventory that a test fills. */
export function replicaOf(inventory, served = ALL_SHARDS) {
  const tracker = { inventory, troubles: new Map(), settled: true };
  const shards = { served: new Set(served), awake: true, peers: [] };
  const statusCache = new StatusCache();
  const failures = new Failures(statusCache, { failureOf: () => undefined, idleReasonOf: () => undefined });
  const summaries = new Summaries(tracker, statusCache, failures, shards);
  const census = new Census(tracker, summaries);
  const patches = [];
  const client = { patch: async (_, body) => patches.push(body), create: async () => {} };
  const reporter = new SetReporter(client, tracker, census, new Consensus(summaries));
  const look = () => {
    statusCache.keepOnly(new Set());
    for (const view of inventory.snapshot.views())
      if (shards.served.has(shardOf(view.facts.object))) statusCache.record(objectKey(view.facts.object), view);
  };
  return {
    inventory,
    shards,
    /** Its Lease after a renewal, as another replica sees it. */
    renew() {
      look();
      return { name: 'peer', annotations: summaries.annotations(), seenAt: performance.now() };
    },
    /** The patches of one round. */
    async report() {
      look();
      await reporter.report();
      return patches.splice(0);
    },
  };
}
