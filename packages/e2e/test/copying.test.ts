import { finalizerOf, linkKeys, markKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import {
  agentWrites,
  configMap,
  configMapKind,
  database,
  databaseKind,
  deployment,
  deploymentKind,
  job,
  jobKind,
  regionKind,
  Stage,
  secret,
  secretKind,
  uniqueName,
} from '../src/index.ts';

const servers = inject('servers');
const serviceKind = { apiVersion: 'v1', kind: 'Service' };
const claimKind = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };
const policyKind = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' };
let stage: Stage;
let namespace: string;
let reserved: string;

beforeAll(async () => {
  stage = await Stage.open(servers);
  namespace = await stage.namespace();
  reserved = await stage.namespace('kube');
  await stage.source.makeNamespace(stage.agentNamespace);
  const kinds = [jobKind, deploymentKind, secretKind, serviceKind, claimKind, policyKind];
  await stage.applySet('all', {
    resources: [
      ...kinds.map((kind) => ({ ...kind, namespaces: [namespace] })),
      { ...configMapKind, namespaces: [namespace, reserved, stage.agentNamespace] },
      {
        ...databaseKind,
        namespaces: [namespace],
        selector: { matchExpressions: [{ key: 'skip', operator: 'DoesNotExist' }] },
        syncStatus: true,
      },
      { ...regionKind, selector: { matchLabels: { agent: stage.agent } } },
    ],
  });
});
afterAll(() => stage.close());

async function copyOf(source) {
  await stage.source.apply(source);
  return stage.service.until(source);
}

