import { join } from 'node:path';
import { type ControlPlane, installDefinitions, startControlPlane, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import {
  agentWrites,
  database,
  databaseKind,
  definition,
  deployment,
  deploymentKind,
  Stage,
  sideOf,
  testDefinitions,
  uniqueName,
} from '../src/index.ts';

const servers = inject('servers');
let plane: ControlPlane;
/** Its source leaves Deployments alone, as a hub should, but runs every other controller. */
let stage: Stage;

beforeAll(async () => {
  const dir = join(servers.dir, uniqueName('hub'));
  plane = await startControlPlane({ dir, name: 'source', without: ['deployment-controller'], audit: true });
  stage = await Stage.open({ ...servers, source: sideOf(plane, join(dir, 'agent.kubeconfig')) });
  await installDefinitions(stage.source.client, testDefinitions);
});
afterAll(async () => {
  await stage?.close();
  await plane?.stop();
});

async function serve(kind, namespace?: string) {
  namespace ??= await stage.namespace();
  await stage.applySet(namespace, { resources: [{ ...kind, namespaces: [namespace], syncStatus: true }] });
  return namespace;
}

/** A kind whose CRD differs on the source. */
async function install(kind: string, onSource: object) {
  const loose = definition(kind, 'Namespaced', 'status.example.com');
  const versions = [{ ...loose.spec.versions[0], ...onSource }];
  await installDefinitions(stage.service.client, [loose]);
  await installDefinitions(stage.source.client, [{ ...loose, spec: { ...loose.spec, versions } }]);
  return { apiVersion: 'status.example.com/v1', kind };
}

/** As the copy's operator. `note` shows when that very status has arrived. */
async function report(source, note: string, { lag = 0 } = {}) {
  const observedGeneration = (await stage.service.until(source)).metadata.generation - lag;
  const conditions = [{ type: 'Ready', status: 'True', observedGeneration }];
  await stage.service.patch(source, { status: { note, observedGeneration, conditions } }, 'status');
  return stage.source.until(source, ({ status }) => status?.note === note);
}

async function isReady({ kind, metadata: { name, namespace } }) {
  const args = ['wait', '-n', namespace, `${kind}/${name}`, '--for=condition=Ready', '--timeout=0'];
  const { code, stderr } = await stage.kubectl('source', args);
  if (code !== 0) expect(stderr).toContain('condition not met');
  return code === 0;
}

test.concurrent('kubectl wait ends once the status describes the present spec, and not before', async () => {
  const namespace = await stage.namespace();
  const anything = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const kind = await install('Zoned', { schema: anything });
  const sized = (size, zone = 'a') => ({ ...database({ name: 'orders', namespace }, { size, zone }), ...kind });
  for (const size of [1, 2, 3]) await stage.source.apply(sized(size));
  await serve(kind, namespace);
  expect((await report(sized(3), 'first')).status.observedGeneration).toBe(3);
  expect(await isReady(sized(3))).toBe(true);

  // The copy's generation overtakes the source's.
  for (const extra of [1, 2, 3, 4]) await stage.service.patch(sized(3), { spec: { extra } });
  await stage.source.apply(sized(4));
  await stage.service.until(sized(4), ({ spec }) => spec.size === 4);
  expect((await report(sized(4), 'behind', { lag: 1 })).status.observedGeneration).toBeLessThan(4);
  expect(await isReady(sized(4))).toBe(false);
  await report(sized(4), 'second');
  expect(await isReady(sized(4))).toBe(true);

  // The copy refuses another zone, and its operator goes on reporting on the old spec.
  await stage.source.apply(sized(4, 'b'));
  await stage.source.event(sized(4), 'UpdateRefused');
  expect((await report(sized(4), 'refused')).status.observedGeneration).toBe(4);
  expect(await isReady(sized(4))).toBe(false);
});

test.concurrent("a new source gets no status from an old copy that refuses the source's spec", async () => {
  const namespace = await serve(databaseKind);
  const inZone = (zone) => database({ name: 'orders', namespace }, { zone });
  await stage.source.apply(inZone('a'));
  await report(inZone('a'), 'old');
  const resources = [{ ...databaseKind, namespaces: [namespace], syncStatus: true }];
  await stage.applySet(namespace, { resources, suspend: true });
  await stage.source.patch(inZone('a'), { metadata: { finalizers: null } });
  await stage.source.delete(inZone('a'));
  await stage.source.apply(inZone('b'));
  await serve(databaseKind, namespace);
  await stage.source.event(inZone('b'), 'UpdateRefused');
  expect((await stage.source.get(inZone('b'))).status).toBeUndefined();
});

test.concurrent("rollout status on the source follows the copy's rollout", async () => {
  const namespace = await stage.namespace();
  const web = (image, replicas) => {
    const { spec, ...rest } = deployment({ name: 'web', namespace }, image);
    return { ...rest, spec: { ...spec, replicas } };
  };
  const rollout = async (...flags) =>
    (await stage.kubectl('source', ['rollout', 'status', '-n', namespace, 'deployment/web', ...flags])).stdout;
  for (const image of ['one', 'two']) await stage.source.apply(web(image, 0));
  await serve(deploymentKind, namespace);
  expect(await rollout('--timeout=60s')).toContain('successfully rolled out');

  // Without nodes, its Pod never becomes available.
  await stage.source.apply(web('three', 1));
  await stage.source.until(web('three', 1), ({ status }) => status.observedGeneration === 3);
  expect(await rollout('--watch=false')).toMatch(/Waiting for deployment "web" rollout to finish/);
});

test.concurrent("a source's own Deployment controller comes to agree with what is sent back", async (context) => {
  const full = await Stage.open(servers);
  context.onTestFinished(() => full.close());
  const namespace = await full.namespace();
  const web = (image) => {
    const { spec, ...rest } = deployment({ name: 'web', namespace }, image);
    return { ...rest, spec: { ...spec, replicas: 0 } };
  };
  for (const image of ['one', 'two']) await full.source.apply(web(image));
  await full.applySet('all', { resources: [{ ...deploymentKind, namespaces: [namespace], syncStatus: true }] });
  await waitFor('the same status on both sides', async () => {
    const [source, copy] = await Promise.all([full.source.get(web('two')), full.service.get(web('two'))]);
    expect(copy.status.conditions).toHaveLength(2);
    expect(source.status).toEqual({ ...copy.status, observedGeneration: source.metadata.generation });
    return true;
  });
  expect(agentWrites(servers.source, namespace).length).toBeLessThan(15);
});

test.concurrent('a source without the status subresource comes to rest at its own generation', async () => {
  const kind = await install('Flat', { subresources: undefined });
  const source = { ...kind, metadata: { name: 'one', namespace: await serve(kind) }, spec: { size: 1 } };
  await stage.source.apply(source);
  await report(source, 'ready');
  const { metadata } = await stage.source.until(
    source,
    (it) => it.status.observedGeneration === it.metadata.generation,
  );
  expect(await isReady(source)).toBe(true);
  expect((await stage.source.get(source)).metadata.generation).toBe(metadata.generation);
});

test.concurrent('what the source refuses of a status is left out and reported, and the rest arrives', async () => {
  const oneOf = (...values) => ({ type: 'string', enum: values });
  const condition = { type: 'object', required: ['type'], properties: { type: oneOf('Ready') } };
  const properties = { phase: oneOf('Up'), host: { type: 'string' }, conditions: { type: 'array', items: condition } };
  const openAPIV3Schema = { type: 'object', properties: { status: { type: 'object', properties } } };
  const kind = await install('Picky', { schema: { openAPIV3Schema } });
  const namespace = await serve(kind);
  const source = { ...kind, metadata: { name: 'one', namespace } };
  await stage.source.apply(source);
  await stage.service.until(source);

  const conditions = ['New', 'Ready', 'Newer'].map((type) => ({ type }));
  await stage.service.patch(source, { status: { phase: 'Resizing', host: 'db', conditions } }, 'status');
  const { status } = await stage.source.until(source, (it) => it.status);
  expect(status).toEqual({ host: 'db', conditions: [{ type: 'Ready' }] });
  expect(await stage.source.event(source, 'StatusRefused')).toContain('conditions, phase');
  await stage.service.until(stage.set(namespace), (it) => it.status.failing === 1);

  await stage.service.patch(source, { status: { phase: 'Up', conditions: null } }, 'status');
  await stage.source.until(source, (it) => it.status.phase === 'Up');
  await stage.service.until(stage.set(namespace), (it) => it.status.failing === 0);
});

test.concurrent('a fight with a controller on the source is paced and reported, and holds up no change', async () => {
  const kind = { apiVersion: 'apps/v1', kind: 'ReplicaSet' };
  const namespace = await serve(kind);
  const source = { ...deployment({ name: 'web', namespace }), ...kind };
  await stage.source.apply(source);
  // Only the copy's Pod is ready, so the two controllers disagree for good.
  const pods = { apiVersion: 'v1', kind: 'Pod', namespace };
  const { metadata } = await waitFor('a Pod', async () => (await stage.service.client.list(pods))[0]);
  const ready = { status: { conditions: [{ type: 'Ready', status: 'True' }] } };
  await stage.service.patch({ ...pods, name: metadata.name }, ready, 'status');

  const failure = await waitFor('a failure', async () => (await stage.status(namespace)).failures?.[0], {
    timeoutMs: 90_000,
  });
  expect(failure.message).toMatch(/kube-controller-manager on the source keeps overwriting.*syncStatus/);
  const written = agentWrites(stage.servers.source, namespace).filter((it) => it.responseStatus.code === 200);
  expect(written.length).toBeLessThan(25);

  await stage.source.delete(source);
  await stage.source.gone(source);
});
