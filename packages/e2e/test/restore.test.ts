import { finalizerOf, markKeys, sourceKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import {
  agentDeletes,
  configMap,
  configMapKind,
  database,
  databaseKind,
  definition,
  deployment,
  deploymentKind,
  job,
  jobKind,
  Stage,
  secret,
  secretKind,
  startProxy,
  uniqueName,
} from '../src/index.ts';

const servers = inject('servers');
const labels = { copy: 'yes' };
const selector = { matchLabels: labels };
const related = [{ name: 'password', origin: 'source', ...secretKind, reference: 'spec.secret' }];
let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(servers);
});
afterAll(() => stage.close());

/** Applies the sources, and returns their copies. */
async function copied(...sources) {
  await Promise.all(sources.map(stage.source.apply));
  const copies = await Promise.all(sources.map((it) => stage.service.until(it)));
  return copies.map((copy, index) => ({ ...sources[index], ...copy }));
}

const stateOf = async (copy) => (await stage.service.get(copy))?.metadata.labels?.[markKeys.stateLabel];

/** Each copy is the one that it was, and follows a live source. */
async function expectInService(copies) {
  for (const copy of copies) {
    await stage.source.until(
      copy,
      ({ metadata }) => !metadata.deletionTimestamp && metadata.finalizers?.includes(finalizerOf(stage.agent)),
    );
    const now = await stage.service.until(copy, ({ metadata }) => !metadata.labels[markKeys.stateLabel]);
    expect(now.metadata.uid).toBe(copy.metadata.uid);
  }
  expect(agentDeletes(servers.service, copies[0].metadata.namespace)).toEqual([]);
}

async function restore(...args: string[]) {
  const { code, stdout, stderr } = await stage.kascade(['restore', ...args, '--yes', '-o', 'json']);
  return { code, stderr, ...JSON.parse(stdout || '{}') };
}

