import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { finalizerOf, sourceKeys, syncRequestKind } from '@kascade/api';
import { decodeEvent } from '@kascade/bus';
import { Client } from '@kascade/kube';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { CHART } from '../src/chart.ts';
import {
  configMap,
  configMapKind,
  database,
  databaseKind,
  job,
  jobKind,
  readAudit,
  regionKind,
  type Stage,
  secret,
  secretKind,
  uniqueName,
} from '../src/index.ts';
import { Release } from '../src/release.ts';

let release: Release;
let stage: Stage;
let namespace: string;

const crd = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', name: 'copysets.kascade.dev' };
const options = (value: string) => ({ [sourceKeys.syncOptions]: value });

beforeAll(async () => {
  release = await Release.prepare(inject('servers'), [
    { group: 'batch', resource: 'jobs' },
    { group: 'example.com', resource: 'databases', syncStatus: true },
    { group: '', resource: 'secrets' },
    { group: '', resource: 'podtemplates', copyAs: { group: 'example.com', resource: 'regions' } },
    { group: '', resource: 'configmaps', origin: 'service' },
  ]);
  stage = release.stage;
  await release.install();
  namespace = await stage.namespace();
  const related = [
    { name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' },
    { name: 'address', origin: 'service', ...configMapKind, reference: 'status.address' },
  ];
  await stage.applySet('main', {
    resources: [
      { ...jobKind, namespaces: [namespace] },
      { ...databaseKind, namespaces: [namespace], syncStatus: true, related },
    ],
    deletionBudget: { max: 100, per: '1h' },
  });
}, 300_000);
afterAll(() => release?.close());

/** A new source gets a copy, and its deletion takes the copy away. */
async function roundTrip() {
  const source = job({ name: uniqueName('trip'), namespace });
  await stage.source.apply(source);
  await stage.service.until(source, undefined, 90_000);
  await stage.source.delete(source);
  await stage.source.gone(source, 90_000);
  expect(await stage.service.get(source)).toBeUndefined();
}

describe.concurrent("with the chart's rights and no others, the agent", () => {
  test('creates, updates, replaces and re-creates a copy, and deletes it', async () => {
    const source = (spec, value) => database({ name: 'life', namespace, annotations: options(value) }, spec);
    const copyWith = async (spec, value) => {
      await stage.source.apply(source(spec, value));
      const copy = await stage.service.until(source(spec, value), (it) => it.spec.size === spec.size);
      return copy.metadata.uid;
    };
    const uid = await copyWith({ zone: 'a', size: 1 }, 'Replace=never');
    expect(await copyWith({ zone: 'a', size: 2 }, 'Replace=never')).toBe(uid);
    expect(await copyWith({ zone: 'a', size: 3 }, 'Replace=always')).toBe(uid);
    expect(await copyWith({ zone: 'a', size: 4 }, 'Replace=always,Force=always')).not.toBe(uid);
    await roundTrip();
  });

  test('copies a kind as another, on which alone it has rights there', async () => {
    const kind = { apiVersion: 'v1', kind: 'PodTemplate' };
    const mutation = { spec: [{ cel: { path: 'spec.size', expression: '1' } }, { delete: { path: 'template' } }] };
    await stage.applySet('mapped', { resources: [{ ...kind, namespaces: [namespace], copyAs: regionKind, mutation }] });
    const name = uniqueName('mapped');
    const source = {
      ...kind,
      metadata: { name, namespace },
      template: { spec: { containers: [{ name, image: 'one' }] } },
    };
    await stage.source.apply(source);
    await stage.service.until({ ...regionKind, name });
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await stage.service.get({ ...regionKind, name })).toBeUndefined();
    await stage.service.delete(stage.set('mapped'));
    await stage.service.gone(stage.set('mapped'));
  });

  test('holds a deletion, raises an Event, and goes on once it is approved', async () => {
    const source = job({ name: 'held', namespace, annotations: options('Prune=confirm') });
    await stage.source.apply(source);
    await stage.service.until(source);
    await stage.source.delete(source);
    await waitFor('an Event', async () => (await stage.source.events(source)).length > 0);
    await stage.approve(source);
    await stage.source.gone(source);
    expect(await stage.service.get(source)).toBeUndefined();
  });

  test('carries status and related objects both ways, and takes them away', async () => {
    const password = secret({ name: 'password', namespace });
    const primary = database({ name: 'related', namespace }, { password: 'password' });
    await stage.source.apply(password);
    await stage.source.apply(primary);
    await stage.service.until(password);
    const { uid, name } = (await stage.service.until(primary)).metadata;
    const address = (host) =>
      configMap({ name: 'address', namespace, ownerReferences: [{ ...databaseKind, name, uid }] }, { host });
    await stage.service.apply(address('one'));
    await stage.service.patch(primary, { status: { address: 'address' } }, 'status');
    await stage.source.until(primary, (it) => it.status?.address === 'address');
    await stage.source.until(address('one'));
    await stage.service.apply(address('two'));
    await stage.source.until(address('two'), (it) => it.data.host === 'two');

    await stage.source.delete(primary);
    await stage.source.gone(primary);
    await stage.source.gone(address('two'));
    await stage.service.gone(password);
    expect((await stage.source.get(password))?.metadata.finalizers).toBeUndefined();
  });

  test('serves a SyncRequest, and drains a deleted set', async ({ expect }) => {
    const other = await stage.namespace();
    const selector = { matchLabels: { copy: 'yes' } };
    await stage.applySet('other', { resources: [{ ...jobKind, namespaces: [other], selector }] });
    const [dropped, kept] = ['dropped', 'kept'].map((name) => job({ name, namespace: other, labels: { copy: 'yes' } }));
    for (const source of [dropped, kept]) {
      await stage.source.apply(source);
      await stage.service.until(source);
    }
    await stage.source.patch(dropped, { metadata: { labels: { copy: 'no' } } });
    await expect.poll(() => stage.status('other')).toMatchObject({ stray: 1, synced: 1 });
    expect(await stage.request({ set: 'other', prune: true })).toMatchObject({ done: 1, failed: 0 });
    await stage.service.gone(dropped);

    await stage.service.delete(stage.set('other'));
    await stage.service.gone(stage.set('other'));
    expect(await stage.service.get(kept)).toBeDefined();
    expect((await stage.source.get(kept))?.metadata.finalizers ?? []).not.toContain(finalizerOf(stage.agent));
  });
});

