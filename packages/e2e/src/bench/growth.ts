import type { Agent } from './agent.ts';
import { startAtRest, withPopulation } from './at-rest.ts';
import { type Measure, prefixed, type Sample } from './figure.ts';
import { heapOf } from './heap.ts';
import { countIn, createSources, deleteSources, type Item } from './load.ts';
import { ITEMS, type Site } from './site.ts';
import { timeMs, untilNoneLeft } from './timing.ts';
import { cpuMsDuring, cpuPerObject } from './usage.ts';

const LARGE_BYTES = 20_000;
/** Few, so that counting their objects is no load. */
const BUSY_TENANTS = 10;

/**
 * Creates that many sources and deletes them again, and times each for one object. `midway` runs while they are in
 * sync. The set is never suspended, since an edit of it has every object looked at again.
 */
async function cycle({ site }: Agent, count: number, bytes?: number, midway?: () => Promise<void>) {
  const tenants = site.tenants.slice(0, BUSY_TENANTS);
  const atRest = await countIn(site, 'source', tenants);
  let items: Item[] = [];
  const createMs = await timeMs(async () => {
    items = await createSources(site, count, { tenants, bytes });
    await untilNoneLeft(async () => atRest + count - (await countIn(site, 'service', tenants)));
  });
  await midway?.();
  const deleteMs = await timeMs(async () => {
    await deleteSources(site, items);
    await untilNoneLeft(async () => (await countIn(site, 'source', tenants)) - atRest);
  });
  return { CreateMs: createMs / count, DeleteMs: deleteMs / count };
}

async function heapPerLargeObject(agent: Agent, count: number): Promise<number> {
  // Warms the watcher, so that compiled code is not counted.
  await cycle(agent, Math.ceil(count / 4));
  let growth = -(await heapOf(agent));
  await cycle(agent, count, LARGE_BYTES, async () => {
    await agent.untilSynced(count);
    growth += await heapOf(agent);
  });
  return growth / count;
}

function listBothMs({ clients, servers }: Site): Promise<number> {
  const list = (side: 'source' | 'service') => clients[side].list(`${servers[side].url}${ITEMS}/items`);
  return timeMs(() => Promise.all([list('source'), list('service')]));
}

/** What ten times the objects cost: time, memory, and a restart. */
export const growth: Measure = {
  sample: ({ runs, size, onSample }) =>
    withPopulation(async (agent, population, emptyHeap) => {
      const busy = size(2000);
      onSample({ heapPerLargeObject: await heapPerLargeObject(agent, busy) });
      let planted = 0;
      for (const [name, count] of Object.entries({ few: size(20_000), many: size(200_000) })) {
        const report = (sample: Sample) => onSample(prefixed(name, sample));
        planted += (await population.plant('pairs', count - planted)).length;
        const ListMs = await listBothMs(agent.site);
        const { readyMs, heap } = await startAtRest(agent, count);
        report({ Count: count, ListMs, ReadyMs: readyMs, Heap: (heap - emptyHeap) / count });
        await cycle(agent, Math.ceil(busy / 4));
        for (let run = 0; run < runs; run++) {
          const [times, used] = await cpuMsDuring(() => cycle(agent, busy));
          report({ ...times, ...cpuPerObject('Cpu', used, busy) });
        }
      }
    }),
  figures: (median) => [
    ...(['Create', 'Delete'] as const).map((direction) => ({
      measure: `Time to ${direction.toLowerCase()} one among ${median('manyCount')}, against ${median('fewCount')}`,
      result: `${median(`many${direction}Ms`).toFixed(2)} ms; ${median(`few${direction}Ms`).toFixed(2)} ms`,
      value: median(`many${direction}Ms`) / median(`few${direction}Ms`),
      target: { atMost: 1.25 },
    })),
    {
      measure: 'Watcher heap per object of 20 KB, in KB',
      result: `${median('heapPerLargeObject').toFixed(0)} B`,
      value: median('heapPerLargeObject') / 1000,
      target: { atMost: 2 },
    },
    ...['few', 'many'].flatMap((name) => [
      {
        measure: `Watcher heap per object among ${median(`${name}Count`)}, in KB`,
        result: `${median(`${name}Heap`).toFixed(0)} B`,
        value: median(`${name}Heap`) / 1000,
        target: { atMost: 2 },
      },
      {
        measure: `Restart with ${median(`${name}Count`)} in sync, with no write`,
        result: `ready in ${median(`${name}ReadyMs`).toFixed(0)} ms; listing ${median(`${name}ListMs`).toFixed(0)} ms`,
        value: median(`${name}ReadyMs`) / median(`${name}ListMs`),
        target: { atMost: 3 },
      },
    ]),
  ],
};
