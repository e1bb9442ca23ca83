import { markKeys, orderKeys, sourceKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, describe, expect, inject, test } from 'vitest';
import {
  configMapKind,
  databaseKind,
  definition,
  deployment,
  deploymentKind,
  readAudit,
  Stage,
  secretKind,
  Tenant,
  uniqueName,
  withOptions,
} from '../src/index.ts';

const servers = inject('servers');
const stage = await Stage.open(servers);
afterAll(() => stage.close());

const ordered = (fields = {}) => ({ garbageCollect: { order: 'dependency', ...fields } });
const wave = (number: number) => ({ annotations: { [orderKeys.wave]: String(number) } });
const dependsOn = ({ namespace }: Tenant, ...names: string[]) => ({
  annotations: { [orderKeys.dependsOn]: names.map((name) => `/namespaces/${namespace}/ConfigMap/${name}`).join() },
});

/** The resources of the copies that the agent has made or deleted, in order. `mark` is in their namespace or name. */
const requests = (mark: string, what: 'made' | 'deleted') =>
  readAudit(servers.service, mark)
    .filter(({ user, requestURI }) => user.username === 'kascade' && !requestURI.includes('dryRun'))
    .filter(({ verb, responseStatus: { code } }) => (what === 'made' ? code === 201 : verb === 'delete' && code < 300))
    .map(({ objectRef }) => objectRef)
    .filter(({ resource, namespace, name }) => resource !== 'events' && `${namespace}${name}`.includes(mark));

describe.concurrent('an operator with its CRD, its custom resources and their Namespace', () => {
  const FINALIZER = 'example.com/clean-up';

  async function install(garbageCollect = {}) {
    const name = uniqueName('app');
    const labels = { app: name };
    const crd = definition('Cache', 'Namespaced', `${name}.example.com`);
    const cacheKind = { apiVersion: `${name}.example.com/v1`, kind: 'Cache' };
    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
    const operator = deployment({ name: 'operator', namespace: name, labels });
    const objects = {
      namespace,
      crd: { ...crd, metadata: { ...crd.metadata, labels } },
      operator: { ...operator, spec: { ...operator.spec, replicas: 0 } },
      cache: { ...cacheKind, metadata: { name: 'cache', namespace: name, labels }, spec: { size: 1 } },
    };
    for (const object of Object.values(objects)) await waitFor('its kind', () => stage.source.apply(object));
    const resources = Object.values(objects).map(({ apiVersion, kind }) => ({
      apiVersion,
      kind,
      selector: { matchLabels: labels },
    }));
    await stage.applySet(name, { resources, ...ordered(garbageCollect) });
    await stage.service.until(objects.cache);
    await stage.service.patch(objects.cache, { metadata: { finalizers: [FINALIZER] } });

    /** Plays the operator for as long as its copy is there, and approves what is held, until these have gone. */
    const untilGone = (...copies) =>
      waitFor(
        'the copies to go',
        async () => {
          const get = (copy) => stage.service.get(copy).catch(() => undefined);
          const [running, cache] = await Promise.all([objects.operator, objects.cache].map(get));
          if (running && cache?.metadata.deletionTimestamp)
            await stage.service.patch(objects.cache, { metadata: { finalizers: null } });
          for (const container of [namespace, objects.crd]) {
            const hold = (await get(container))?.metadata.annotations[markKeys.hold];
            if (hold) await stage.service.annotate(container, { [markKeys.approved]: JSON.parse(hold).id });
          }
          return (await Promise.all(copies.map(get))).every((it) => !it);
        },
        { timeoutMs: 90_000 },
      );
    const resourcesOf = (what) => requests(name, what).map(({ resource }) => resource);
    return { name, objects, untilGone, resourcesOf };
  }

  test('come up in order, and go down by kubectl delete -f', async () => {
    const { objects, untilGone, resourcesOf } = await install();
    const made = resourcesOf('made');
    expect([made.slice(0, 2).sort(), made.slice(2)]).toEqual([
      ['customresourcedefinitions', 'namespaces'],
      ['deployments', 'caches'],
    ]);

    const input = Object.values(objects)
      .map((it) => JSON.stringify(it))
      .join('\n');
    await stage.kubectl('source', ['delete', '--wait=false', '--ignore-not-found', '-f', '-'], { input });
    await untilGone(...Object.values(objects));
    expect(resourcesOf('deleted').slice(0, 2)).toEqual(['caches', 'deployments']);
    for (const source of [objects.crd, objects.namespace]) await stage.source.gone(source, 60_000);
  });

  test("go down with the source's namespace", async () => {
    const { objects, untilGone, resourcesOf } = await install();
    await stage.source.delete(objects.namespace);
    await untilGone(objects.namespace);
    expect(resourcesOf('deleted')).toEqual(['caches', 'deployments', 'namespaces']);
    await stage.source.gone(objects.namespace, 60_000);
  });

  test('go down with their set', async () => {
    const { name, objects, untilGone, resourcesOf } = await install({ onSetDelete: 'delete' });
    await stage.service.delete(stage.set(name));
    await untilGone(...Object.values(objects));
    expect(resourcesOf('deleted').slice(0, 2)).toEqual(['caches', 'deployments']);
    await stage.service.gone(stage.set(name));
  });
});

