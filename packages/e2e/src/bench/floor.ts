import { inParallel } from './bare.ts';
import { createSources, deleteSources, type Item, oneAtATimeMs } from './load.ts';
import type { Site } from './site.ts';
import { timeMs } from './timing.ts';

const CONCURRENCIES = [8, 16, 32, 64];
const MIN_PROBE = 128;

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

/** The concurrency at which the floor drains that many fastest, for each direction, from one short probe of each. */
export async function bestConcurrency(site: Site, count: number): Promise<Rates> {
  const probe = (level: number) =>
    floorRates(site, Math.max(Math.ceil(count / 10), MIN_PROBE), { create: level, delete: level });
  // Warms the servers.
  await probe(64);
  const tried: (Rates & { level: number })[] = [];
  for (const level of CONCURRENCIES) tried.push({ level, ...(await probe(level)) });
  const best = (direction: keyof Rates) => tried.reduce((a, b) => (b[direction] > a[direction] ? b : a)).level;
  return { create: best('create'), delete: best('delete') };
}

export async function floorLatencyMs(site: Site, count: number): Promise<number> {
  const items = await createSources(site, count);
  await inParallel(items, 8, (item) => create(site, item));
  return oneAtATimeMs(site, items, { finish: (item) => remove(site, item) });
}
