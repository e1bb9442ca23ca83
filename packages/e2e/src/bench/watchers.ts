import { setTimeout as sleep } from 'node:timers/promises';
import { SHARD_COUNT } from '@kascade/inventory';
import { waitFor } from '@kascade/sandbox';
import type { Agent } from './agent.ts';
import { startAtRest, withPopulation } from './at-rest.ts';
import type { Measure } from './figure.ts';
import { heapOf } from './heap.ts';
import { deleteSources } from './load.ts';
import type { Planted } from './population.ts';
import { itemKind } from './site.ts';
import { GIVE_UP_MS, timeMs } from './timing.ts';
import { sum, untilQuiet } from './usage.ts';

const WATCHERS = ['watcher', 'watcher-2', 'watcher-3', 'watcher-4'];
/** In so many tenants that some are the killed watcher's, but for a chance of one in 100,000. */
const DELETIONS = 40;

function untilDivided({ stage }: Agent, names: string[]): Promise<unknown> {
  const isDivided = async () => {
    // Asked more often, the metrics would be a load.
    await sleep(200);
    const shards = await Promise.all(names.map((name) => stage.metric(name, 'kascade_watcher_shards')));
    return sum(shards) === SHARD_COUNT && !shards.includes(0);
  };
  return waitFor('the shards to be served', isDivided, { timeoutMs: GIVE_UP_MS });
}

async function deleteAll({ site }: Agent, doomed: Planted[]): Promise<void> {
  await deleteSources(site, doomed);
  for (const { tenant, name } of doomed) {
    const isGone = async () => !(await site.allSources.get({ ...itemKind, namespace: tenant.namespace, name }));
    await waitFor(`${name} to go`, isGone, { timeoutMs: GIVE_UP_MS });
  }
}

/** Whether replicas divide the memory, and how long the objects of one that is killed wait. */
export const watchers: Measure = {
  sample: ({ size, onSample }) =>
    withPopulation(async (agent, population, emptyHeap) => {
      const count = size(20_000);
      const planted = await population.plant('pairs', count);
      const alone = (await startAtRest(agent, count)).heap - emptyHeap;

      await Promise.all(WATCHERS.slice(1).map((name) => agent.startWatcher(name)));
      await untilDivided(agent, WATCHERS);
      await agent.untilSynced(count);
      await untilQuiet();
      const heaps: number[] = [];
      for (const name of WATCHERS) heaps.push((await heapOf(agent, name)) - emptyHeap);
      const largest = Math.max(...heaps);
      onSample({ count, alone, largest, ...Object.fromEntries(heaps.map((heap, index) => [WATCHERS[index], heap])) });

      const victim = WATCHERS[heaps.indexOf(largest)] as string;
      const survivors = WATCHERS.filter((name) => name !== victim);
      await agent.stage.stop(victim, 'SIGKILL');
      const [servedMs, deletedMs] = await Promise.all([
        timeMs(() => untilDivided(agent, survivors)),
        timeMs(() => deleteAll(agent, planted.slice(0, DELETIONS))),
      ]);
      onSample({ servedMs, deletedMs });
    }),
  figures: (median) => [
    {
      measure: `The largest heap of four watchers, with ${median('count')} objects`,
      result: `${(median('largest') / 1e6).toFixed(1)} MB; one alone ${(median('alone') / 1e6).toFixed(1)} MB`,
      value: median('largest') / median('alone'),
      target: { atMost: 0.35 },
    },
    {
      measure: 'Failover after one of them is killed, in seconds',
      result: `every shard served in ${median('servedMs').toFixed(0)} ms; deletions done in ${median('deletedMs').toFixed(0)} ms`,
      value: Math.max(median('servedMs'), median('deletedMs')) / 1000,
      target: { atMost: 15 },
    },
  ],
};
