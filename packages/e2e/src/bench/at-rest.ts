import { Agent } from './agent.ts';
import { heapOf, heapProbe } from './heap.ts';
import { Population, TENANTS } from './population.ts';
import { countingRequests } from './requests.ts';
import { withSite } from './site.ts';
import { timeMs } from './timing.ts';
import { untilQuiet } from './usage.ts';

/** Starts the watcher among that many pairs. Fails unless it finds them all in sync, and writes to none. */
export async function startAtRest(agent: Agent, pairs: number): Promise<{ readyMs: number; heap: number }> {
  const [readyMs, { itemWrites }] = await countingRequests(agent.site, async () => {
    const ms = await timeMs(() => agent.startWatcher());
    await agent.untilSynced(pairs);
    await untilQuiet();
    return ms;
  });
  if (itemWrites > 0) throw new Error(`a restart among ${pairs} objects in sync made ${itemWrites} writes`);
  return { readyMs, heap: await heapOf(agent) };
}

/** An agent whose set selects by label, a population to plant for it, and the heap of its watcher without any. */
export const withPopulation = (
  use: (agent: Agent, population: Population, emptyHeap: number) => Promise<void>,
): Promise<void> =>
  withSite({ tenants: TENANTS }, (site) =>
    Agent.use(
      site,
      async (agent) => {
        const population = await Population.of(agent);
        await use(agent, population, await heapOf(agent));
      },
      { env: heapProbe(site), selector: { matchLabels: { team: 'a' } } },
    ),
  );
