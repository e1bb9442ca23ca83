import { Agent } from './agent.ts';
import type { Figure, Measure, Sample } from './figure.ts';
import { bestConcurrency, floorLatencyMs, floorRates, type Rates } from './floor.ts';
import { createSources, oneAtATimeMs } from './load.ts';
import { countingRequests } from './requests.ts';
import { type Site, withSite } from './site.ts';

const SINGLES = 40;

async function race(site: Site, count: number, concurrency: Rates, countRequests: boolean): Promise<Sample> {
  const floor = await floorRates(site, count, concurrency);
  const floorOneMs = await floorLatencyMs(site, SINGLES);
  return Agent.use(site, async (agent) => {
    await agent.suspend();
    const items = await createSources(site, count);
    const createMs = await agent.drainCreationsMs(count);
    await agent.queueDeletions(items);
    agent.polls = 0;
    const drain = () => agent.drainDeletionsMs();
    const [deleteMs, requests] = countRequests ? await countingRequests(site, drain) : [await drain(), {}];
    const { polls } = agent;

    await agent.suspend();
    const singles = await createSources(site, SINGLES);
    await agent.drainCreationsMs(SINGLES);
    return {
      count,
      floorConcurrencyCreate: concurrency.create,
      floorConcurrencyDelete: concurrency.delete,
      floorCreate: floor.create,
      floorDelete: floor.delete,
      floorOneMs,
      create: (count / createMs) * 1000,
      delete: (count / deleteMs) * 1000,
      oneMs: await oneAtATimeMs(site, singles),
      polls,
      ...requests,
    };
  });
}

const sampler =
  (options: Parameters<typeof withSite>[0], count: number): Measure['sample'] =>
  ({ runs, size, onSample }) =>
    withSite({ ...options, tenants: size(options.tenants) }, async (site) => {
      const concurrency = await bestConcurrency(site);
      for (let run = 0; run < runs; run++) onSample(await race(site, size(count), concurrency, !options.kcp));
    });

const rate = (measure: string, ours: number, floor: number): Figure => ({
  measure,
  result: `${ours.toFixed(0)}/s; floor ${floor.toFixed(0)}/s`,
  value: ours / floor,
  target: { atLeast: 0.6 },
});

const latency = (measure: string, ours: number, floor: number, atMost: number): Figure => ({
  measure,
  result: `${ours.toFixed(1)} ms; floor ${floor.toFixed(1)} ms`,
  value: ours / floor,
  target: { atMost },
});

/** Backlogs and single deletions against the floor, on a Kubernetes source. */
export const drain: Measure = {
  sample: sampler({ tenants: 10 }, 5000),
  figures(median) {
    const per = (name: string) => median(name) / median('count');
    const reads = per('itemReads') - per('polls');
    return [
      rate(`Draining ${median('count')} deletions`, median('delete'), median('floorDelete')),
      rate(`Draining ${median('count')} creations`, median('create'), median('floorCreate')),
      latency('One deletion', median('oneMs'), median('floorOneMs'), 3),
      {
        measure: 'Requests per deletion',
        result: `${per('itemWrites').toFixed(2)} writes, ${reads.toFixed(2)} reads, ${per('shared').toFixed(2)} shared`,
        value: per('itemWrites') + reads + per('shared'),
        target: { atMost: 3 },
      },
      {
        measure: 'Writes per deletion',
        result: 'to sources and copies',
        value: per('itemWrites'),
        target: { atMost: 2 },
      },
    ];
  },
};

export const kcp: Measure = {
  sample: sampler({ tenants: 100, kcp: true }, 1000),
  figures: (median) => [
    rate(`Draining ${median('count')} deletions from kcp`, median('delete'), median('floorDelete')),
    latency('One deletion from kcp', median('oneMs'), median('floorOneMs'), 1.5),
  ],
};
