import { markKeys } from '@kascade/api';
import { Client } from '@kascade/kube';
import { installDefinitions, waitFor } from '@kascade/sandbox';
import { afterAll, describe, expect, inject, test } from 'vitest';
import {
  configMapKind,
  databaseKind,
  definition,
  Stage,
  secretKind,
  Tenant,
  uniqueName,
  withOptions,
} from '../src/index.ts';
import { readyReason } from '../src/kcp-stage.ts';

const servers = inject('servers');
const stages = await Promise.all([1, 2].map(() => Stage.open(servers)));
afterAll(() => Promise.all(stages.map((it) => it.close())));
// The second is for tests that disturb a whole agent, one after another.
const [stage, alone] = stages;

const password = { name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' };
const connection = { name: 'connection', origin: 'service', ...secretKind, reference: 'spec.connection' };
const databases = (fields = {}) => ({ ...databaseKind, related: [password], ...fields });
const labelled = (team: string) => ({ selector: { matchLabels: { team } } });
const sample = (tenant: Tenant) => [tenant.secret('key'), tenant.database('db', { password: 'key' })];

/** Once a later change of a related source has arrived, the agent has dealt with all that came before. */
async function expectStillSynced(on: Stage, source, { metadata: { uid } }) {
  const value = uniqueName('value');
  await on.source.apply({ ...source, stringData: { key: value } });
  expect((await on.service.until(source, ({ data }) => data.key === btoa(value))).metadata.uid).toBe(uid);
}

/** A kind of its own, in v1 and v2 on both sides. `serve` chooses which of them are served. */
async function versionedKind() {
  const group = `${uniqueName('g')}.example.com`;
  const crd = definition('Cache', 'Namespaced', group);
  const serve = (...names: string[]) => {
    const versions = ['v1', 'v2'].map((name) => ({
      ...crd.spec.versions[0],
      name,
      storage: name === 'v1',
      served: names.includes(name),
    }));
    return { ...crd, spec: { ...crd.spec, versions } };
  };
  await Promise.all(
    [servers.source, servers.service].map((side) => installDefinitions(Client.from(side), [serve('v1', 'v2')])),
  );
  return { serve, v1: { apiVersion: `${group}/v1`, kind: 'Cache' }, v2: { apiVersion: `${group}/v2`, kind: 'Cache' } };
}

describe.concurrent('a related object that is still needed', () => {
  test("stays when its primary's version is mistyped, and goes with the primary afterwards", async () => {
    const tenant = await Tenant.of(stage);
    const { v1 } = await versionedKind();
    await tenant.applySet([databases(v1)]);
    const [key, primary] = [tenant.secret('key'), { ...tenant.database('db', { password: 'key' }), ...v1 }];
    const [copy] = await tenant.copied(key, primary);

    await tenant.applySet([databases({ ...v1, apiVersion: `${v1.apiVersion}1` })]);
    await readyReason(stage, tenant.namespace, 'KindMissing', 'v11');
    await expectStillSynced(stage, key, copy);
    await tenant.applySet([databases(v1)]);
    await tenant.remove(primary);
    expect(tenant.deletions()).toEqual(['db', 'key']);
  });

  test('stays while the service cluster serves its primary in no version', async () => {
    const tenant = await Tenant.of(stage);
    const { v1, serve } = await versionedKind();
    await tenant.applySet([databases(v1)]);
    const [key, primary] = [tenant.secret('key'), { ...tenant.database('db', { password: 'key' }), ...v1 }];
    await tenant.copied(key, primary);
    await Promise.all([stage.service, stage.source].map((side) => side.apply(serve())));
    await tenant.released(key);
    expect(tenant.deletions()).toEqual([]);

    await Promise.all([stage.service, stage.source].map((side) => side.apply(serve('v1'))));
    await expectStillSynced(stage, key, await stage.service.until(key));
  });

  test('stays when its primary moves to a set without related objects', async () => {
    const tenant = await Tenant.of(stage);
    const other = `${tenant.namespace}-b`;
    await tenant.applySet([databases({ related: [password, connection] })]);
    const [key, dsn] = [tenant.secret('key'), tenant.secret('dsn')];
    const primary = tenant.database('db', { password: 'key', connection: 'dsn' });
    const [copy, { metadata }] = await tenant.copied(key, primary);
    await stage.service.apply(
      tenant.secret('dsn', { ownerReferences: [{ ...databaseKind, name: 'db', uid: metadata.uid }] }),
    );
    await stage.source.until(dsn);

    await tenant.applySet([databaseKind], {}, other);
    await tenant.applySet([databases({ related: [password, connection], ...labelled('nobody') })]);
    await stage.service.until(primary, (it) => it.metadata.labels[markKeys.setLabel] === other);
    await expectStillSynced(stage, key, copy);
    expect(tenant.deletions('source')).toEqual([]);

    await tenant.remove(primary);
    await stage.service.gone(key);
    await stage.source.gone(dsn);
    const deletions = () => [tenant.deletions(), tenant.deletions('source')];
    await waitFor('the DELETEs to be logged', () => deletions().flat().length >= 3);
    expect(deletions()).toEqual([['db', 'key'], ['dsn']]);
  });

  test('stays when a list of names passes its limit, which is reported', async () => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([databases()]);
    const names = Array.from({ length: 100 }, (_, index) => `key-${index}`);
    const last = tenant.secret('key-99');
    const [copy] = await tenant.copied(last, tenant.database('db', { password: names }));

    const longer = tenant.database('db', { password: ['first', ...names] });
    await tenant.copied(tenant.secret('first'), longer);
    expect(await stage.source.event(longer, 'TooManyReferences')).toContain('spec.password');
    await tenant.counts({ failing: 1 });
    await expectStillSynced(stage, last, copy);

    await stage.source.apply(tenant.database('db', { password: ['first'] }));
    await stage.service.gone(last);
    await tenant.counts({ failing: 0 });
  });

  test('lands beside its primary after a change of naming, and so does a new primary that shares it', async () => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([databases()]);
    await tenant.copied(...sample(tenant));
    await tenant.applySet([databases()], { naming: 'isolated' });
    const [copy] = await tenant.copied(tenant.secret('new'), tenant.database('db', { password: 'new' }));
    await expectStillSynced(stage, tenant.secret('new'), copy);
    await tenant.copied(tenant.database('second', { password: 'new' }));
    await tenant.counts({ synced: 3, failing: 0 });
  });
});

