import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { AGENT_LABEL, copySetKind, finalizerOf, linkKeys } from '@kascade/api';
import { leaseKind } from '@kascade/kube';
import { ensureServers, freePort, type Process, startProcess, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { Cluster, database, databaseKind, ENTRY, uniqueName } from '../src/index.ts';
import { KcpStandIn } from '../src/kcp-stand-in/server.ts';
import { SLICE } from '../src/kcp-stand-in/state.ts';
import { syncagentAccount } from '../src/syncagent-account.ts';

const servers = inject('servers');
const service = Cluster.from(servers.service.kubeconfig);
const namespace = uniqueName('agents');
const [ann, bob, workspace] = ['ann', 'bob', 'shop'].map(uniqueName);
const started: Process[] = [];
let kcp: KcpStandIn;
let restricted: string;

beforeAll(async () => {
  kcp = await KcpStandIn.start(servers.dir);
  kcp.state.bind(workspace);
  kcp.state.setEndpoints([kcp.endpoint]);
  restricted = await syncagentAccount(servers, namespace);
});
afterAll(async () => {
  await Promise.all(started.map((it) => it.stop('SIGKILL')));
  kcp?.close();
});

/** As api-syncagent's chart starts it: with flags, and no command. */
async function start(agent: string, kubeconfig: string) {
  const [name, port] = [uniqueName(agent), await freePort()];
  const bus = join(servers.dir, name);
  const flags = {
    namespace,
    kubeconfig,
    'agent-name': agent,
    'apiexportendpointslice-ref': SLICE,
    'kcp-kubeconfig': kcp.kubeconfig,
    'enable-leader-election': true,
    'published-resource-selector': `agent=${agent}`,
    'metrics-address': `127.0.0.1:${port}`,
    'embedded-nats': bus,
  };
  const args = [ENTRY, ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)];
  const child = startProcess({
    name,
    env: { PATH: `${dirname((await ensureServers()).natsServer)}:${process.env.PATH}` },
    command: process.execPath,
    args,
    logFile: join(servers.dir, 'logs', `${name}.log`),
  });
  started.push(child);
  const metrics = async () => (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  await waitFor(`${name} to start (see ${child.logFile})`, metrics, { timeoutMs: 60_000 });
  return { child, metrics, busPort: Number(new URL(readFileSync(join(bus, 'url'), 'utf8')).port) };
}

const setOf = (agent: string) => ({
  ...copySetKind,
  metadata: { name: agent, namespace, labels: { [AGENT_LABEL]: agent } },
  spec: { naming: 'api-syncagent', resources: [{ ...databaseKind, selector: { matchLabels: { agent } } }] },
});
const order = (name: string, agent: string) => database({ name, namespace: 'default', labels: { agent } });
const copies = async () =>
  (await service.client.list({ ...databaseKind, namespace: workspace }))
    .map(({ metadata }) => [metadata.annotations?.[linkKeys.name], metadata.labels?.[linkKeys.agentLabel]])
    .sort();
const isListening = (port: number) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy())));
    socket.on('error', () => resolve(false));
  });

test('two agents share a namespace, a standby takes over, and no bus outlives its agent', async () => {
  // The first installs the CRD of PublishedResource, which the others may not.
  const first = await start(ann, servers.service.agentKubeconfig);
  const leader = await start(bob, restricted);
  for (const agent of [ann, bob]) await service.apply(setOf(agent));
  const [one, two] = [order('one', ann), order('two', bob)];
  for (const source of [one, two]) kcp.state.put(workspace, source);
  await expect.poll(copies).toEqual([
    ['one', ann],
    ['two', bob],
  ]);
  expect([one, two].map((it) => kcp.state.get(workspace, it)?.metadata.finalizers)).toEqual(
    [ann, bob].map((agent) => [finalizerOf(agent)]),
  );
  await expect.poll(leader.metrics).toMatch(/^sync_agent_published_resource 0$/m);

  const standby = await start(bob, restricted);
  const holder = async () =>
    (await service.get({ ...leaseKind, namespace, name: `syncagent.${bob}` }))?.spec.holderIdentity;
  expect(await holder()).toContain(`-${leader.child.pid}`);
  expect(await standby.metrics()).not.toContain('sync_agent_published_resource');
  expect(await leader.child.stop()).toBe(0);
  await expect.poll(holder).toContain(`-${standby.child.pid}`);
  kcp.state.delete(workspace, two);
  await expect.poll(() => kcp.state.get(workspace, two)).toBeUndefined();
  expect(await copies()).toEqual([['one', ann]]);

  expect(await isListening(first.busPort)).toBe(true);
  await first.child.stop('SIGKILL');
  await expect.poll(() => isListening(first.busPort)).toBe(false);
});