describe.concurrent('annotations', () => {
  test('waves and depends-on come before kinds, and PruneLast goes last', async () => {
    const tenant = await Tenant.of(stage);
    const sources = [
      tenant.configMap('late', wave(2)),
      tenant.configMap('last', {
        annotations: { [orderKeys.wave]: '3', [sourceKeys.argoSyncOptions]: 'PruneLast=true' },
      }),
      tenant.database('dependent', {}, dependsOn(tenant, 'late')),
      tenant.configMap('config'),
      tenant.database('early', {}, wave(-1)),
    ];
    for (const source of sources) await stage.source.apply(source);
    await tenant.applySet([databaseKind, configMapKind], ordered());
    await Promise.all(sources.map((source) => stage.service.until(source)));
    const made = () => requests(tenant.namespace, 'made').filter(({ resource }) => resource !== 'namespaces');
    await waitFor('the last copy to be logged', () => made().length >= sources.length);
    expect(made().map(({ name }) => name)).toEqual(['early', 'config', 'late', 'dependent', 'last']);

    await Promise.all(sources.map(stage.source.delete));
    for (const source of sources) await stage.source.gone(source);
    expect(tenant.deletions()).toEqual(['dependent', 'late', 'config', 'early', 'last']);
  });

  test("a dependency's copy stays for a live dependent, which is reported, and for good for a retained one", async () => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([configMapKind], ordered());
    const [base, user] = [tenant.configMap('base'), tenant.configMap('user', dependsOn(tenant, 'base'))];
    await tenant.copied(base, user);
    await stage.source.delete(base);
    expect(await stage.source.event(base, 'StillNeeded')).toContain('user depends on it');
    await tenant.counts({ failing: 1 });

    await stage.source.patch(user, { metadata: withOptions('Delete=never') });
    await tenant.remove(user);
    await tenant.marked(base, 'retained');
    await stage.source.gone(base);
    expect(tenant.deletions()).toEqual([]);
  });

  test('a cycle, a missing dependency and an unreadable one are reported, and delay nobody else', async () => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([configMapKind, databaseKind], ordered());
    const blocked = {
      DependencyCycle: tenant.configMap('hen', dependsOn(tenant, 'egg')),
      DependencyMissing: tenant.configMap('orphan', dependsOn(tenant, 'nowhere')),
      UnreadableDependency: tenant.configMap('typo', { annotations: { [orderKeys.dependsOn]: 'ConfigMap hen' } }),
    };
    for (const source of [tenant.configMap('egg', dependsOn(tenant, 'hen')), ...Object.values(blocked)])
      await stage.source.apply(source);
    await tenant.copied(tenant.database('db'));
    for (const [reason, source] of Object.entries(blocked)) await stage.source.event(source, reason);
    await tenant.counts({ failing: 4, synced: 1 });

    await tenant.copied(tenant.configMap('egg'), tenant.configMap('nowhere'));
    await tenant.counts({ failing: 1, synced: 5 });
  });

  test('a cycle among copies holds their deletion, until one is approved', async ({ expect }) => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([configMapKind]);
    const ring = [tenant.configMap('hen', dependsOn(tenant, 'egg')), tenant.configMap('egg', dependsOn(tenant, 'hen'))];
    await tenant.copied(...ring);
    await expect
      .poll(async () => (await stage.status(tenant.namespace)).warnings.join())
      .toContain('garbageCollect.order');

    await tenant.applySet([configMapKind], ordered());
    await Promise.all(ring.map(stage.source.delete));
    await Promise.all(ring.map(stage.held));
    await stage.approve(ring[0]);
    for (const source of ring) await stage.source.gone(source);
    expect(tenant.deletions()).toEqual(['hen', 'egg']);
  });

  test('a request prunes strays in order', async () => {
    const tenant = await Tenant.of(stage);
    const kinds = [secretKind, deploymentKind, databaseKind];
    await tenant.applySet(kinds, ordered());
    await tenant.copied(
      tenant.secret('a'),
      deployment({ name: 'b', namespace: tenant.namespace }),
      tenant.database('c'),
    );
    await tenant.applySet(
      kinds.map((kind) => ({ ...kind, selector: { matchLabels: { no: 'one' } } })),
      ordered(),
    );
    await tenant.counts({ stray: 3 });
    expect(await stage.request({ set: tenant.namespace, prune: true })).toMatchObject({ phase: 'Succeeded', done: 3 });
    expect(tenant.deletions()).toEqual(['c', 'b', 'a']);
  });
});

test("waitForFinalizers keeps the copy until the source's backup is done", async () => {
  const tenant = await Tenant.of(stage);
  const backup = 'backup.example.com/snapshot';
  await tenant.applySet([databaseKind], { garbageCollect: { waitForFinalizers: [backup] } });
  const [db, other] = [tenant.database('db', {}, { finalizers: [backup] }), tenant.database('other')];
  await tenant.copied(db, other);
  await stage.source.delete(db);
  await tenant.remove(other);
  expect(tenant.deletions()).toEqual(['other']);

  const { finalizers } = (await stage.source.get(db)).metadata;
  await stage.source.patch(db, { metadata: { finalizers: finalizers.filter((it) => it !== backup) } });
  await stage.source.gone(db);
  expect(tenant.deletions()).toEqual(['other', 'db']);
});
