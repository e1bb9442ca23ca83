import { readFileSync } from 'node:fs';
import { finalizerOf, markKeys, publisherKeys } from '@kascade/api';
import { endpointSliceKind } from '@kascade/kube';
import { installDefinitions, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { ALERTS_FILE } from '../src/alerts.ts';
import { agentWrites, definition, Stage, secret } from '../src/index.ts';
import { readyReason } from '../src/kcp-stage.ts';
import { publishedResource, startPublisher } from '../src/publishing.ts';

// There is no kcp here. Its three kinds are plain CRDs on the source, which checks nothing about them, and the test
// installs the published kind there itself. publisher-on-kcp.test.ts covers what kcp makes of the publisher's writes.

const servers = inject('servers');
const apiExport = { apiVersion: 'apis.kcp.io/v1alpha2', kind: 'APIExport', metadata: { name: 'depots' }, spec: {} };
const slice = { ...endpointSliceKind, metadata: { name: 'depots' }, spec: { export: { name: 'depots' } } };
const schemaKind = { apiVersion: 'apis.kcp.io/v1alpha1', kind: 'APIResourceSchema' };
const OPERATOR = 'operator.example.com';
const OFFER = 'offer.example.com';

const spec = {
  resource: { apiGroup: OPERATOR, kind: 'Depot' },
  projection: { group: OFFER },
  naming: { namespace: '{{ .Object.metadata.namespace }}', name: '{{ .Object.metadata.name }}' },
  related: [{ identifier: 'login', origin: 'kcp', kind: 'Secret', object: { reference: { path: 'spec.login' } } }],
};

let stage: Stage;
let namespace: string;

const depots = (changes = {}) => publishedResource(stage, 'depots', { ...spec, ...changes });
const depot = (name: string, group = OFFER) => ({
  apiVersion: `${group}/v1`,
  kind: 'Depot',
  metadata: { name, namespace },
  spec: { login: 'login' },
});
const copyOf = (name: string) => depot(name, OPERATOR);
const login = () => secret({ name: 'login', namespace });
const isProtected = ({ metadata }) => metadata.finalizers?.includes(finalizerOf(stage.agent)) === true;
const schemaOf = async (published) =>
  (await stage.service.until(published, (it) => it.status)).status.resourceSchemaName;
const exported = async () => (await stage.source.get(apiExport)).spec.resources?.map(({ schema }) => schema);
const deleted = () =>
  agentWrites(servers.service, namespace).flatMap(({ verb, objectRef }) => (verb === 'delete' ? objectRef.name : []));

function kcpDefinition({ apiVersion, kind }) {
  const [group, name] = apiVersion.split('/');
  const crd = definition(kind, 'Cluster', group);
  crd.spec.versions[0].name = name;
  return crd;
}

/** A new source gets a copy, and its deletion takes the copy away. */
async function roundTrip(name: string) {
  await stage.source.apply(depot(name));
  await stage.service.until(copyOf(name));
  await stage.source.delete(depot(name));
  await stage.source.gone(depot(name));
  expect(await stage.service.get(copyOf(name))).toBeUndefined();
}

beforeAll(async () => {
  stage = await Stage.open(servers);
  namespace = await stage.namespace();
  await installDefinitions(stage.service.client, [definition('Depot', 'Namespaced', OPERATOR)]);
  const onSource = [...[apiExport, slice, schemaKind].map(kcpDefinition), definition('Depot', 'Namespaced', OFFER)];
  await installDefinitions(stage.source.client, onSource);
  for (const manifest of [apiExport, slice]) await stage.source.apply(manifest);
  await startPublisher(stage, { client: stage.source.client, kubeconfig: servers.source.kubeconfig }, 'depots');
});
afterAll(() => stage?.close());

test('publishes a schema and its claims, and keeps a set, beside a PublishedResource whose kind is missing', async () => {
  const early = publishedResource(stage, 'early', { resource: { apiGroup: OPERATOR, kind: 'Absent' } });
  await stage.service.apply(early);
  await stage.service.apply(depots());
  await stage.source.apply(login());
  await stage.source.apply(depot('orders'));
  await stage.service.until(copyOf('orders'));
  await stage.service.until(login());

  const name = await schemaOf(depots());
  expect((await stage.source.get({ ...schemaKind, name })).spec).toMatchObject({ group: OFFER, scope: 'Namespaced' });
  expect((await stage.source.get(apiExport)).spec).toEqual({
    resources: [{ group: OFFER, name: 'depots', schema: name, storage: { crd: {} } }],
    permissionClaims: ['events', 'namespaces', 'secrets'].map((resource) => ({ resource, verbs: ['*'] })),
  });
  expect(await stage.service.event(early, 'ReconcilingError')).toContain('no kind Absent');
  await readyReason(stage, 'early', 'PublishFailed', 'no kind Absent');
  await expect.poll(() => stage.metric('publisher', 'kascade_publisher_failing', '"early"')).toBe(1);
  const scrape = async () => (await fetch(`${stage.replicas.get('publisher').healthUrl}/metrics`)).text();
  await expect.poll(scrape).toContain('\nsync_agent_published_resource 2\n');
  const metrics = await scrape();
  for (const metric of readFileSync(ALERTS_FILE, 'utf8').match(/kascade_publisher_\w+/g))
    expect(metrics).toMatch(new RegExp(`^${metric}{.*agent="${stage.agent}"`, 'm'));
});

test('goes on under the last good rules while the PublishedResource is broken', async () => {
  const before = [await exported(), (await stage.service.get(stage.set('depots'))).spec];
  // Nothing is served at this endpoint, so the publisher cannot tell that tenants have no objects.
  await stage.source.patch(slice, { status: { endpoints: [{ url: servers.source.url }] } }, 'status');
  for (const [mistake, error] of [
    [{ resource: { apiGroup: OPERATOR, kind: 'Stroe' } }, 'no kind Stroe'],
    [{ mutation: { spec: [{}] } }, 'spec.mutation.spec[0]: give one of'],
    [{ projection: { group: OFFER, plural: 'shops' } }, `has the kind Depot as depots.${OFFER} already`],
    [{ projection: { group: OFFER, scope: 'Cluster' } }, 'the new schema is held back'],
  ]) {
    await stage.service.apply(depots(mistake));
    await readyReason(stage, 'depots', 'PublishFailed', error);
    expect([await exported(), (await stage.service.get(stage.set('depots'))).spec]).toEqual(before);
  }
  await roundTrip('while-broken');
  await stage.service.apply(depots());
  await readyReason(stage, 'depots', 'Watching');
});

test('takes a list that fails for no deletion', async () => {
  const name = `kascade:${stage.agentNamespace}:publisher`;
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name };
  const { rules } = await stage.service.get(role);
  await stage.service.patch(role, { rules: [] });
  await waitFor('a pass to fail', async () => {
    await stage.service.annotate(stage.set('depots'), { wake: String(Date.now()) });
    return stage.metric('publisher', 'kascade_publisher_stalled');
  });
  await roundTrip('while-unlisted');
  await stage.service.patch(role, { rules });
  await expect.poll(() => stage.metric('publisher', 'kascade_publisher_stalled')).toBe(0);
});

