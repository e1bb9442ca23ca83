import { inParallel } from './bare.ts';
import { createSources, deleteSources, type Item, oneAtATimeMs } from './load.ts';
import type { Site } from './site.ts';
import { median, timeMs } from './timing.ts';

const CONCURRENCIES = [8, 16, 32, 64];
const PROBE_SIZE = 500;
const PROBES = 3;

export interface Rates {
  create: number;
  delete: number;
}

/** The floor makes only the two writes that no agent can avoid. No agent runs meanwhile. */
async function create({ clients }: Site, { tenant, name, manifest }: Item): Promise<void> {
  await clients.source.send('PATCH', `${tenant.asAgent}/${name}`, { metadata: { finalizers: ['example.com/floor'] } });
  await clients.service.send('POST', tenant.copies, manifest);
}

async function remove({ clients }: Site, { tenant, name }: Item): Promise<void> {
  await clients.service.send('DELETE', `${tenant.copies}/${name}`);
  await clients.source.send('PATCH', `${tenant.asAgent}/${name}`, { metadata: { finalizers: null } });
}

/** Objects per second. */
export async function floorRates(site: Site, count: number, concurrency: Rates): Promise<Rates> {
  const items = await createSources(site, count);
  const createMs = await timeMs(() => inParallel(items, concurrency.create, (item) => create(site, item)));
  await deleteSources(site, items);
  const deleteMs = await timeMs(() => inParallel(items, concurrency.delete, (item) => remove(site, item)));
  return { create: (count / createMs) * 1000, delete: (count / deleteMs) * 1000 };
}

/** The concurrency at which the floor is fastest, for each direction. The first round only warms the servers. */
export async function bestConcurrency(site: Site): Promise<Rates> {
  await floorRates(site, PROBE_SIZE, { create: 32, delete: 32 });
  const tried = CONCURRENCIES.map((level) => ({ level, probes: [] as Rates[] }));
  for (let round = 0; round < PROBES; round++) {
    for (const { level, probes } of tried)
      probes.push(await floorRates(site, PROBE_SIZE, { create: level, delete: level }));
  }
  const best = (direction: keyof Rates) =>
    tried
      .map(({ level, probes }) => ({ level, rate: median(probes.map((probe) => probe[direction])) }))
      .reduce((a, b) => (b.rate > a.rate ? b : a)).level;
  return { create: best('create'), delete: best('delete') };
}

export async function floorLatencyMs(site: Site, count: number): Promise<number> {
  const items = await createSources(site, count);
  await inParallel(items, 8, (item) => create(site, item));
  return oneAtATimeMs(site, items, (item) => remove(site, item));
}