describe('the installed agent', () => {
  test('was refused nothing by either API, or by NATS', () => {
    for (const side of [stage.servers.source, stage.servers.service]) {
      const requests = readAudit(side, `system:serviceaccount:${stage.agentNamespace}:`);
      expect(requests.length).toBeGreaterThan(0);
      const refused = requests.filter(({ responseStatus }) => responseStatus?.code === 403);
      expect(refused.map(({ verb, requestURI }) => `${verb} ${requestURI}`)).toEqual([]);
    }
    for (const { logFile } of release.kubelet.processes.values())
      expect(readFileSync(logFile, 'utf8')).not.toMatch(/violation/i);
  });

  test('answers a person who has the roles that the docs name', async () => {
    const { agent, agentNamespace } = stage;
    const subjects = [{ kind: 'ServiceAccount', name: 'person', namespace: agentNamespace }];
    const bind = (side, kind, name) =>
      stage[side].apply({
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: `${kind}Binding`,
        metadata: { name: `person-${name}`, ...(kind === 'Role' && { namespace: agentNamespace }) },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name },
        subjects,
      });
    for (const side of ['source', 'service'])
      await stage[side].apply({
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        metadata: { name: 'person', namespace: agentNamespace },
      });
    await bind('source', 'ClusterRole', `kascade-source:${agent}:watcher`);
    await bind('service', 'ClusterRole', `kascade:${agentNamespace}:approve`);
    await bind('service', 'Role', 'kascade-view');
    await bind('service', 'Role', 'kascade-request');
    const env = {
      KASCADE_SOURCE_KUBECONFIG: await release.kubeconfigOf('source', 'person'),
      KASCADE_KUBECONFIG: await release.kubeconfigOf('service', 'person'),
    };
    const run = (...args) => stage.kascade([...args, '-o', 'json'], { env });

    const source = database({ name: 'asked', namespace, annotations: options('Prune=confirm') });
    await stage.source.apply(source);
    await stage.service.until(source);
    await stage.source.delete(source);
    await stage.held(source);
    const status = await run('status', 'main');
    expect(status.stderr).not.toMatch(/forbidden/i);
    expect(JSON.parse(status.stdout)).toMatchObject({ watchers: 1, sets: [{ counts: { held: 1 } }] });
    expect(await run('approve', 'database/asked', '-n', namespace, '--yes')).toMatchObject({ code: 0 });
    await stage.source.gone(source);

    const { request } = JSON.parse((await run('sync', 'main')).stdout);
    const target = { ...syncRequestKind, namespace: agentNamespace, name: request };
    await Client.from({ kubeconfig: env.KASCADE_KUBECONFIG }).delete(target, {});
    await stage.service.gone(target);
  });

  test('exposes every metric that an alert reads', async () => {
    // Objects are counted once a set has had one.
    await roundTrip();
    const pods = release.kubelet.pods.map(({ metadata }) => metadata.name).filter((name) => !name.includes('nats'));
    const scrape = async (pod) => (await fetch(`http://${release.kubelet.address(pod, 8080)}/metrics`)).text();
    const exposed = (await Promise.all(pods.map(scrape))).join('');
    // This release has no publisher: publisher.test.ts covers its metrics.
    const read = readFileSync(`${CHART}/files/alerts.yaml`, 'utf8').match(/kascade_(?!publisher_)\w+/g);
    for (const metric of read) expect(exposed).toMatch(new RegExp(`^${metric}{.*agent="${stage.agent}"`, 'm'));
  });

  test("cannot write with the watcher's or policy's tokens, or beyond its kinds with the executor's", async () => {
    const source = job({ name: 'safe', namespace });
    const target = { ...jobKind, namespace, name: 'safe' };
    await stage.source.apply(source);
    await stage.service.until(source);
    const attempts = [
      ['service', 'watcher', (client) => client.delete(target)],
      ['service', 'watcher', (client) => client.patch(target, { metadata: { labels: { a: 'b' } } })],
      ['source', 'watcher', (client) => client.patch(target, { metadata: { finalizers: null } })],
      ['service', 'policy', (client) => client.get(target)],
      ['source', 'executor', (client) => client.delete(target)],
      ['service', 'executor', (client) => client.delete({ ...configMapKind, namespace, name: 'address' })],
      ['service', 'executor', (client) => client.delete({ apiVersion: 'v1', kind: 'Namespace', name: namespace })],
      ['service', 'executor', (client) => client.patch(stage.set('main'), { spec: { deletionBudget: null } })],
    ];
    for (const [side, service, attempt] of attempts)
      await expect(attempt(await release.clientOf(side, service)), `${attempt}`).rejects.toMatchObject({ code: 403 });
  });

  test.each(['watcher', 'executor', 'reader'])("cannot get a Decision into the stream as NATS's %s", async (role) => {
    const marked = (bus) =>
      bus.subjects.ofObject('journal', 'decision', { kind: 'a', workspace: '', namespace, name: role });
    const last = (bus, subject) =>
      bus.manager.streams.getMessage(bus.subjects.stream('journal'), { last_by_subj: subject });
    const decision = await release.asNatsUser('reader', (bus) => last(bus, bus.subjects.ofType('journal', 'decision')));
    const stored = () => release.asNatsUser('reader', (bus) => last(bus, marked(bus)).catch(() => undefined));

    await release.asNatsUser(role, async (bus) => {
      const { connection, manager, subjects } = bus;
      const journal = subjects.stream('journal');
      await expect(bus.store(marked(bus), decision.data)).rejects.toThrow(/permissions/i);
      const republish = { src: '>', dest: marked(bus) };
      await expect(manager.streams.add({ name: 'own', subjects: ['own'], republish })).rejects.toThrow(/permissions/i);
      await expect(manager.consumers.add(journal, { deliver_subject: marked(bus) })).rejects.toThrow(/permissions/i);
      // NATS does not check where a reply is to go.
      connection.publish(`$JS.API.STREAM.MSG.GET.${journal}`, JSON.stringify({ seq: decision.seq }), {
        reply: marked(bus),
      });
    });
    await roundTrip();
    expect(decodeEvent((await stored())?.string() ?? '').event).toBeUndefined();

    await release.asNatsUser('policy', (bus) => bus.store(marked(bus), decision.data));
    await waitFor("policy's Decision", async () => decodeEvent((await stored()).string()).event?.type === 'decision');
  });

  test.each([
    ['policy', 'executor'],
    ['executor', 'policy'],
  ])("may ack as NATS's %s in the longer form, but not for the %s", (role, other) =>
    release.asNatsUser(role, async ({ connection, subjects }) => {
      // No consumer has this account's hash, so an ack that is let through finds nobody.
      const ack = (queue) => connection.request(`$JS.ACK._.HASH.${subjects.stream('journal')}.${queue}.1.1.1.1.0`);
      await expect(ack(role)).rejects.toMatchObject({ code: '503' });
      await expect(ack(other)).rejects.toThrow(/permissions/i);
    }),
  );

  test('goes on without a restart after its tokens, its NATS passwords and the certificate have rotated', async () => {
    const revoked = [await release.clientOf('source', 'watcher'), await release.clientOf('service', 'watcher')];
    const connects = (role, server, password) => release.asNatsUser(role, async () => true, { server, password });

    const old = { executor: await release.password('executor'), reader: await release.password('reader') };
    const passwords = Object.fromEntries(
      ['watcher', 'policy', 'executor'].map((it) => [it, uniqueName(`1-new-${it}`)]),
    );
    const values = { ...release.values, nats: { ...release.values.nats, passwords } };
    expect(await release.helm(['upgrade', 'kascade', CHART], values)).toMatchObject({ code: 0 });
    expect(await release.password('reader')).toBe(old.reader);
    await release.issueCertificate();
    await release.rotateTokens();
    for (const server of [0, 1, 2]) {
      await waitFor('the new password and certificate', () => connects('executor', server));
      await expect(connects('executor', server, old.executor)).rejects.toThrow(/authorization/i);
    }
    for (const client of revoked)
      await waitFor('a 401', () =>
        client.list(jobKind).then(
          () => false,
          ({ code }) => code === 401,
        ),
      );

    await roundTrip();
    await stage.applySet('main', { resources: [{ ...jobKind, namespaces: [namespace] }] });
    expect([...release.kubelet.restarted].sort()).toEqual([0, 1, 2].map((server) => `kascade-nats-${server}`));
  });

  test("loses no history, and goes on, when the journal's leader is killed", async () => {
    const info = (server) =>
      release.asNatsUser('reader', (bus) => bus.manager.streams.info(bus.subjects.stream('journal')), { server });
    const before = await waitFor('three current replicas', async () => {
      const it = await info(0);
      return it.cluster.replicas.filter(({ current }) => current).length === 2 && it;
    });
    await release.kubelet.processes.get(before.cluster.leader).stop('SIGKILL');
    await roundTrip();
    const after = await info(before.cluster.leader.endsWith('0') ? 1 : 0);
    expect(after.created).toBe(before.created);
    expect(after.state.messages).toBeGreaterThan(before.state.messages);
  }, 200_000);
});

