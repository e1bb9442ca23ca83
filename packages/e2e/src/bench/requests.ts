import type { Site } from './site.ts';

export interface RequestCounts {
  itemReads: number;
  itemWrites: number;
  /** Of the sets, the defaults and the CRD, which many steps share; and of all else that the agent may ask for. */
  shared: number;
}

const SHARED =
  /resource="(copysets|syncrequests|configmaps|customresourcedefinitions|events|namespaces)"|resource="leases".*verb="APPLY"/;

/** The API servers' own counts. The reads include the benchmark's polls. */
async function countRequests({ clients, servers }: Site): Promise<RequestCounts> {
  const pages = await Promise.all(
    (['source', 'service'] as const).map((side) => clients[side].send('GET', `${servers[side].url}/metrics`)),
  );
  const counts = { itemReads: 0, itemWrites: 0, shared: 0 };
  for (const line of pages.join('\n').split('\n')) {
    if (!line.startsWith('apiserver_request_total{') || line.includes('verb="WATCH"')) continue;
    const value = Number(line.split(' ').at(-1));
    if (SHARED.test(line)) counts.shared += value;
    else if (line.includes('resource="items"')) {
      counts[/verb="(GET|LIST)"/.test(line) ? 'itemReads' : 'itemWrites'] += value;
    }
  }
  return counts;
}

export async function countingRequests<Result>(
  site: Site,
  task: () => Promise<Result>,
): Promise<[Result, RequestCounts]> {
  const before = await countRequests(site);
  const result = await task();
  const after = await countRequests(site);
  const since = (key: keyof RequestCounts) => after[key] - before[key];
  return [result, { itemReads: since('itemReads'), itemWrites: since('itemWrites'), shared: since('shared') }];
}
