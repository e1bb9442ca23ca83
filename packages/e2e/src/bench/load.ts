import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { runReflector } from '@kascade/kube';
import { uniqueName } from '../stage.ts';
import { inParallel } from './bare.ts';
import { itemKind, type Site, type Tenant } from './site.ts';
import { GIVE_UP_MS, median, timeMs } from './timing.ts';
import { sum } from './usage.ts';

const CONCURRENCY = 32;
/** How many single deletions a median is taken of. */
export const SINGLES = 40;

export interface Item {
  tenant: Tenant;
  name: string;
  manifest: object;
}

/** Makes sources, dealt out over the tenants. */
export async function createSources(
  site: Site,
  count: number,
  { tenants = site.tenants, bytes = 200, annotations = {} } = {},
): Promise<Item[]> {
  const prefix = uniqueName('item');
  const spec = { size: 3, notes: 'x'.repeat(bytes) };
  const items = Array.from({ length: count }, (_, index) => {
    const name = `${prefix}-${index}`;
    const manifest = { ...itemKind, metadata: { name, labels: { team: 'a', tier: 'gold' }, annotations }, spec };
    return { tenant: tenants[index % tenants.length] as Tenant, name, manifest };
  });
  await inParallel(items, CONCURRENCY, ({ tenant, manifest }) =>
    site.clients.tenant.send('POST', tenant.own, manifest),
  );
  return items;
}

/** How many Items these tenants have on one side. */
export async function countIn({ clients }: Site, side: 'source' | 'service', tenants: Tenant[]): Promise<number> {
  const count = ({ own, copies }: Tenant) =>
    side === 'source' ? clients.tenant.count(own) : clients.service.count(copies);
  return sum(await Promise.all(tenants.map(count)));
}

export const deleteSources = (site: Site, items: Pick<Item, 'tenant' | 'name'>[]): Promise<void> =>
  inParallel(items, CONCURRENCY, ({ tenant, name }) => site.clients.tenant.send('DELETE', `${tenant.own}/${name}`));

/** The median time from a source's DELETE until a watch shows it gone, one at a time. `finish` is what an agent does. */
export async function oneAtATimeMs(
  site: Site,
  items: Item[],
  { finish, pauseMs = 50 }: { finish?: (item: Item) => Promise<void>; pauseMs?: number } = {},
): Promise<number> {
  const stop = new AbortController();
  const removals = new EventEmitter();
  await new Promise<unknown>((onList, onTrouble) =>
    runReflector({
      client: site.allSources,
      collection: itemKind,
      metadataOnly: true,
      signal: stop.signal,
      reduce: ({ metadata }) => metadata.name,
      onList,
      onTrouble,
      onPut() {},
      onRemove: ({ metadata }) => removals.emit(metadata.name),
    }),
  );
  try {
    const times = [];
    for (const item of items) {
      await sleep(pauseMs);
      const gone = once(removals, item.name, { signal: AbortSignal.timeout(GIVE_UP_MS) });
      times.push(await timeMs(() => Promise.all([deleteSources(site, [item]).then(() => finish?.(item)), gone])));
    }
    return median(times);
  } finally {
    stop.abort();
  }
}
