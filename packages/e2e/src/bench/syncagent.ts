import { dirname, join } from 'node:path';
import type { Manifest } from '@kascade/kube';
import { publishedResourceKind } from '@kascade/published';
import { publishedResourceDefinition } from '@kascade/publisher/definition';
import { installDefinitions, type Process, startProcess } from '@kascade/sandbox';
import { Cluster } from '../cluster.ts';
import { ENTRY } from '../command.ts';
import { acceptClaims, leaveToAgent } from '../published-export.ts';
import { inParallel } from './bare.ts';
import { type Figure, type Median, prefixed, type Sample } from './figure.ts';
import { createSources, deleteSources, oneAtATimeMs, SINGLES } from './load.ts';
import { ITEMS, itemKind, type Site } from './site.ts';
import { timeMs, untilNoneLeft } from './timing.ts';
import { familyOf, nameOf, peakMiBOf, sum, untilQuiet } from './usage.ts';

const AGENT = 'syncagent';
/** Between single deletions, so that none waits for a client's rate limit. */
const PAUSE_MS = 250;
const published: Manifest = {
  ...publishedResourceKind,
  metadata: { name: 'items' },
  spec: { resource: { apiGroup: 'bench.example.com', kind: itemKind.kind, version: 'v1' } },
};

/** Both agents get the same flags. */
export function startSyncagent(
  { sandbox, servers, kcp }: Site,
  name: string,
  [command = '', ...first]: string[],
  env = {},
): Process {
  const flags = [
    ...[`--namespace=${AGENT}`, `--agent-name=${AGENT}`, `--kubeconfig=${servers.service.agentKubeconfig}`],
    ...[`--apiexportendpointslice-ref=${kcp?.provider.slice}`, `--kcp-kubeconfig=${kcp?.provider.agentKubeconfig}`],
    ...['--enable-leader-election=false', '--metrics-address=0'],
  ];
  return startProcess({
    name,
    command,
    args: [...first, ...flags],
    env: { TMPDIR: servers.dir, PATH: `${dirname(sandbox.binaries.natsServer)}:${process.env.PATH}`, ...env },
    logFile: join(servers.dir, 'logs', `${name}.log`),
  });
}

/** Hands the site's APIExport over to a PublishedResource, and has api-syncagent publish that. */
export async function publish(site: Site, peerBinary: string): Promise<void> {
  if (!site.kcp) throw new Error('api-syncagent needs kcp');
  const { provider, workspaces } = site.kcp;
  const service = Cluster.from(site.servers.service.kubeconfig);
  await service.makeNamespace(AGENT);
  await installDefinitions(service.client, [publishedResourceDefinition()]);
  await service.apply(published);
  await leaveToAgent(provider);

  const publishing = startSyncagent(site, 'publishing', [peerBinary, '--disabled-controllers=sync']);
  try {
    const target = { apiVersion: 'apis.kcp.io/v1alpha1', kind: 'APIExport', name: provider.slice };
    await new Cluster(provider.client).until(
      target,
      ({ spec }) => !JSON.stringify(spec).includes('"v1.items.'),
      120_000,
    );
    await inParallel(workspaces, 10, (workspace) => acceptClaims(workspace, provider));
    await untilQuiet();
  } finally {
    await publishing.stop();
  }
}

/** Puts an agent through the load, and stops it. */
export async function underLoad(site: Site, agent: Process, count: number): Promise<Sample> {
  const untilLeft = (left: () => Promise<number>) =>
    untilNoneLeft(() => {
      if (!agent.running) throw new Error(`${agent.name} has exited`);
      return left();
    });
  const copies = () => site.clients.service.count(`${site.servers.service.url}${ITEMS}/items`);
  const copied = async (total: number) => {
    const items = await createSources(site, total);
    await untilLeft(async () => total - (await copies()));
    return items;
  };
  try {
    const items = await copied(count);
    const deleteMs = await timeMs(async () => {
      await deleteSources(site, items);
      await untilLeft(copies);
      await untilLeft(async () => (await site.allSources.list(itemKind, { metadataOnly: true })).length);
    });
    const singles = await copied(SINGLES);
    await untilQuiet();
    const oneMs = await oneAtATimeMs(site, singles, { pauseMs: PAUSE_MS });
    const family = familyOf(agent.pid);
    const busMiB = sum(family.filter((pid) => nameOf(pid) === 'nats-server').map(peakMiBOf));
    return { Delete: (count / deleteMs) * 1000, OneMs: oneMs, PeakMiB: sum(family.map(peakMiBOf)), BusMiB: busMiB };
  } finally {
    await agent.stop();
  }
}

/** `kascade syncagent` and then api-syncagent itself, on one PublishedResource and the same load. */
export async function duel(site: Site, peerBinary: string, count: number, onSample: (sample: Sample) => void) {
  await publish(site, peerBinary);
  for (const [name, command] of Object.entries({ kascade: [process.execPath, ENTRY], peer: [peerBinary] })) {
    onSample(prefixed(name, await underLoad(site, startSyncagent(site, name, command), count)));
  }
}

export function duelFigures(median: Median): Figure[] {
  const shown = (name: string, digits = 0) => median(name).toFixed(digits);
  return [
    {
      measure: 'One deletion from kcp, against api-syncagent',
      result: `${shown('kascadeOneMs', 1)} ms; api-syncagent ${shown('peerOneMs', 1)} ms`,
      value: median('kascadeOneMs') / median('peerOneMs'),
      target: { atMost: 1 },
    },
    {
      measure: 'Peak memory of kascade syncagent',
      result: `${shown('kascadePeakMiB')} MiB, its bus ${shown('kascadeBusMiB')}; api-syncagent ${shown('peerPeakMiB')} MiB`,
      value: median('kascadePeakMiB') / median('peerPeakMiB'),
      target: { atMost: 1.5 },
    },
  ];
}
