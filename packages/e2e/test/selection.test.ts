import { markKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import {
  agentWrites,
  configMap,
  configMapKind,
  database,
  databaseKind,
  deployment,
  deploymentKind,
  podKind,
  Stage,
  secret,
  secretKind,
} from '../src/index.ts';

let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
});
afterAll(() => stage?.close());

const accountKind = { apiVersion: 'v1', kind: 'ServiceAccount' };
const serve = (namespace, kinds, spec = {}) =>
  stage.applySet(namespace, { resources: kinds.map((kind) => ({ ...kind, namespaces: [namespace] })), ...spec });
const counts = (namespace, expected) =>
  waitFor('the counts', async () => {
    expect(await stage.status(namespace)).toMatchObject(expected);
    return true;
  });
const explain = async (name, namespace) => (await stage.kascade(['explain', name, '-n', namespace])).stdout;
const controlledBy = ({ apiVersion, kind, metadata: { name, uid } }) => [
  { apiVersion, kind, name, uid, controller: true },
];

test.concurrent("a namespace's root CA and its default account stay where they are, until the account is edited", async () => {
  const namespace = await stage.namespace();
  const account = { ...accountKind, namespace, name: 'default' };
  await Promise.all(
    [account, { ...configMapKind, namespace, name: 'kube-root-ca.crt' }].map((it) => stage.source.until(it)),
  );
  await serve(namespace, [configMapKind, accountKind], { syncOptions: ['Adopt=always'] });
  await stage.source.apply(configMap({ name: 'mine', namespace }));
  await counts(namespace, { synced: 1, failing: 0 });
  expect(await explain('cm/kube-root-ca.crt', namespace)).toContain('every cluster makes its own');
  expect(agentWrites(stage.servers.source, namespace).map(({ objectRef }) => objectRef.name)).toEqual(['mine']);

  await stage.source.patch(account, { imagePullSecrets: [{ name: 'registry' }] });
  await stage.service.until(account, (it) => it.imagePullSecrets);
});

test.concurrent('what a copied owner controls is left to its copy, also while that owner comes and goes', async () => {
  const namespace = await stage.namespace();
  await serve(namespace, [podKind, { apiVersion: 'apps/v1', kind: 'ReplicaSet' }, deploymentKind]);
  const web = deployment({ name: 'web', namespace });
  await stage.source.apply(web);
  const pod = await waitFor('a Pod', async () => (await stage.source.client.list({ ...podKind, namespace }))[0]);
  await counts(namespace, { synced: 1, failing: 0 });
  expect(await explain(`pod/${pod.metadata.name}`, namespace)).toContain('its controlling owner is copied');

  await stage.source.delete(web);
  await stage.source.gone({ ...pod, ...podKind });
  const written = agentWrites(stage.servers.service, namespace).map(({ objectRef }) => objectRef.resource);
  expect(new Set(written.filter((it) => it !== 'namespaces'))).toEqual(new Set(['deployments']));
});

test.concurrent('an owned object is copied while its owner is not, and then retained, even under Prune=always', async () => {
  const namespace = await stage.namespace();
  const owner = await stage.source.apply(database({ name: 'issuer', namespace }));
  const owned = secret({ name: 'tls', namespace, ownerReferences: controlledBy(owner) });
  await stage.source.apply(owned);
  const selector = { matchLabels: { copy: 'true' } };
  await serve(namespace, [secretKind, { ...databaseKind, selector }], { syncOptions: ['Prune=always'] });
  const { metadata } = await stage.service.until(owned);

  await stage.source.patch(owner, { metadata: { labels: selector.matchLabels } });
  const retained = await stage.service.until(owned, (it) => it.metadata.labels[markKeys.stateLabel] === 'retained');
  expect(retained.metadata.uid).toBe(metadata.uid);
  await stage.source.until(owned, (it) => !it.metadata.finalizers);
  await counts(namespace, { synced: 1, retained: 1, failing: 0 });
});

test.concurrent('exclude takes objects out of an entry, and a copy that it takes out is deselected', async () => {
  const namespace = await stage.namespace();
  const excluding = (...exclude) => serve(namespace, [{ ...configMapKind, exclude }]);
  const sources = [{ name: 'scratch' }, { name: 'local', labels: { local: 'true' } }, { name: 'kept' }];
  await Promise.all(sources.map((it) => stage.source.apply(configMap({ ...it, namespace }))));
  await excluding({ resourceNames: ['scratch'] });
  await counts(namespace, { synced: 2 });
  expect(await explain('cm/scratch', namespace)).toContain('the set excludes the source');
  expect(await stage.service.get({ ...configMapKind, namespace, name: 'scratch' })).toBeUndefined();

  await excluding({ resourceNames: ['scratch'] }, { matchLabels: { local: 'true' } });
  await counts(namespace, { synced: 1, stray: 1 });
});

test.concurrent("a namespace selector follows the Namespace's labels", async () => {
  const namespace = await stage.namespace();
  const label = (value: string | null) =>
    stage.source.patch(
      { apiVersion: 'v1', kind: 'Namespace', name: namespace },
      { metadata: { labels: { [namespace]: value } } },
    );
  const source = database({ name: 'orders', namespace });
  await stage.source.apply(source);
  const resources = [{ ...databaseKind, namespaceSelector: { matchLabels: { [namespace]: 'gold' } } }];
  await stage.applySet(namespace, { resources });
  await label('gold');
  await stage.service.until(source);
  await counts(namespace, { synced: 1, failing: 0 });

  await label('silver');
  await counts(namespace, { synced: 0, stray: 1 });
  expect(await stage.request({ set: namespace, prune: true })).toMatchObject({ phase: 'Succeeded', done: 1 });
  await stage.service.gone(source);
});
