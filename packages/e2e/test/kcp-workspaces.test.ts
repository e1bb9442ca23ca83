import { finalizerOf, markKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, expect, inject, test } from 'vitest';
import { database, databaseKind, Stage, secretKind, withOptions } from '../src/index.ts';
import { copyIn, readyReason } from '../src/kcp-stage.ts';
import { KcpStandIn } from '../src/kcp-stand-in/server.ts';
import { SLICE } from '../src/kcp-stand-in/state.ts';

const servers = inject('servers');
const [kcp, shard] = await Promise.all([1, 2].map(() => KcpStandIn.start(servers.dir)));
const stage = await Stage.open(servers, {
  env: { KASCADE_SOURCE_KUBECONFIG: kcp.kubeconfig, KASCADE_ENDPOINT_SLICE: SLICE },
});
kcp.state.setEndpoints([kcp.endpoint]);
afterAll(async () => {
  await stage.close();
  for (const it of [kcp, shard]) it.close();
});

const related = [{ name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' }];
const orders = (namespace: string, spec = { size: 1 }) => database({ name: 'orders', namespace }, spec);
const key = (namespace: string, metadata = {}) => ({
  ...secretKind,
  metadata: { name: 'key', namespace, ...metadata },
});
const finalizersOf = (cluster: string, source) => kcp.state.get(cluster, source).metadata.finalizers;

/** A workspace, with a namespace and a set of the same name. */
async function join(name: string, resources = [databaseKind], spec = {}) {
  const binding = kcp.state.bind(name);
  await stage.applySet(name, { resources: resources.map((it) => ({ ...it, namespaces: [name] })), ...spec });
  return binding;
}

function copied(cluster: string, source) {
  kcp.state.put(cluster, source);
  return copyIn(stage, cluster, source);
}

test('a namespace that is made for a workspace can be selected by its path', async () => {
  await join('named');
  const copy = await copied('named', orders('named'));
  const selector = 'kascade.dev/source-workspace-path=root.named-team,kascade.dev/source-namespace=named';
  const { stdout } = await stage.kubectl('service', ['get', 'namespaces', '-o', 'name', '-l', selector]);
  expect(stdout.trim()).toBe(`namespace/${copy.metadata.namespace}`);
});

test("another export's binding says nothing of a workspace", async () => {
  await join('many');
  const copy = await copied('many', orders('many'));
  const other = {
    apiVersion: 'apis.kcp.io/v1alpha2',
    kind: 'APIBinding',
    metadata: { name: 'tenancy' },
    spec: { reference: { export: { path: 'root', name: 'tenancy.kcp.io' } } },
    status: { phase: 'Bound', boundResources: [{ group: 'tenancy.kcp.io', resource: 'workspaces' }] },
  };
  for (const [size, change] of [
    [2, () => kcp.state.put('many', other)],
    [3, () => kcp.state.delete('many', other)],
  ]) {
    change();
    kcp.state.put('many', orders('many', { size }));
    await stage.service.until(copy, ({ spec }) => spec.size === size);
    expect((await stage.status('many')).conditions).toMatchObject([{ reason: 'Watching' }]);
  }
});

test('a workspace that moves to another endpoint is served there', async () => {
  const binding = await join('moving');
  const copy = await copied('moving', orders('moving'));
  shard.state.setEndpoints([shard.endpoint]);
  shard.state.bind('moving');
  shard.state.put('moving', { ...kcp.state.get('moving', orders('moving')), spec: { size: 2 } });
  kcp.state.setEndpoints([kcp.endpoint, shard.endpoint]);
  await stage.service.until(copy, ({ spec }) => spec.size === 2);

  kcp.state.put('moving', { ...orders('moving'), metadata: { ...orders('moving').metadata, finalizers: [] } });
  for (const left of [orders('moving'), binding]) kcp.state.delete('moving', left);
  await copied('many', database({ name: 'later', namespace: 'many' }));
  shard.state.put('moving', orders('moving', { size: 3 }));
  expect((await stage.service.until(copy, ({ spec }) => spec.size === 3)).metadata.uid).toBe(copy.metadata.uid);
});

test('workspaces narrow a set and a rule, by path, by pattern and by cluster name', async () => {
  const clusters = ['eu', 'us', 'asia'];
  for (const cluster of clusters) kcp.state.bind(cluster);
  const rules = [{ selector: { workspaces: ['us'] }, syncOptions: ['Delete=never'] }];
  await join('narrowed', [{ ...databaseKind, workspaces: ['root:eu-team', 'us', 'root:asia-team:*'] }], {
    garbageCollect: { rules },
  });
  kcp.state.put('asia', orders('narrowed'));
  const [eu, us] = await Promise.all(['eu', 'us'].map((cluster) => copied(cluster, orders('narrowed'))));
  expect(finalizersOf('asia', orders('narrowed'))).toBeUndefined();

  for (const cluster of clusters) kcp.state.delete(cluster, orders('narrowed'));
  await stage.service.gone(eu);
  await stage.service.until(us, ({ metadata }) => metadata.labels[markKeys.stateLabel] === 'retained');
});

test('a deleted set waits for a source that a claim hides, and says so', async () => {
  await join('hiding', [secretKind]);
  await copied('hiding', key('hiding'));
  kcp.state.bind('hiding', 'rejected');
  await readyReason(stage, 'hiding', 'ClaimMissing');
  await stage.service.delete(stage.set('hiding'));
  await expect
    .poll(async () => (await stage.status('hiding')).failures?.[0]?.message)
    .toContain('may still have the finalizer');

  kcp.state.bind('hiding');
  await stage.service.gone(stage.set('hiding'));
  expect(finalizersOf('hiding', key('hiding'))).toEqual([]);
});

test('a held related object that no primary waits for keeps no finalizer', async () => {
  await join('holding', [{ ...databaseKind, related }]);
  const held = key('holding', withOptions('Prune=confirm'));
  const [copy] = await Promise.all([
    copied('holding', held),
    copied('holding', orders('holding', { password: 'key' })),
  ]);
  kcp.state.put('holding', orders('holding'));
  await stage.held(copy);
  await expect.poll(() => finalizersOf('holding', held)).toEqual([]);
  await stage.approve(copy);
  await stage.service.gone(copy);
});

test('a claimed source is released before the last exported one, when the APIBinding is deleted', async () => {
  const binding = await join('leaving', [databaseKind, secretKind]);
  const [copy] = await Promise.all([copied('leaving', key('leaving')), copied('leaving', orders('leaving'))]);
  expect(finalizersOf('leaving', key('leaving'))).toEqual([finalizerOf(stage.agent)]);
  const deletionTimestamp = new Date(Date.now() - 7000).toISOString();
  kcp.state.put('leaving', {
    ...binding,
    metadata: { ...binding.metadata, deletionTimestamp, finalizers: ['apis.kcp.io/apibinding-finalizer'] },
  });
  kcp.state.delete('leaving', orders('leaving'));

  await waitFor('the exported source to go', () => !kcp.state.get('leaving', orders('leaving')));
  expect(finalizersOf('leaving', key('leaving'))).toEqual([]);
  expect(await stage.service.get(copy)).toBeDefined();
});