describe.concurrent('a copy', () => {
  test('is linked, in a namespace that is made for it, and its source has the finalizer', async () => {
    const source = configMap({ name: 'orders', namespace, finalizers: ['example.com/other'] });
    const { metadata } = await copyOf(source);
    expect(metadata.labels).toMatchObject({
      [linkKeys.agentLabel]: stage.agent,
      [linkKeys.nameHashLabel]: '9658403816409e66eba2175f8eff8b53a9681573',
      [markKeys.setLabel]: 'all',
    });
    expect(metadata.annotations).toMatchObject({ [linkKeys.namespace]: namespace, [linkKeys.name]: 'orders' });
    expect(metadata.finalizers).toBeUndefined();
    expect((await stage.source.get(source))?.metadata.finalizers).toEqual([
      'example.com/other',
      finalizerOf(stage.agent),
    ]);

    await stage.source.delete(source);
    await stage.source.until(source, (it) => it.metadata.finalizers?.join() === 'example.com/other');
    expect(await stage.service.get(source)).toBeUndefined();
  });

  test('has unknown fields and 64-bit integers exactly, and loses what its source loses', async () => {
    const metadata = { name: 'exact', namespace };
    const spec = {
      big: 9_223_372_036_854_775_807n,
      text: '9223372036854775807',
      nested: { list: [{ a: 1.5 }, {}] },
      extra: true,
    };
    expect((await copyOf(database({ ...metadata, labels: { tier: 'gold' } }, spec))).spec).toEqual(spec);

    await stage.source.apply(database(metadata, { big: 9_223_372_036_854_775_806n }));
    const copy = await stage.service.until(database(metadata), (it) => !it.spec.extra);
    expect(copy.spec).toEqual({ big: 9_223_372_036_854_775_806n });
    expect(copy.metadata.labels).not.toHaveProperty('tier');
  });

  test.each([
    ['line-breaks', 'a\u0085b \u2028 c \u2029 d'],
    ['controls', 'a\u007f\u0080\u009f\ufffe\uffff\ufeffb'],
  ])('has text with %s that YAML would fold or refuse', async (name, text) => {
    const source = configMap({ name, namespace }, { text });
    await stage.source.client.create(source);
    expect((await stage.service.until(source)).data).toEqual({ text });
  });

  test("keeps a NetworkPolicy's from", async () => {
    const ingress = [{ from: [{ podSelector: { matchLabels: { app: 'web' } } }] }];
    const copy = await copyOf({
      ...policyKind,
      metadata: { name: 'fence', namespace },
      spec: { podSelector: {}, ingress },
    });
    expect(copy.spec.ingress).toEqual(ingress);
  });

  test("leaves out owners, a Job's TTL and what the source's server generated", async () => {
    const owner = await stage.source.apply(database({ name: 'owner', namespace, labels: { skip: 'true' } }));
    const batch = job({
      name: 'batch',
      namespace,
      ownerReferences: [{ ...databaseKind, name: 'owner', uid: owner.metadata.uid }],
    });
    const jobCopy = await copyOf({ ...batch, spec: { ...batch.spec, ttlSecondsAfterFinished: 60 } });
    expect(jobCopy.metadata.ownerReferences).toBeUndefined();
    expect(jobCopy.spec.ttlSecondsAfterFinished).toBeUndefined();
    expect(Object.values(jobCopy.spec.selector.matchLabels)).toEqual([jobCopy.metadata.uid]);

    const resources = { requests: { storage: '1Gi' } };
    const claim = await copyOf({
      ...claimKind,
      metadata: { name: 'data', namespace, annotations: { 'pv.kubernetes.io/bound-by-controller': 'yes' } },
      spec: { accessModes: ['ReadWriteOnce'], resources, volumeName: 'pv-1' },
    });
    expect(claim.spec.volumeName).toBeUndefined();
    expect(await stage.service.get(database({ name: 'owner', namespace }))).toBeUndefined();
  });

  test("of a Service gets its own server's addresses and ports, and keeps those that are pinned", async () => {
    const service = (name, spec) => ({ ...serviceKind, metadata: { name, namespace }, spec });
    const mixed = await copyOf(
      service('mixed', {
        type: 'NodePort',
        ports: [
          { name: 'a', port: 80 },
          { name: 'b', port: 81, nodePort: 30_011 },
        ],
      }),
    );
    const written = JSON.stringify(
      mixed.metadata.managedFields?.find(({ manager }) => manager === 'kascade')?.fieldsV1,
    );
    expect(written).not.toContain('clusterIP');
    expect(written.match(/f:nodePort/g)).toHaveLength(1);
    expect(mixed.spec.ports[1].nodePort).toBe(30_011);
    expect((await copyOf(service('headless', { clusterIP: 'None', ports: [{ port: 80 }] }))).spec.clusterIP).toBe(
      'None',
    );
  });

  test('carries no link, approval or state that its source forged', async () => {
    const labels = {
      [markKeys.setLabel]: 'forged',
      [markKeys.stateLabel]: 'retained',
      [linkKeys.workspaceLabel]: 'forged',
      plain: 'yes',
    };
    const annotations = { [markKeys.approved]: 'forged', [linkKeys.name]: 'forged', 'kcp.io/cluster': 'forged' };
    const { metadata } = await copyOf(configMap({ name: 'forger', namespace, labels, annotations }));
    const { [markKeys.policy]: _remembered, ...others } = metadata.annotations ?? {};
    expect(JSON.stringify([metadata.labels, others])).not.toMatch(/forged|retained/);
    expect(metadata.labels?.plain).toBe('yes');
  });

  test("never goes into a kube-* namespace or the agent's own", async () => {
    for (const source of [reserved, stage.agentNamespace].map((it) =>
      configMap({ name: 'kascade-defaults', namespace: it }),
    )) {
      await stage.source.apply(source);
      expect(await stage.source.event(source, 'ReservedNamespace')).toContain('reserved');
      expect(await stage.service.get(source)).toBeUndefined();
      expect((await stage.source.get(source))?.metadata.finalizers).toBeUndefined();
    }
  });

  test("has its drift repaired, and keeps others' additions", async () => {
    const source = configMap({ name: 'drifting', namespace }, { changed: 'one', removed: 'one' });
    await copyOf(source);
    await stage.service.patch(source, {
      metadata: { finalizers: ['example.com/operator'] },
      data: { changed: 'two', added: 'two' },
    });
    await stage.service.until(source, (it) => it.data.changed === 'one');
    await stage.service.patch(source, { data: { removed: null } });
    const copy = await stage.service.until(source, (it) => it.data.removed);
    expect(copy.data).toEqual({ changed: 'one', removed: 'one', added: 'two' });
    expect(copy.metadata.finalizers).toEqual(['example.com/operator']);
  });

  test('that is deleted from outside is made again, with a Warning', async () => {
    const source = secret({ name: 'lost', namespace });
    const first = await copyOf(source);
    await stage.service.delete(source);
    await stage.service.until(source, (it) => it.metadata.uid !== first.metadata.uid);
    expect(await stage.source.event(source, 'CopyLost')).toContain('deleted from outside');
  });

  test("sends its status back, removals included, and takes none of the source's", async () => {
    const source = database({ name: 'reporting', namespace });
    await copyOf(source);
    await stage.service.patch(source, { status: { phase: 'Starting', detail: 'soon' } }, 'status');
    await stage.source.until(source, (it) => it.status?.detail === 'soon');
    await stage.service.patch(source, { status: { phase: 'Ready', detail: null } }, 'status');
    expect((await stage.source.until(source, (it) => it.status?.phase === 'Ready')).status).toEqual({ phase: 'Ready' });
  });

  test('can be cluster-scoped', async () => {
    const source = {
      ...regionKind,
      metadata: { name: uniqueName('region'), labels: { agent: stage.agent } },
      spec: { zone: 'a' },
    };
    expect((await copyOf(source)).spec).toEqual({ zone: 'a' });
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await stage.service.get(source)).toBeUndefined();
  });

  test('that someone cloned, link and all, is not deleted with the source', async () => {
    const source = configMap({ name: 'cloned', namespace });
    const { labels, annotations } = (await copyOf(source)).metadata;
    const clone = configMap({ name: 'cloned-backup', namespace, labels, annotations });
    await stage.service.apply(clone);
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await stage.service.get(source)).toBeUndefined();
    expect(await stage.service.get(clone)).toBeDefined();
  });

  test('is not left behind by a source that is deleted at once', async () => {
    const sources = Array.from({ length: 30 }, (_, index) =>
      configMap({ name: `brief-${index}`, namespace, labels: { brief: 'yes' } }),
    );
    for (const source of sources) {
      await stage.source.apply(source);
      await stage.source.delete(source);
    }
    for (const source of sources) await stage.source.gone(source);
    const copies = () => stage.service.client.list({ ...configMapKind, namespace }, { labelSelector: 'brief' });
    await waitFor('the copies to go', async () => (await copies()).length === 0);
  });
});

test('with everything in sync, neither idling nor a graceful restart writes to a source or a copy', async () => {
  await copyOf(deployment({ name: 'web', namespace }));
  await expect.poll(() => stage.metric('watcher', 'kascade_objects', 'standing="conflict"')).toBe(2);
  await expect.poll(() => stage.metric('watcher', 'kascade_watcher_backlog')).toBe(0);
  const writes = () => [servers.source, servers.service].flatMap((side) => agentWrites(side, namespace));
  const before = writes().length;

  const names = [...stage.replicas.keys()];
  expect(await Promise.all(names.map((name) => stage.stop(name)))).toEqual([0, 0, 0]);
  await Promise.all(names.map((name) => stage.start(name)));
  // It is queued behind all that the restart found to do.
  await copyOf(configMap({ name: 'sentinel', namespace }));
  await expect.poll(() => stage.metric('watcher', 'kascade_watcher_backlog')).toBe(0);
  expect(writes().filter(({ objectRef }) => objectRef?.name !== 'sentinel')).toHaveLength(before);
});
