import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@kascade/sandbox';
import { Agent } from './agent.ts';
import type { Measure } from './figure.ts';
import { createSources, type Item } from './load.ts';
import { countingRequests } from './requests.ts';
import { ITEMS, type Site, withSite } from './site.ts';
import { timeMs, untilNoneLeft } from './timing.ts';

const LARGE_BYTES = 20_000;
/** How long a restarted agent is given to make a needless write. */
const IDLE_MS = 3000;

const heapFile = ({ servers }: Site) => join(servers.dir, 'heap');

/** Makes a process write its heap's size, after a full collection, on SIGUSR2. */
function heapProbe(site: Site): Record<string, string> {
  const script = `import { writeFileSync } from 'node:fs';
    process.on('SIGUSR2', () => { gc(); gc(); writeFileSync(${JSON.stringify(heapFile(site))}, String(process.memoryUsage().heapUsed)); });`;
  return { NODE_OPTIONS: `--expose-gc --import=data:text/javascript;base64,${btoa(script)}` };
}

const untilSynced = (agent: Agent, objects: number) =>
  untilNoneLeft(async () => objects - (await agent.standing('synced')));

async function watcherHeap(agent: Agent, objects: number): Promise<number> {
  const { site, stage } = agent;
  await untilSynced(agent, objects);
  rmSync(heapFile(site), { force: true });
  stage.replicas.get('watcher')?.signal('SIGUSR2');
  return waitFor('the heap size', () => Number(readFileSync(heapFile(site), 'utf8')));
}

async function restart(agent: Agent, objects: number) {
  const { site, stage } = agent;
  await stage.stop('watcher');
  const list = (side: 'source' | 'service') => site.clients[side].list(`${site.servers[side].url}${ITEMS}/items`);
  const listMs = await timeMs(() => Promise.all([list('source'), list('service')]));
  const [readyMs, { itemWrites }] = await countingRequests(site, async () => {
    const ms = await timeMs(() => stage.start('watcher'));
    await untilSynced(agent, objects);
    await sleep(IDLE_MS);
    return ms;
  });
  return { listMs, readyMs, restartWrites: itemWrites };
}

/** Copies that many sources and deletes them again. `midway` runs while they are in sync. */
async function cycle<Midway>(agent: Agent, count: number, bytes: number | undefined, midway?: () => Promise<Midway>) {
  await agent.suspend();
  const items: Item[] = await createSources(agent.site, count, { bytes });
  const createMs = await agent.drainCreationsMs(count);
  const found = await midway?.();
  await agent.queueDeletions(items);
  return { createMs: createMs / count, deleteMs: (await agent.drainDeletionsMs()) / count, found };
}

/** What ten times the objects cost: time, memory, and a restart. */
export const growth: Measure = {
  async sample({ runs, size, onSample }) {
    const [few, many] = [size(2000), size(20_000)];
    const run = async (agent: Agent) => {
      // Warms the processes, so that neither compiling nor compiled code is counted.
      await cycle(agent, Math.ceil(few / 2), undefined);
      const emptyHeap = await watcherHeap(agent, 0);
      const large = await cycle(agent, few, LARGE_BYTES, () => watcherHeap(agent, few));
      const small = await cycle(agent, few, undefined);
      const big = await cycle(agent, many, undefined, async () => ({
        heap: await watcherHeap(agent, many),
        ...(await restart(agent, many)),
      }));
      const { heap = Number.NaN, ...restarted } = big.found ?? {};
      onSample({
        few,
        many,
        fewCreateMs: small.createMs,
        fewDeleteMs: small.deleteMs,
        manyCreateMs: big.createMs,
        manyDeleteMs: big.deleteMs,
        heapPerObject: (heap - emptyHeap) / many,
        heapPerLargeObject: ((large.found ?? Number.NaN) - emptyHeap) / few,
        ...restarted,
      });
    };
    for (let count = 0; count < runs; count++)
      await withSite({ tenants: 10 }, (site) => Agent.use(site, run, heapProbe(site)));
  },
  figures: (median, samples) => [
    ...(['Create', 'Delete'] as const).map((direction) => ({
      measure: `Time to ${direction.toLowerCase()} one of ${median('many')}, against one of ${median('few')}`,
      result: `${median(`many${direction}Ms`).toFixed(2)} ms; ${median(`few${direction}Ms`).toFixed(2)} ms`,
      value: median(`many${direction}Ms`) / median(`few${direction}Ms`),
      target: { atMost: 1.25 },
    })),
    {
      measure: 'Watcher heap per object, in KB',
      result: `${median('heapPerObject').toFixed(0)} B; with 20 KB objects ${median('heapPerLargeObject').toFixed(0)} B`,
      value: Math.max(median('heapPerObject'), median('heapPerLargeObject')) / 1000,
      target: { atMost: 2 },
    },
    {
      measure: `Restart with ${median('many')} in sync`,
      result: `ready in ${median('readyMs').toFixed(0)} ms; listing ${median('listMs').toFixed(0)} ms`,
      value: median('readyMs') / median('listMs'),
      target: { atMost: 3 },
    },
    {
      measure: 'Writes of that restart',
      result: 'to sources and copies, in the worst run',
      value: Math.max(...samples.map(({ restartWrites = Number.NaN }) => restartWrites)),
      target: { atMost: 0 },
    },
  ],
};
