import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { linkKeys, markKeys } from '@kascade/api';
import { serviceNames, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { configMap, configMapKind, database, databaseKind, Stage, secret, secretKind } from '../src/index.ts';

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

test('counts, a request, a budget and a drain take in the objects of all shards', async () => {
  const some = namespaces.slice(0, 12);
  const labels = { selected: 'yes' };
  await stage.applySet('spread', {
    resources: [{ ...secretKind, namespaces: some, selector: { matchLabels: labels } }],
    deletionBudget: { max: 2, per: '1h' },
  });
  const status = () => expect.poll(() => stage.status('spread'));
  const sources = some.map((namespace) => ({ ...secretKind, metadata: { name: 'key', namespace, labels } }));
  const copies = () => stage.service.client.list(secretKind, { labelSelector: `${markKeys.setLabel}=spread` });
  await Promise.all(sources.map(stage.source.apply));
  await status().toMatchObject({ synced: 12 });
  await Promise.all(
    sources.slice(0, 8).map((it) => stage.source.patch(it, { metadata: { labels: { selected: 'no' } } })),
  );
  await status().toMatchObject({ synced: 4, stray: 8 });

  expect(await stage.request({ set: 'spread', prune: true })).toMatchObject({
    phase: 'Held',
    total: 8,
    done: 2,
    held: 6,
  });
  await status().toMatchObject({ held: 6, budget: { exhausted: true } });
  for (const watcher of replicasOf('watcher'))
    await expect.poll(() => stage.metric(watcher, 'kascade_budget_holds', 'spread')).toBe(6);
  expect(await stage.kascade(['approve', '--set', 'spread', '--all', '--yes'])).toMatchObject({ code: 0 });
  await status().not.toHaveProperty('budget');
  expect((await copies()).filter(({ metadata }) => !metadata.deletionTimestamp)).toHaveLength(4);

  await stage.service.delete(stage.set('spread'));
  await stage.service.gone(stage.set('spread'));
  for (const source of sources.slice(8)) expect((await stage.source.get(source))?.metadata.finalizers).toBeUndefined();
});

test('Secrets that were passed over are read when a primary comes to need them', async () => {
  const namespace = namespaces.at(-1);
  const labels = { shared: 'yes' };
  const byName = [
    { name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' },
    { name: 'connection', origin: 'service', ...secretKind, reference: 'status.connection' },
  ];
  const [named, labelled, taken] = [{ name: 'named' }, { name: 'labelled', labels }, { name: 'taken' }].map((it) =>
    secret({ ...it, namespace }),
  );
  await Promise.all([named, labelled, taken].map(stage.source.apply));
  await stage.service.makeNamespace(namespace);
  const foreign = await stage.service.apply(taken);
  const relate = (related) =>
    stage.applySet('related', { resources: [{ ...databaseKind, namespaces: [namespace], related }] });
  await relate(byName);

  const primary = database({ name: 'orders', namespace }, { password: ['named', 'taken'] });
  await stage.source.apply(primary);
  const [copy] = await Promise.all([primary, named].map((it) => stage.service.until(it)));
  await stage.source.event(taken, 'Conflict');
  const ownerReferences = [{ ...databaseKind, name: 'orders', uid: copy.metadata.uid }];
  const original = secret({ name: 'connection', namespace });
  await stage.service.apply(secret({ ...original.metadata, ownerReferences }));
  await expect.poll(() => stage.status('related')).toMatchObject({ synced: 2, failing: 1 });
  await stage.service.patch(primary, { status: { connection: 'connection' } }, 'status');
  await stage.source.until(original);

  // A selector has every Secret of the namespace read, so it comes last.
  await relate([...byName, { name: 'shared', origin: 'source', ...secretKind, selector: { matchLabels: labels } }]);
  await stage.service.until(labelled);
  expect(await stage.service.get(taken)).toEqual(foreign);
  for (const watcher of replicasOf('watcher'))
    expect(await stage.metric(watcher, 'kascade_watcher_holds_all_tenants')).toBe(0);
});

test("a killed watcher's shards are served again, with the deletions that it missed", async () => {
  const sources = await copyEverywhere('doomed');
  await stage.stop('watcher-1', 'SIGKILL');
  await Promise.all(sources.map(stage.source.delete));
  await dividedAmong(['watcher-2', 'watcher-3']);
  for (const source of sources) await stage.source.gone(source);
  expect((await Promise.all(sources.map(stage.service.get))).filter(Boolean)).toEqual([]);

  const leases = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', namespace: stage.agentNamespace };
  const holders = async () =>
    (await stage.service.client.list(leases)).flatMap(({ spec }) => spec?.holderIdentity ?? []).sort();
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
