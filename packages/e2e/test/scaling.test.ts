import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { linkKeys } from '@kascade/api';
import { serviceNames, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { configMap, configMapKind, Stage } from '../src/index.ts';

const SHARDS = 256;
const replicasOf = (service) => [1, 2, 3].map((index) => `${service}-${index}`);
let stage: Stage;
let namespaces: string[];

const metricOf = (names: string[], metric: string) => Promise.all(names.map((name) => stage.metric(name, metric)));
const dividedAmong = (watchers: string[]) =>
  waitFor(`${watchers} to divide the shards`, async () => {
    const shares = await metricOf(watchers, 'kascade_watcher_shards');
    return shares.every((share) => share > 0) && shares.reduce((sum, share) => sum + share) === SHARDS;
  });

/** Makes one source in every namespace, and waits for the copies. */
async function copyEverywhere(name: string) {
  const sources = namespaces.map((namespace) => configMap({ name, namespace }));
  await Promise.all(sources.map(stage.source.apply));
  for (const source of sources) await stage.service.until(source);
  return sources;
}

beforeAll(async () => {
  stage = await Stage.open(inject('servers'), { services: [], env: { KASCADE_CONCURRENCY: '4' } });
  await Promise.all(serviceNames.flatMap((it) => replicasOf(it).map((name) => stage.start(it, { name }))));
  // Enough that a watcher has none of them less than once in a million runs.
  namespaces = await Promise.all(Array.from({ length: 48 }, () => stage.namespace()));
  await stage.applySet('all', { resources: [{ ...configMapKind, namespaces }] });
  await dividedAmong(replicasOf('watcher'));
});
afterAll(() => stage.close());

test('with three replicas of each service, every one does work', async () => {
  const worked = async () => [
    ...(await metricOf(replicasOf('watcher'), 'kascade_observations_total')),
    ...(await metricOf(replicasOf('policy'), 'kascade_decisions_total')),
    ...(await metricOf(replicasOf('executor'), 'kascade_steps_total')),
  ];
  for (let round = 0; round < 20 && (await worked()).includes(0); round++) await copyEverywhere(`round-${round}`);
  expect(await worked()).not.toContain(0);
});

test("a killed watcher's shards are served again, with the deletions that it missed", async () => {
  const sources = await copyEverywhere('doomed');
  await stage.stop('watcher-1', 'SIGKILL');
  await Promise.all(sources.map(stage.source.delete));
  await dividedAmong(['watcher-2', 'watcher-3']);
  for (const source of sources) await stage.source.gone(source);
  expect((await Promise.all(sources.map(stage.service.get))).filter(Boolean)).toEqual([]);

  const leases = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', namespace: stage.agentNamespace };
  const holders = async () => (await stage.service.client.list(leases)).map(({ spec }) => spec.holderIdentity).sort();
  await expect.poll(holders).toEqual(['watcher-2', 'watcher-3']);
});

test('a watcher that is asked to stop hands its shards over', async () => {
  expect(await stage.stop('watcher-2')).toBe(0);
  await dividedAmong(['watcher-3']);
  await copyEverywhere('late');
  const labelSelector = `${linkKeys.agentLabel}=${stage.agent}`;
  const copies = await stage.service.client.list(configMapKind, { labelSelector });
  await expect.poll(async () => (await stage.status('all')).synced).toBe(copies.length);
});

test('a watcher that is cut off from NATS leaves its shards to the others', async ({ onTestFinished }) => {
  const { hostname, port } = new URL(stage.servers.natsUrl);
  const sockets: Socket[] = [];
  const relay = createServer((client) => {
    const upstream = connect(Number(port), hostname);
    sockets.push(client, upstream);
    pipeline(client, upstream, client, () => {});
  });
  const cutOff = () => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(cutOff);
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  await stage.start('watcher', { name: 'watcher-4', env: { KASCADE_NATS_URL: `127.0.0.1:${relay.address().port}` } });
  await dividedAmong(['watcher-3', 'watcher-4']);

  cutOff();
  await dividedAmong(['watcher-3']);
  await copyEverywhere('cut-off');
  expect(await stage.metric('watcher-4', 'kascade_watcher_shards')).toBe(0);
});
