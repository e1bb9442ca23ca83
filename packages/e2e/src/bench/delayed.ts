import { serviceFlags } from '@kascade/runtime';
import { Agent } from './agent.ts';
import { rate } from './drain.ts';
import type { Measure, Sample } from './figure.ts';
import { floorRates } from './floor.ts';
import { createSources } from './load.ts';
import { startRelay } from './relay.ts';
import { type Site, withSite } from './site.ts';

const ADDED_MS = 50;
const SPREADS = { many: 'over 100 tenants', one: 'within one tenant' };

/** The site as an agent sees it from afar. Its tenants, and the benchmark's polls, stay near. */
async function fromAfar(site: Site, use: (site: Site) => Promise<void>): Promise<void> {
  const far = async (side: 'source' | 'service') => {
    const plane = site.sandbox[side];
    const relay = await startRelay(plane.url, ADDED_MS);
    const user = { token: plane.tokens.agent, server: relay.url };
    const kubeconfig = plane.writeKubeconfig(`${plane.kubeconfig}.far`, user);
    return { ...relay, kubeconfig, reach: (url: string) => url.replace(plane.url, relay.url) };
  };
  const [source, service] = await Promise.all([far('source'), far('service')]);
  try {
    await use({
      ...site,
      env: { KASCADE_SOURCE_KUBECONFIG: source.kubeconfig, KASCADE_KUBECONFIG: service.kubeconfig },
      tenants: site.tenants.map((it) => ({
        ...it,
        asAgent: source.reach(it.asAgent),
        copies: service.reach(it.copies),
      })),
    });
  } finally {
    source.close();
    service.close();
  }
}

async function agentRates(agent: Agent, site: Site, count: number) {
  await agent.suspend();
  const items = await createSources(site, count);
  const createMs = await agent.drainCreationsMs(count);
  await agent.queueDeletions(items);
  return { create: (count / createMs) * 1000, delete: (count / (await agent.drainDeletionsMs())) * 1000 };
}

async function race(site: Site, count: number, concurrency: number): Promise<Sample> {
  const sample: Sample = { count, concurrency };
  const spreads = Object.entries({ many: site, one: { ...site, tenants: site.tenants.slice(0, 1) } });
  for (const [name, spread] of spreads) {
    const floor = await floorRates(spread, count, { create: concurrency, delete: concurrency });
    Object.assign(sample, { [`${name}FloorCreate`]: floor.create, [`${name}FloorDelete`]: floor.delete });
  }
  await Agent.use(site, async (agent) => {
    for (const [name, spread] of spreads) {
      const ours = await agentRates(agent, spread, count);
      Object.assign(sample, { [`${name}Create`]: ours.create, [`${name}Delete`]: ours.delete });
    }
  });
  return sample;
}

/** The drains on a slow network, against the floor at the executor's default concurrency. */
export const delayed: Measure = {
  sample: ({ runs, size, onSample }) =>
    withSite({ tenants: 100 }, (near) =>
      fromAfar(near, async (site) => {
        const concurrency: number = serviceFlags().find(({ long }) => long === '--concurrency')?.defaultValue;
        // Warms the servers, and opens the floor's connections.
        await floorRates(site, 2 * concurrency, { create: concurrency, delete: concurrency });
        for (let run = 0; run < runs; run++) onSample(await race(site, size(2000), concurrency));
      }),
    ),
  figures: (median) =>
    Object.entries(SPREADS).flatMap(([name, spread]) =>
      Object.entries({ Delete: 'deletions', Create: 'creations' }).map(([direction, steps]) =>
        rate(
          `Draining ${median('count')} ${steps} ${spread}, ${ADDED_MS} ms added`,
          median(`${name}${direction}`),
          median(`${name}Floor${direction}`),
          0.6,
        ),
      ),
    ),
};