describe.concurrent('no finalizer sticks', () => {
  test('when a related object is deselected while its primary waits for another', async () => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([databases(), { ...secretKind, ...labelled('own') }]);
    const held = tenant.secret('held', withOptions('Prune=confirm'));
    const primary = tenant.database('db', { password: ['held', 'own'] });
    await tenant.copied(held, tenant.secret('own', { labels: { team: 'own' } }), primary);
    await stage.source.delete(primary);
    await stage.held(held);
    await stage.source.apply(tenant.secret('own'));
    await tenant.counts({ stray: 1 });

    await stage.approve(held);
    await stage.source.gone(primary);
    expect(tenant.deletions()).toEqual(['db', 'held']);
  });

  test.each(['retain', 'delete'])(
    'when a set is deleted whose version is no longer served: %s',
    async (onSetDelete) => {
      const tenant = await Tenant.of(stage);
      const { v1, v2, serve } = await versionedKind();
      await tenant.applySet([v1], { garbageCollect: { onSetDelete } });
      const source = { ...tenant.database('db'), ...v2 };
      await tenant.copied(source);
      await Promise.all([stage.source, stage.service].map((side) => side.apply(serve('v2'))));
      await readyReason(stage, tenant.namespace, 'KindMissing');

      await stage.service.delete(stage.set(tenant.namespace));
      await stage.service.gone(stage.set(tenant.namespace));
      await tenant.remove(source);
      const copy = await stage.service.get(source);
      expect(copy?.metadata.labels[markKeys.stateLabel]).toBe(onSetDelete === 'retain' ? 'retained' : undefined);
      expect(tenant.deletions()).toEqual(onSetDelete === 'retain' ? [] : ['db']);
    },
  );
});

