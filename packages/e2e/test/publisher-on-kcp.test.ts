import { publisherKeys } from '@kascade/api';
import { findKcp, installDefinitions, startKcp, waitFor } from '@kascade/sandbox';
import { expect, inject, onTestFinished, test } from 'vitest';
import { Cluster, definition, Stage, secret } from '../src/index.ts';
import { readyReason } from '../src/kcp-stage.ts';
import { acceptingTenant, emptyExport } from '../src/published-export.ts';
import { publishedResource, startPublisher } from '../src/publishing.ts';

const binary = findKcp();
const servers = inject('servers');
const namespace = 'default';
const OPERATOR = 'postgres.example.com';

const spec = {
  resource: { apiGroup: OPERATOR, kind: 'Instance' },
  projection: { group: 'acme.example.com', kind: 'Postgres', plural: 'postgreses' },
  naming: { name: 'db-{{ .Object.metadata.name }}' },
  mutation: {
    spec: [{ cel: { path: 'spec.storageClass', expression: '"fast"' } }],
    status: [{ delete: { path: 'status.node' } }],
  },
  related: [
    {
      identifier: 'login',
      origin: 'service',
      kind: 'Secret',
      object: { template: { template: '{{ .Object.metadata.name }}-app' } },
    },
  ],
};
const postgres = (name: string) => ({
  apiVersion: 'acme.example.com/v1',
  kind: 'Postgres',
  metadata: { name, namespace },
  spec: { size: 1, storageClass: 'golden' },
});

test.skipIf(!binary)('offers a service from an empty APIExport on real kcp', { timeout: 400_000 }, async () => {
  const kcp = await startKcp({ dir: servers.dir, name: 'publisher-kcp', binary });
  onTestFinished(() => kcp.stop());
  const provider = await emptyExport(kcp, servers.dir);
  const apiExport = { apiVersion: 'apis.kcp.io/v1alpha2', kind: 'APIExport', name: provider.slice };
  const workspace = new Cluster(provider.client);
  const tenant = await acceptingTenant(kcp, provider);
  const { client, cluster } = tenant;

  const env = { KASCADE_SOURCE_KUBECONFIG: provider.agentKubeconfig, KASCADE_ENDPOINT_SLICE: provider.slice };
  const stage = await Stage.open(servers, { env });
  onTestFinished(() => stage.close());
  await installDefinitions(stage.service.client, [definition('Instance', 'Namespaced', OPERATOR)]);
  await startPublisher(stage, { client: provider.client, kubeconfig: kcp.kubeconfig }, provider.slice);
  const publish = (changes = {}) => stage.service.apply(publishedResource(stage, 'postgres', { ...spec, ...changes }));
  const published = await publish();
  const builtIn = {
    resource: { apiGroup: 'batch', kind: 'Job' },
    projection: { group: 'workloads.example.com' },
    synchronization: { enabled: false },
  };
  await stage.service.apply(publishedResource(stage, 'jobs', builtIn));

  const offered = (await workspace.until(apiExport, (it) => it.spec?.resources?.length === 2)).spec;
  const { permissionClaims: asOldClientsSeeThem } = (
    await workspace.get({ ...apiExport, apiVersion: 'apis.kcp.io/v1alpha1' })
  ).spec;
  expect(asOldClientsSeeThem).toMatchObject(
    ['events', 'namespaces', 'secrets'].map((resource) => ({ resource, all: true })),
  );
  await waitFor('the built-in kind', () => client.list({ apiVersion: 'workloads.example.com/v1', kind: 'Job' }));

  // The tenant gets a copy with the provider's storage class, and its status and its Secret come back.
  const instance = (name: string) => ({ apiVersion: `${OPERATOR}/v1`, kind: 'Instance', namespace: cluster, name });
  await waitFor('the published kind', () => tenant.apply(postgres('orders')));
  const copy = await stage.service.until(instance('db-orders'), undefined, 90_000);
  expect(copy.spec).toEqual({ size: 1, storageClass: 'fast' });
  await stage.service.apply(secret({ name: 'db-orders-app', namespace: cluster }));
  await stage.service.patch(copy, { status: { phase: 'Up', node: 'n7' } }, 'status');
  expect((await tenant.until(postgres('orders'), (it) => it.status)).status).toEqual({ phase: 'Up' });
  expect((await tenant.until(secret({ name: 'orders-app', namespace }))).data).toEqual({ key: btoa('one') });

  // A schema that would hide the tenant's object waits.
  await publish({ projection: { ...spec.projection, scope: 'Cluster' } });
  await readyReason(stage, 'postgres', 'PublishFailed', 'tenants have objects of this kind, and the scope becomes');
  expect((await workspace.get(apiExport)).spec).toEqual(offered);

  // Without the PublishedResource the kind stays, and a deleted source leaves its copy.
  await tenant.apply(postgres('left'));
  await stage.service.until(instance('db-left'));
  await stage.service.delete(published);
  await tenant.until(postgres('left'), ({ metadata }) => !metadata.finalizers);
  await tenant.delete(postgres('left'));
  await tenant.gone(postgres('left'));

  await publish();
  await tenant.until(postgres('orders'), ({ metadata }) => metadata.finalizers);
  expect((await stage.service.get(copy)).metadata.uid).toBe(copy.metadata.uid);
  await tenant.delete(postgres('orders'));
  await tenant.gone(postgres('orders'));
  expect(await stage.service.get(copy)).toBeUndefined();
  expect(await stage.service.get(instance('db-left'))).toBeDefined();

  // An operator accepts a schema that drops a field.
  await tenant.apply(postgres('last'));
  const closed = definition('Instance', 'Namespaced', OPERATOR);
  closed.spec.versions[0].schema.openAPIV3Schema.properties.spec = {
    type: 'object',
    properties: { size: { type: 'integer' }, storageClass: { type: 'string' } },
  };
  await installDefinitions(stage.service.client, [closed]);
  const message = await readyReason(stage, 'postgres', 'PublishFailed', 'v1.spec.zone is dropped');
  const [, schema] = /accept-schema=([\w.]+)/.exec(message);
  await stage.service.annotate(published, { [publisherKeys.acceptSchema]: schema });
  await workspace.until(apiExport, (it) => it.spec.resources.some((entry) => entry.schema === schema));
  await readyReason(stage, 'postgres', 'Watching');
});
