import { Agent } from './agent.ts';
import type { Figure, Measure, Median, Sample } from './figure.ts';
import { bestConcurrency, floorLatencyMs, floorRates, type Rates } from './floor.ts';
import { journalSize } from './journal.ts';
import { createSources, oneAtATimeMs, SINGLES } from './load.ts';
import { countingRequests } from './requests.ts';
import { type Site, withSite } from './site.ts';
import { cpuMsDuring, cpuPerObject, OWN } from './usage.ts';

async function drainBoth(agent: Agent, count: number): Promise<Sample> {
  const items = await createSources(agent.site, count);
  const createMs = await agent.drainCreationsMs(count);
  await agent.queueDeletions(items);
  agent.polls = 0;
  const drain = () => agent.drainDeletionsMs();
  const [deleteMs, requests] = agent.site.kcp ? [await drain(), {}] : await countingRequests(agent.site, drain);
  return { create: (count / createMs) * 1000, delete: (count / deleteMs) * 1000, polls: agent.polls, ...requests };
}

async function race(site: Site, count: number, concurrency: Rates): Promise<Sample> {
  const [floor, floorCpu] = await cpuMsDuring(() => floorRates(site, count, concurrency));
  const floorOneMs = await floorLatencyMs(site, SINGLES);
  return Agent.use(site, async (agent) => {
    await agent.suspend();
    const before = await journalSize(agent.stage);
    const [drains, cpu] = await cpuMsDuring(() => drainBoth(agent, count));
    const after = await journalSize(agent.stage);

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
      ...drains,
      oneMs: await oneAtATimeMs(site, singles),
      journalBytes: (after.files - before.files) / count,
      journalClosedBytes: (after.closed - before.closed) / count,
      ...cpuPerObject('floorCpu', floorCpu, count),
      ...cpuPerObject('cpu', cpu, count),
    };
  });
}

export async function races(site: Site, count: number, runs: number, onSample: (sample: Sample) => void) {
  const concurrency = await bestConcurrency(site, count);
  for (let run = 0; run < runs; run++) onSample(await race(site, count, concurrency));
}

export const rate = (measure: string, ours: number, floor: number, atLeast: number): Figure => ({
  measure,
  result: `${ours.toFixed(0)}/s; floor ${floor.toFixed(0)}/s`,
  value: ours / floor,
  target: { atLeast },
});

const time = (measure: string, ours: number, floor: number, atMost: number): Figure => ({
  measure,
  result: `${ours.toFixed(1)} ms; floor ${floor.toFixed(1)} ms`,
  value: ours / floor,
  target: { atMost },
});

/** The rows that both kinds of source have. */
export function drainFigures(median: Median, from: string, oneAtMost: number): Figure[] {
  const ms = (name: string) => median(`cpu.${name}`).toFixed(1);
  const floorCpu = median('floorCpu.servers');
  return [
    rate(`Draining ${median('count')} deletions${from}`, median('delete'), median('floorDelete'), 0.65),
    rate(`Draining ${median('count')} creations${from}`, median('create'), median('floorCreate'), 0.65),
    time(`One deletion${from}`, median('oneMs'), median('floorOneMs'), oneAtMost),
    {
      measure: `Own CPU per object${from}, against the floor's servers`,
      result: `${ms('own')} ms: ${OWN.map((name) => `${name} ${ms(name)}`).join(', ')}`,
      value: median('cpu.own') / floorCpu,
      target: { atMost: 0.33 },
    },
    time(`The servers' CPU per object${from}`, median('cpu.servers'), floorCpu, 1.25),
    {
      measure: `Journal on disk per object${from}, in KB`,
      result: `${median('journalBytes').toFixed(0)} B; ${median('journalClosedBytes').toFixed(0)} B with every block closed`,
      value: median('journalBytes') / 1000,
      target: { atMost: 3 },
    },
  ];
}

/** Backlogs and single deletions against the floor, on a Kubernetes source. */
export const drain: Measure = {
  sample: ({ runs, size, onSample }) => withSite({ tenants: 10 }, (site) => races(site, size(5000), runs, onSample)),
  figures(median) {
    const per = (name: string) => median(name) / median('count');
    const reads = per('itemReads') - per('polls');
    return [
      ...drainFigures(median, '', 3),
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