describe.concurrent('protection is not bypassed', () => {
  async function withNamespace(resources, spec = {}) {
    const tenant = await Tenant.of(stage);
    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: tenant.namespace } };
    const namespaces = {
      apiVersion: 'v1',
      kind: 'Namespace',
      selector: { matchLabels: { 'kubernetes.io/metadata.name': tenant.namespace } },
    };
    await tenant.applySet([namespaces]);
    await stage.service.until(namespace);
    await tenant.applySet([namespaces, ...resources], spec);
    /** Answers yes whenever the Namespace is held, as a hurried operator would. */
    const approvedUntil = (what: string, done) =>
      waitFor(
        what,
        async () => {
          const hold = (await stage.service.get(namespace))?.metadata.annotations[markKeys.hold];
          if (hold) await stage.service.annotate(namespace, { [markKeys.approved]: JSON.parse(hold).id });
          return done();
        },
        // Each server's namespace controller takes several passes, seconds apart, and one waits for the other.
        { timeoutMs: 90_000 },
      );
    const sourceGone = async () => !(await stage.source.get(namespace));
    return { tenant, namespace, namespaces, approvedUntil, sourceGone };
  }

  test('by a Namespace that holds a copy under a locked Delete=never', async () => {
    const rules = [{ selector: { resourceTypes: ['Database'] }, syncOptions: ['Delete=never'] }];
    const { tenant, namespace, approvedUntil, sourceGone } = await withNamespace([databaseKind], {
      locked: ['Delete'],
      garbageCollect: { rules },
    });
    await tenant.copied(tenant.database('db'));
    await stage.source.delete(namespace);
    await approvedUntil('the source to go', sourceGone);
    expect((await tenant.marked(namespace, 'retained')).metadata.deletionTimestamp).toBeUndefined();
    await tenant.marked(tenant.database('db'), 'retained');
  });

  test('by a Namespace that holds a retained copy of a kind that is no longer watched', async () => {
    const kind = (await versionedKind()).v1;
    const { tenant, namespace, namespaces, approvedUntil, sourceGone } = await withNamespace([kind]);
    const source = { ...tenant.database('db'), ...kind };
    await tenant.copied(source);
    await tenant.applySet([namespaces]);
    await waitFor('the kind to be drained', async () => (await stage.status(tenant.namespace)).kinds.length === 1);
    await stage.source.delete(namespace);
    await approvedUntil('the source to go', sourceGone);
    expect((await tenant.marked(namespace, 'retained')).metadata.deletionTimestamp).toBeUndefined();
    await tenant.marked(source, 'retained');
  });

  test('by an approved Namespace, which waits for a held copy and prunes a stray', async () => {
    const { tenant, namespace, approvedUntil, sourceGone } = await withNamespace([databaseKind]);
    const [held, stray] = [tenant.database('held', {}, withOptions('Delete=confirm')), tenant.database('stray')];
    await tenant.copied(held, stray);
    await stage.service.patch(stage.set(tenant.namespace), { spec: { suspend: true } });
    await stage.source.patch(stray, { metadata: { finalizers: null } });
    await tenant.remove(stray);
    await stage.service.patch(stage.set(tenant.namespace), { spec: { suspend: null } });

    await stage.source.delete(namespace);
    await approvedUntil('the stray to go', async () => !(await stage.service.get(stray)));
    expect((await stage.service.get(namespace)).metadata.deletionTimestamp).toBeUndefined();
    await stage.held(held);
    await stage.service.apply(tenant.configMap('theirs'));
    const { stdout } = await stage.kascade(['explain', `namespace/${tenant.namespace}`]);
    expect(stdout).toMatch(/configmap\/theirs +goes.*database\/held +stays +it is held/s);
    await stage.approve(held);
    await approvedUntil('the source to go', sourceGone);
    expect(tenant.deletions()).toEqual(['stray', 'held', tenant.namespace]);
  });

  test('by an owner, directly or through an object that is no copy', async () => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([databaseKind, secretKind]);
    const [direct, indirect] = ['direct', 'indirect'].map((name) => tenant.secret(name, withOptions('Delete=never')));
    const [owner] = await tenant.copied(tenant.database('db'), direct, indirect);
    const ownedBy = (kind, { metadata: { name, uid } }) => ({ ownerReferences: [{ ...kind, name, uid }] });
    const between = await stage.service.apply(tenant.configMap('between', ownedBy(databaseKind, owner)));
    await stage.service.patch(direct, { metadata: ownedBy(databaseKind, owner) });
    await stage.service.patch(indirect, { metadata: ownedBy(configMapKind, between) });
    await tenant.remove(direct, indirect);

    await tenant.remove(tenant.database('db'));
    await stage.service.gone(tenant.configMap('between'));
    for (const copy of [direct, indirect])
      expect((await tenant.marked(copy, 'retained')).metadata.ownerReferences).toBeUndefined();
  });

  test.each([
    ['few', 0],
    ['more than an Observation holds', 130],
  ])('by an owner, through an object and a copy that is not protected, among %s', async (_, count) => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([databaseKind, secretKind]);
    const [plain, kept] = [tenant.secret('plain'), tenant.secret('kept', withOptions('Delete=never'))];
    const [owner, plainCopy, keptCopy] = await tenant.copied(tenant.database('db'), plain, kept);
    const referenceTo = (kind, { metadata: { name, uid } }) => ({ ...kind, name, uid });
    const own = (it, ...ownerReferences) => stage.service.patch(it, { metadata: { ownerReferences } });

    // One copy with many owners, none of which has to do with the Database.
    const others = await Promise.all(
      Array.from({ length: count }, (_, index) => stage.service.apply(tenant.configMap(`other-${index}`))),
    );
    const [bystander] = await tenant.copied(tenant.secret('bystander'));
    await own(bystander, ...others.map((it) => referenceTo(configMapKind, it)));
    const between = await stage.service.apply(tenant.configMap('between'));
    await own(tenant.configMap('between'), referenceTo(databaseKind, owner));
    await own(plain, referenceTo(configMapKind, between));
    await own(kept, referenceTo(secretKind, plainCopy));
    await tenant.remove(kept);

    await tenant.remove(tenant.database('db'));
    await stage.service.gone(tenant.configMap('between'));
    const [plainNow, keptNow, bystanderNow] = await Promise.all(
      [plain, kept, bystander].map((it) => stage.service.get(it)),
    );
    expect([plainNow?.metadata.uid, keptNow?.metadata.uid]).toEqual([plainCopy.metadata.uid, keptCopy.metadata.uid]);
    expect(plainNow.metadata.ownerReferences).toBeUndefined();
    expect(bystanderNow.metadata.ownerReferences ?? []).toHaveLength(count);
  });
});