describe.concurrent('restore', () => {
  test('undoes the deletion of a namespace whose sources are held and still terminating', async () => {
    const namespace = await stage.namespace();
    await stage.applySet('held', {
      resources: [{ ...databaseKind, namespaces: [namespace], related }],
      syncOptions: ['Prune=confirm'],
    });
    const annotations = { [sourceKeys.syncOptions]: 'Force=never', note: 'mine' };
    const copies = await copied(
      database({ name: 'orders', namespace, annotations }, { secret: 'password' }),
      database({ name: 'carts', namespace }),
      secret({ name: 'password', namespace }),
    );
    await stage.source.delete({ apiVersion: 'v1', kind: 'Namespace', name: namespace });
    await Promise.all(copies.slice(0, 2).map(stage.held));
    await stage.source.until(copies[2], ({ metadata }) => metadata.deletionTimestamp);

    const unasked = await stage.kascade(['restore', '--set', 'held', '--all']);
    expect(unasked).toMatchObject({ code: 2, stdout: expect.stringMatching(/database\/orders +held/) });
    expect(await stateOf(copies[0])).toBeUndefined();

    const alone = await restore('database/orders', '-n', namespace, '--timeout', '1s');
    expect(alone).toMatchObject({
      code: 2,
      copies: [{ object: { name: 'password' } }, { object: { name: 'orders' } }],
    });
    expect(alone.copies[1].problem).toMatch(/namespace \S+ is still terminating.*copy is retained/);

    expect(await restore('--set', 'held', '--all', '-n', namespace)).toMatchObject({ code: 0, copies: { length: 3 } });
    await expectInService(copies);
    expect((await stage.source.get(copies[0])).metadata.annotations).toEqual(annotations);
    expect((await stage.source.get(copies[2])).data).toEqual(copies[2].data);
  });

  test('neither prunes nor re-creates an edited copy whose namespace comes back without its labels', async () => {
    const namespace = await stage.namespace();
    const space = { apiVersion: 'v1', kind: 'Namespace', name: namespace };
    const label = () => stage.source.patch(space, { metadata: { labels: { tenant: namespace } } });
    await label();
    const spec = { resources: [{ ...databaseKind, namespaceSelector: { matchLabels: { tenant: namespace } } }] };
    await stage.applySet('labelled', { ...spec, syncOptions: ['Prune=never'] });
    const copies = await copied(database({ name: 'orders', namespace }));
    await stage.source.delete(space);
    await stage.source.gone(copies[0]);
    await stage.applySet('labelled', { ...spec, syncOptions: ['Prune=always', 'Force=always', 'Replace=always'] });
    await stage.service.patch(copies[0], { spec: { size: 2 } });

    const { code, stdout } = await stage.kascade(['restore', '--set', 'labelled', '--all', '--yes']);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/STILL RETAINED\n.*orders.*sync --adopt/)]);
    expect(await stateOf(copies[0])).toBe('retained');

    await label();
    await waitFor('an adoption', async () => (await stage.request({ set: 'labelled', adopt: true })).done === 1);
    await stage.source.until(copies[0], ({ metadata }) => metadata.finalizers);
    await stage.request({ set: 'labelled' });
    await expectInService(copies);
  });

  test('under a suspended set, is not held up by a source that has lost its copy already', async () => {
    const namespace = await stage.namespace();
    const spec = { resources: [{ ...databaseKind, namespaces: [namespace], related }] };
    await stage.applySet('paused', spec);
    const [lost, ...copies] = await copied(
      database({ name: 'lost', namespace }, { secret: 'password' }),
      database({ name: 'orders', namespace }, { secret: 'password' }),
      secret({ name: 'password', namespace }),
    );
    await stage.applySet('paused', { ...spec, suspend: true });
    await stage.source.delete({ apiVersion: 'v1', kind: 'Namespace', name: namespace });
    await stage.service.delete(lost);
    for (const it of [lost, ...copies]) await stage.source.until(it, ({ metadata }) => metadata.deletionTimestamp);

    expect(await restore('--set', 'paused', '--all')).toMatchObject({ code: 0, copies: { length: 2 } });
    await stage.applySet('paused', spec);
    await expectInService(copies);
  });

  test('hands the copies of a deleted set to the set that now wants them', async () => {
    const namespace = await stage.namespace();
    const spec = { resources: [{ ...databaseKind, namespaces: [namespace], related }] };
    await stage.applySet('former', spec);
    const copies = await copied(
      database({ name: 'orders', namespace }, { secret: 'password' }),
      secret({ name: 'password', namespace }),
    );
    await stage.service.delete(stage.set('former'));
    await stage.service.gone(stage.set('former'));
    await Promise.all(copies.map((it) => stage.source.delete(it)));
    await stage.applySet('latter', spec);

    expect(await restore('database/orders', '-n', namespace)).toMatchObject({ code: 0, copies: { length: 2 } });
    await expectInService(copies);
  });

  test('brings back the Namespace and the CRD that the set copies, before what is in them', async () => {
    const namespace = uniqueName('whole');
    const own = { whole: namespace };
    const crd = definition('Cache', 'Namespaced', `${namespace}.example.com`);
    crd.metadata.labels = own;
    const space = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels: own } };
    const cache = {
      apiVersion: `${namespace}.example.com/v1`,
      kind: 'Cache',
      metadata: { name: 'sessions', namespace },
      spec: { size: 1 },
    };
    await Promise.all([crd, space].map(stage.source.apply));
    await waitFor('the kind', () => stage.source.apply(cache));
    const containers = [crd, space].map(({ apiVersion, kind }) => ({
      apiVersion,
      kind,
      selector: { matchLabels: own },
    }));
    await stage.applySet('whole', {
      resources: [...containers, { apiVersion: cache.apiVersion, kind: cache.kind }],
      syncOptions: ['Prune=never'],
    });
    const copies = await copied(cache, space, crd);
    for (const it of [space, crd]) await stage.source.delete(it).then(() => stage.source.gone(it, 90_000));

    expect(await restore('--set', 'whole', '--all')).toMatchObject({ code: 0, copies: { length: 3 } });
    await expectInService(copies);
    expect((await stage.source.get(space)).metadata.labels).toMatchObject(own);
  });

  test('re-creates no copy, even where any update would, and needs no adoption', async ({ expect }) => {
    const namespace = await stage.namespace();
    const serviceKind = { apiVersion: 'v1', kind: 'Service' };
    await stage.applySet('forced', {
      resources: [jobKind, deploymentKind, serviceKind, secretKind].map((kind) => ({
        ...kind,
        namespaces: [namespace],
        selector,
      })),
      syncOptions: ['Prune=never', 'Force=always', 'Replace=always', 'Adopt=never'],
    });
    const metadata = { name: 'app', namespace, labels };
    const service = { ...serviceKind, metadata, spec: { ports: [{ port: 80 }] } };
    const copies = await copied(job(metadata), deployment(metadata), service, secret(metadata));
    await Promise.all(copies.map((it) => stage.source.delete(it).then(() => stage.source.gone(it))));
    await stage.service.patch(copies[3], { data: { key: btoa('edited while retained') } });

    expect(await restore('--set', 'forced', '--all')).toMatchObject({ code: 0 });
    await expectInService(copies);
    await expect.poll(async () => (await stage.status('forced')).synced).toBe(copies.length);
    await expectInService(copies);
  });

  test('serves a stray, and keeps a copy whose source no set would want', async () => {
    const namespace = await stage.namespace();
    const resource = { ...configMapKind, namespaces: [namespace] };
    const spec = { resources: [{ ...resource, selector }], autoSync: { prune: true } };
    await stage.applySet('strays', spec);
    const [stray, unwanted, live] = await copied(
      configMap({ name: 'stray', namespace, labels: { ...labels, tier: 'gold' } }),
      configMap({ name: 'unwanted', namespace, labels }),
      configMap({ name: 'live', namespace, labels: { ...labels, tier: 'gold' } }),
    );
    await stage.applySet('strays', { ...spec, suspend: true });
    for (const it of [stray, unwanted]) {
      await stage.source.patch(it, { metadata: { finalizers: null } });
      await stage.source.delete(it);
    }
    await stage.applySet('strays', {
      ...spec,
      resources: [{ ...resource, selector: { matchLabels: { tier: 'gold' } } }],
    });

    expect(await restore('cm/live', '-n', namespace)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('its source is there'),
    });
    expect(await restore('--set', 'strays', '--all')).toMatchObject({
      code: 0,
      copies: [
        { standing: 'stray', rejoins: true },
        { standing: 'stray', rejoins: false },
      ],
    });
    await expectInService([stray, live]);
    expect((await stage.source.get(unwanted)).data).toEqual(unwanted.data);
    expect(await stateOf(unwanted)).toBe('retained');
  });

  test('leaves the copy retained if the source is refused, and names a finalizer that holds the old one', async ({
    onTestFinished,
  }) => {
    const namespace = await stage.namespace();
    await stage.applySet('blocked', {
      resources: [{ ...databaseKind, namespaces: [namespace] }],
      syncOptions: ['Prune=confirm'],
    });
    const [copy] = await copied(database({ name: 'orders', namespace, finalizers: ['example.com/backup'] }));
    await stage.source.delete(copy);
    await stage.held(copy);
    const blocked = await restore('database/orders', '-n', namespace, '--timeout', '1s');
    expect(blocked).toMatchObject({ code: 2, copies: [{ problem: expect.stringContaining('example.com/backup') }] });
    await stage.source.patch(copy, { metadata: { finalizers: null } });

    const proxy = await startProxy(servers.source, servers);
    onTestFinished(() => proxy.close());
    proxy.intercept(({ method, url }) => (method === 'PATCH' && !url.includes('dryRun') ? { status: 403 } : undefined));
    const refused = await restore('database/orders', '-n', namespace, '--source-kubeconfig', proxy.kubeconfig);
    expect(refused).toMatchObject({ code: 2, copies: [{ problem: expect.stringContaining('403') }] });
    expect(await stateOf(copy)).toBe('retained');

    expect(await restore('database/orders', '-n', namespace)).toMatchObject({ code: 0 });
    await expectInService([copy]);
  });
});