test("deletes no copy, strands no finalizer and keeps the operator's policy, whatever becomes of it", async () => {
  const set = stage.set('depots');
  const [entry] = (await stage.service.get(set)).spec.resources;
  const resources = [{ ...entry, drift: 'repair', exclude: [{ resourceNames: ['scratch'] }] }];
  const policy = { resources, garbageCollect: { onSetDelete: 'delete' }, deletionBudget: { max: 9, per: '1h' } };
  const { spec: hardened } = await stage.service.patch(set, { spec: policy });
  const pairs = [
    [depot('orders'), copyOf('orders')],
    [login(), login()],
  ];
  const uids = () => Promise.all(pairs.map(async ([, copy]) => (await stage.service.get(copy))?.metadata.uid));
  const before = await uids();

  const restore = async () => {
    await stage.service.apply(depots());
    await expect.poll(async () => (await stage.service.get(set)).spec).toEqual(hardened);
    for (const [source, copy] of pairs) {
      await stage.source.until(source, isProtected);
      await stage.service.until(copy, ({ metadata }) => !metadata.labels[markKeys.stateLabel]);
    }
    expect(await uids()).toEqual(before);
  };
  for (const stop of [
    () => stage.service.apply(depots({ synchronization: { enabled: false } })),
    () => stage.service.patch(depots(), { metadata: { labels: { agent: 'another' } } }),
    () => stage.service.delete(depots()),
    () => stage.service.apply(depots({ projection: { group: 'mistyped.example.com' } })),
  ]) {
    await stop();
    for (const [source] of pairs) await stage.source.until(source, (it) => !isProtected(it));
    expect(await uids()).toEqual(before);
    await restore();
  }
  await stage.service.apply(depots({ filter: { resource: { matchLabels: { mistyped: 'yes' } } } }));
  await waitFor('a stray', async () => (await stage.status('depots')).stray > 0);
  await restore();

  expect(await stage.service.event(set, 'SyncStopped')).toContain('Every copy is retained');
  expect((await stage.service.get(set)).metadata.annotations).not.toHaveProperty([publisherKeys.parkedPolicy]);
  expect(await exported()).toContain(await schemaOf(depots()));
  expect(deleted()).toEqual(['while-broken', 'while-unlisted']);
});

test('releases the sources of a kind whose CRD has gone from the service cluster', async () => {
  await stage.service.delete(definition('Depot', 'Namespaced', OPERATOR));
  await readyReason(stage, 'depots', 'PublishFailed', 'no kind Depot');
  await stage.source.delete(depot('orders'));
  await stage.source.gone(depot('orders'));
  await stage.source.until(login(), (it) => !isProtected(it));
});

test('gives a schema the name that api-syncagent gives it', async () => {
  const crd = definition('Port', 'Namespaced', 'names.example.com');
  const [v1] = crd.spec.versions;
  Object.assign(v1.schema.openAPIV3Schema.properties.spec.properties, {
    443: { type: 'integer', format: 'int64', maximum: 2 ** 63, description: '<tls> & "é"\u2028' },
    80: { type: 'number', minimum: 1e-7, default: 0.5 },
    mode: { type: 'string', enum: ['b', 'a<'], nullable: true },
  });
  const additionalPrinterColumns = [{ name: 'MODE', type: 'string', jsonPath: '.spec.mode' }];
  crd.spec.versions.push({ ...v1, name: 'v2', storage: false, deprecated: true, additionalPrinterColumns });
  await installDefinitions(stage.service.client, [crd]);
  const ports = publishedResource(stage, 'ports', {
    resource: { apiGroup: 'names.example.com', kind: 'Port' },
    projection: { kind: 'Gate', versions: { v2: 'v1beta1' }, shortNames: ['gt'] },
    synchronization: { enabled: false },
  });
  await stage.service.apply(ports);
  // From api-syncagent v0.5.1, for these two manifests.
  expect(await schemaOf(ports)).toBe('vf57e262b.gates.names.example.com');
});