describe('the release', () => {
  test('refuses another name for its agent', async () => {
    const { stderr } = await release.helm(['upgrade', 'kascade', CHART], { ...release.values, agent: 'renamed' });
    expect(stderr).toContain(`belongs to the agent ${stage.agent}`);
  });

  test('brings its CRDs up to date, shares them with a second agent, and leaves them behind', async () => {
    await release.kubelet.stop();
    const { client } = stage.service;
    const newer = join(stage.servers.dir, uniqueName('chart'));
    cpSync(CHART, newer, { recursive: true });
    const definitions = readFileSync(`${CHART}/files/crds.yaml`, 'utf8');
    writeFileSync(`${newer}/files/crds.yaml`, definitions.replace(/- kascade$/m, '- newer'));
    expect(await release.helm(['upgrade', 'kascade', newer], release.values)).toMatchObject({ code: 0 });
    expect((await client.get(crd)).spec.names.categories).toEqual(['newer']);

    const second = { ...release.values, agent: 'second', nats: { url: 'nats://127.0.0.1:4222' } };
    const installed = await release.helm(['install', 'kascade', CHART, '--create-namespace'], second, 'second');
    expect(installed).toMatchObject({ code: 0 });
    expect(await release.helm(['uninstall', 'kascade'])).toMatchObject({ code: 0 });
    expect((await client.get(crd)).metadata.deletionTimestamp).toBeUndefined();
    expect(await stage.service.get(stage.set('main'))).toBeDefined();
    expect(await stage.service.get(job({ name: 'safe', namespace }))).toBeDefined();
  });
});