test('a queued DELETE of a related object is void once a new primary uses it', async () => {
  const tenant = await Tenant.of(alone);
  await tenant.applySet([databases()]);
  const [key, first] = sample(tenant);
  const [copy] = await tenant.copied(key, first);
  await alone.service.patch(first, { metadata: { finalizers: ['example.com/slow'] } });
  await alone.source.delete(first);
  await alone.service.until(first, (it) => it.metadata.deletionTimestamp);

  await alone.stop('executor');
  const deletes = () => alone.metric('policy', 'kascade_decisions_total', 'action="delete"');
  const before = await deletes();
  await alone.service.patch(first, { metadata: { finalizers: null } });
  await waitFor("the Secret's DELETE to be decided", async () => (await deletes()) > before);
  await alone.source.apply(tenant.database('second', { password: 'key' }));
  await alone.start('executor');

  await alone.source.gone(first);
  await expectStillSynced(alone, key, copy);
  expect(tenant.deletions()).toEqual(['db']);
});

test('a slip in a service-origin entry removes nothing that was sent back', async () => {
  const tenant = await Tenant.of(stage);
  await tenant.applySet([databases({ related: [connection] })]);
  const [{ metadata }] = await tenant.copied(tenant.database('db', { connection: 'dsn' }));
  await stage.service.apply(
    tenant.secret('dsn', { ownerReferences: [{ ...databaseKind, name: 'db', uid: metadata.uid }] }),
  );
  await stage.source.until(tenant.secret('dsn'));

  await tenant.applySet([databases({ related: [{ ...connection, reference: 'spec.conection' }] })]);
  await tenant.copied(tenant.database('later'));
  await tenant.counts({ synced: 2 });
  expect(tenant.deletions('source')).toEqual([]);
  await tenant.remove(tenant.database('db'));
  expect(tenant.deletions('source')).toEqual(['dsn']);
});

test("Adopt=confirm holds a send-back over a tenant's object, on the original", async () => {
  const tenant = await Tenant.of(stage);
  await tenant.applySet([databases({ related: [connection] })], { syncOptions: ['Adopt=confirm'] });
  const dsn = tenant.secret('dsn');
  await stage.source.apply(tenant.secret('dsn', {}, { key: 'mine' }));
  const [{ metadata }] = await tenant.copied(tenant.database('db', { connection: 'dsn' }));
  await stage.service.apply(
    tenant.secret('dsn', { ownerReferences: [{ ...databaseKind, name: 'db', uid: metadata.uid }] }),
  );
  await tenant.counts({ held: 1 });
  expect((await stage.source.get(dsn)).data.key).toBe(btoa('mine'));

  expect(await stage.kascade(['approve', 'secret/dsn', '-n', tenant.namespace, '--yes'])).toMatchObject({ code: 0 });
  await stage.source.until(dsn, ({ data }) => data.key === btoa('one'));
  await stage.service.until(dsn, (it) => !it.metadata.annotations?.[markKeys.hold]);
});

test("a set warns where a tenant's annotation could adopt the provider's objects", async () => {
  const tenant = await Tenant.of(stage);
  const warningsUnder = async (spec) => {
    await tenant.applySet([secretKind], spec);
    return (await stage.status(tenant.namespace)).warnings;
  };
  expect(await warningsUnder({})).toEqual([expect.stringContaining('locked: [Adopt]')]);
  expect(await warningsUnder({ locked: ['Adopt'] })).toEqual([]);
  expect(await warningsUnder({ naming: 'isolated' })).toEqual([]);
});
