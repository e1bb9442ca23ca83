import { markKeys } from '@kascade/api';
import { installDefinitions } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { configMapKind, database, databaseKind, definition, regionKind, Stage, uniqueName } from '../src/index.ts';
import { Tenant, withOptions } from '../src/tenant.ts';

/** Only the service cluster has these. */
const engineKind = { apiVersion: 'mapped.example.com/v1', kind: 'Engine' };
const motorKind = { apiVersion: 'mapped.example.com/v1', kind: 'Motor' };

const cel = (path: string, expression: string) => ({ cel: { path, expression } });
const uidOf = async (copy) => (await stage.service.get(copy))?.metadata.uid;
let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
  const definitions = [engineKind, motorKind].map(({ kind }) => definition(kind, 'Namespaced', 'mapped.example.com'));
  await installDefinitions(stage.service.client, definitions);
});
afterAll(() => stage?.close());

/** Runs `plan` on a tenant's set with this one entry. */
function plan({ namespace }: Tenant, entry, spec = {}, flags = ['-o', 'json']) {
  const set = { apiVersion: 'kascade.dev/v1alpha1', kind: 'CopySet', metadata: { name: namespace } };
  const input = JSON.stringify({ ...set, spec: { resources: [{ namespaces: [namespace], ...entry }], ...spec } });
  return stage.kascade(['plan', '-f', '-', ...flags], { input });
}

const failsWith = (set: string, words: string) =>
  stage.service.until(stage.set(set), ({ status }) => status.failures?.some(({ message }) => message.includes(words)));

describe.concurrent('a mapping', () => {
  test('gives a copy its kind, place and content, sends a status back, and is undone by restore', async () => {
    const tenant = await Tenant.of(stage);
    const entry = {
      ...databaseKind,
      copyAs: engineKind,
      naming: { namespace: 'db-{{ .Object.metadata.namespace }}', name: '{{ .Object.metadata.name }}-main' },
      syncStatus: true,
      mutation: {
        spec: [cel('spec.class', '"fast"'), cel('spec.size', 'value * 2'), { delete: { path: 'spec.note' } }],
        status: [{ delete: { path: 'status.internalHost' } }, cel('status.size', 'value / 2')],
      },
    };
    await tenant.applySet([entry], { garbageCollect: { gracePeriod: '1h' } });
    const written = { class: 'slow', size: 2, note: 'mine', zone: 'a' };
    const source = tenant.database('orders', written);
    const copy = { ...engineKind, namespace: `db-${tenant.namespace}`, name: 'orders-main' };
    await stage.source.apply(tenant.database('orders', { ...written, size: 1 }));
    const { metadata, spec } = await stage.service.until(copy);
    expect(spec).toEqual({ class: 'fast', size: 2, zone: 'a' });

    await stage.source.apply(source);
    await stage.service.until(copy, (it) => it.spec.size === 4);
    await stage.service.patch(copy, { spec: { class: 'edited' } });
    await stage.service.until(copy, (it) => it.spec.class === 'fast');
    await stage.service.patch(copy, { status: { internalHost: 'db-7.internal', size: 4 } }, 'status');
    expect((await stage.source.until(source, (it) => it.status)).status).toEqual({ size: 2 });
    await tenant.counts({ synced: 1, failing: 0 });

    const named = ['database/orders', '-n', tenant.namespace];
    const [diff, explain] = await Promise.all([
      stage.kascade(['diff', ...named]),
      stage.kascade(['explain', ...named]),
    ]);
    expect(diff).toMatchObject({ code: 0, stdout: '' });
    expect(explain.stdout).toContain(`Engine ${copy.namespace}/orders-main`);

    await tenant.remove(source);
    await tenant.marked(copy, 'scheduled');
    expect(await stage.kascade(['restore', ...named, '--yes'])).toMatchObject({ code: 0 });
    expect((await stage.source.until(source)).spec).toEqual(written);
    const back = await tenant.marked(copy, undefined);
    expect([back.metadata.uid, back.spec]).toEqual([metadata.uid, { class: 'fast', size: 4, zone: 'a' }]);

    await tenant.applySet([entry]);
    await tenant.remove(source);
    expect(await uidOf(copy)).toBeUndefined();
  });

  test('that is edited shows in plan and diff, and re-creates and moves nothing unasked', async () => {
    const tenant = await Tenant.of(stage);
    const eager = { syncOptions: ['Force=always', 'Replace=always'] };
    const source = tenant.database('orders', { zone: 'a', size: 1 });
    await tenant.applySet([databaseKind], eager);
    const [{ metadata }] = await tenant.copied(source);
    const ofMappings = [markKeys.sourceKind, markKeys.mappedDigest, markKeys.unmutated];
    expect(ofMappings.filter((key) => key in metadata.annotations)).toEqual([]);
    expect((await stage.status(tenant.namespace)).copyKinds).toBeUndefined();

    const larger = { ...databaseKind, naming: { name: 'other' }, mutation: { spec: [cel('spec.size', '5')] } };
    const planned = await plan(tenant, larger, eager, ['--check']);
    expect(planned).toMatchObject({ code: 0, stdout: expect.stringContaining('+ /spec/size: 5') });
    expect(planned.stdout).toContain('those that exist stay where they are');
    await tenant.applySet([larger], eager);
    await stage.service.until(source, (it) => it.spec.size === 5);

    const moved = { ...databaseKind, syncStatus: true, mutation: { spec: [cel('spec.zone', '"b"')] } };
    expect(JSON.parse((await plan(tenant, moved, eager)).stdout)).toMatchObject({
      changes: [{ effect: 'update', deletes: false }],
      differences: [
        {
          fields: [
            { pointer: '/spec/size', source: '1' },
            { pointer: '/spec/zone', source: '"b"' },
          ],
        },
      ],
    });
    await tenant.applySet([moved], eager);
    await stage.held(source);
    const diff = await stage.kascade(['diff', '--set', tenant.namespace]);
    expect(diff).toMatchObject({ code: 1, stdout: expect.stringContaining('- /spec/zone: "a"\n+ /spec/zone: "b"') });

    await tenant.applySet([databaseKind], eager);
    const plain = await stage.service.until(
      source,
      (it) => it.spec.size === 1 && !it.metadata.labels[markKeys.heldLabel],
    );
    expect(ofMappings.filter((key) => key in plain.metadata.annotations)).toEqual([]);
    expect([plain.metadata.uid, tenant.deletions()]).toEqual([metadata.uid, []]);
  });

  test('that names another kind leaves each copy as it is, until it is deleted or a re-create is asked for', async () => {
    const tenant = await Tenant.of(stage);
    const { namespace } = tenant;
    const [stays, goes] = ['stays', 'goes'].map((name) => tenant.database(name));
    const [engine, motor] = [engineKind, motorKind].map((kind) => ({ ...kind, namespace, name: 'stays' }));
    await tenant.applySet([{ ...databaseKind, copyAs: engineKind }]);
    await Promise.all([stays, goes].map(stage.source.apply));
    await tenant.counts({ synced: 2 });
    const uid = await uidOf(engine);

    const asMotor = { ...databaseKind, copyAs: motorKind };
    const { changes, differences } = JSON.parse((await plan(tenant, asMotor)).stdout);
    expect(changes).toMatchObject(Array(2).fill({ effect: 'conflict', deletes: false }));
    expect(differences[0].fields).toEqual([{ pointer: '/kind', copy: '"Engine"', source: '"Motor"' }]);
    await tenant.applySet([{ ...databaseKind, copyAs: { ...motorKind, kind: 'Mistyped' } }]);
    await failsWith(namespace, 'kascade sync --force would re-create it');
    await tenant.remove(goes);
    expect(tenant.deletions()).toEqual(['goes']);

    await tenant.applySet([asMotor], { syncOptions: ['Force=always'] });
    await stage.held(engine);
    expect([await uidOf(engine), await uidOf(motor)]).toEqual([uid, undefined]);
    await stage.approve(engine);
    await stage.service.until(motor);
    expect(await uidOf(engine)).toBeUndefined();
    const { status } = await stage.service.until(stage.set(namespace), (it) => it.status.copyKinds.length === 1);
    expect(status.copyKinds).toEqual([{ ...databaseKind, copyAs: motorKind }]);

    await tenant.applySet([databaseKind]);
    expect(await stage.request({ set: namespace, force: true })).toMatchObject({ phase: 'Succeeded', done: 1 });
    await stage.service.until(stage.set(namespace), (it) => it.status.synced === 1 && !it.status.copyKinds);
    expect([Boolean(await uidOf(stays)), await uidOf(motor)]).toEqual([true, undefined]);
  });

  test('that reads the copy follows it, and is reported if it never settles', async () => {
    const tenant = await Tenant.of(stage);
    const { namespace } = tenant;
    const source = tenant.database('orders');
    const copy = { ...engineKind, namespace, name: 'orders' };
    const entry = (expression: string, status = []) => ({
      ...databaseKind,
      copyAs: engineKind,
      syncStatus: true,
      mutation: { spec: [cel('spec.size', expression)], status },
    });
    const follows = 'has(other.status) ? other.status.size : value';
    await tenant.applySet([entry(follows)]);
    await stage.source.apply(source);
    await stage.service.until(copy);
    await stage.service.patch(copy, { status: { size: 7 } }, 'status');
    await stage.service.until(copy, (it) => it.spec.size === 7);
    await stage.source.until(source, (it) => it.status?.size === 7);
    const { changes } = JSON.parse((await plan(tenant, entry(follows, [cel('status.size', '0')]))).stdout);
    expect(changes).toMatchObject([{ effect: 'send-back', reason: 'its source gets another status' }]);

    await tenant.applySet([entry('other.spec.size + 1')]);
    await failsWith(namespace, 'a mutation that never settles');
    await stage.service.delete(stage.set(namespace));
    await stage.service.gone(stage.set(namespace));
    await tenant.marked(copy, 'retained');
  });

  test('that is broken or fails says where, spares other objects and deletions, and puts no content on the bus', async () => {
    const tenant = await Tenant.of(stage);
    const { namespace } = tenant;
    const template = '{{ if .LocalObject.spec.bad }}{{ fail .LocalObject.spec.bad }}{{ end }}fine';
    const entry = {
      ...databaseKind,
      syncStatus: true,
      mutation: {
        spec: [{ template: { path: 'spec.checked', template } }],
        status: [cel('status.host', 'self.status.public')],
      },
    };
    await tenant.applySet([entry]);
    const [good, spoilt, hidden] = ['good', 'spoilt', 'hidden'].map((name) => tenant.database(name));
    await tenant.copied(good, spoilt, hidden);
    const never = tenant.database('never', { bad: 'hunter2' });
    await Promise.all([
      stage.source.apply(never),
      stage.source.apply(tenant.database('spoilt', { size: 2, bad: 'hunter2' })),
      stage.service.patch(hidden, { status: { host: 'db-7.internal' } }, 'status'),
    ]);
    const where = 'spec.resources[0].mutation.spec[0].template.template, line 1, column';
    for (const source of [never, spoilt])
      expect(await stage.source.event(source, 'MappingFailed')).toMatch(/hunter2.*line 1/);
    expect(await stage.source.event(hidden, 'MappingFailed')).toContain('mutation.status[0]');
    await tenant.counts({ failing: 3 });
    await failsWith(namespace, where);
    expect([await uidOf(never), (await stage.service.get(spoilt)).spec.size]).toEqual([undefined, 1]);
    expect((await stage.source.get(hidden)).status).toBeUndefined();
    await tenant.remove(never, spoilt, hidden);

    const broken = {
      ...databaseKind,
      mutation: { spec: [{ template: { path: 'spec.at', template: 'at {{ now }}' } }] },
    };
    const problem = 'unknown function now (spec.resources[0].mutation.spec[0].template.template, line 1, column 7)';
    expect(await plan(tenant, broken)).toMatchObject({ code: 1, stderr: expect.stringContaining(problem) });
    await tenant.applySet([broken]);
    const [ready] = (await stage.status(namespace)).conditions;
    expect(ready).toMatchObject({
      status: 'False',
      reason: 'InvalidMapping',
      message: expect.stringContaining(problem),
    });
    await tenant.remove(good);
    expect(tenant.deletions().sort()).toEqual(['good', 'hidden', 'spoilt']);

    const { stdout: journal } = await stage.kascade(['export']);
    expect(journal).toContain(where);
    for (const content of ['hunter2', 'db-7.internal']) expect(journal).not.toContain(content);
  });

  test("lets no tenant overwrite, adopt or receive another's, and reaches kube-* only by name", async () => {
    const [ann, bob] = await Promise.all([Tenant.of(stage), Tenant.of(stage)]);
    const [set, shared] = [ann.namespace, uniqueName('shared')];
    const entry = {
      ...databaseKind,
      namespaces: [ann.namespace, bob.namespace],
      copyAs: engineKind,
      naming: { namespace: `{{ .Object.spec.into | default "${shared}" }}` },
      syncStatus: true,
    };
    await ann.applySet([entry]);
    const placed = (name: string, namespace = shared) => ({ ...engineKind, namespace, name });
    await stage.source.apply(ann.database('orders', { of: 'ann' }));
    const { uid } = (await stage.service.until(placed('orders'))).metadata;
    await stage.service.patch(placed('orders'), { status: { password: 'for-ann' } }, 'status');
    const ownerReferences = [{ ...engineKind, name: 'orders', uid }];
    await stage.service.apply({ ...engineKind, metadata: { namespace: shared, name: 'replica', ownerReferences } });

    const grasping = withOptions('Adopt=always,Force=always,Replace=always');
    const [same, owned] = ['orders', 'replica'].map((name) => bob.database(name, { of: 'bob' }, grasping));
    const system = bob.database(bob.namespace, { into: 'kube-public' });
    await Promise.all([same, owned, system].map(stage.source.apply));
    const told = await stage.source.event(same, 'Conflict');
    expect(told).toContain('is the copy of another source');
    expect(told).not.toContain(ann.namespace);
    await stage.source.event(system, 'ReservedNamespace');
    await failsWith(set, "its owner may be the copy of another tenant's source");
    await stage.source.until(ann.database('orders'), (it) => it.status?.password);
    expect((await stage.source.get(same)).status).toBeUndefined();

    await bob.remove(same, owned);
    expect(await stage.service.get(placed('orders'))).toMatchObject({ metadata: { uid }, spec: { of: 'ann' } });
    expect((await stage.service.get(placed('replica'))).metadata.labels).toBeUndefined();

    await ann.applySet([{ ...entry, naming: { namespace: 'kube-public' } }]);
    await stage.service.until(placed(bob.namespace, 'kube-public'));
    await bob.remove(system);
  });

  test('changes the scope, and the shape, of a copy', async () => {
    const tenant = await Tenant.of(stage);
    const name = tenant.namespace;
    const spec = [cel('spec', 'self.data'), { delete: { path: 'data' } }];
    const naming = { name: '$remoteNamespace-$remoteName' };
    await tenant.applySet([
      { ...configMapKind, copyAs: regionKind, naming, mutation: { spec } },
      { ...regionKind, selector: { matchLabels: { for: name } }, copyAs: databaseKind, naming: { namespace: name } },
    ]);
    const sources = [tenant.configMap('eu'), { ...regionKind, metadata: { name, labels: { for: name } } }];
    const copies = [{ ...regionKind, name: `${name}-eu` }, database({ name, namespace: name })];
    await Promise.all(sources.map(stage.source.apply));
    const [region] = await Promise.all(copies.map((it) => stage.service.until(it)));
    expect(region.spec).toEqual({ key: 'one' });
    await tenant.remove(...sources);
    expect(await Promise.all(copies.map(uidOf))).toEqual([undefined, undefined]);
  });
});

test("endless and huge expressions fail their objects, and another tenant's does not wait for them", async () => {
  const [ann, bob] = await Promise.all([Tenant.of(stage), Tenant.of(stage)]);
  const template = '{{ range until .LocalObject.spec.turns }}{{ $_ := sha3sum "x" }}{{ end }}';
  const spec = [
    { template: { path: 'spec.endless', template } },
    { template: { path: 'spec.huge', template: '{{ repeat .LocalObject.spec.length "x" }}' } },
  ];
  await ann.applySet([{ ...databaseKind, namespaces: [ann.namespace, bob.namespace], mutation: { spec } }]);
  const huge = bob.database('huge', { turns: 1, length: 1e9 });
  const endless = Array.from({ length: 40 }, (_, index) => bob.database(`endless-${index}`, { turns: 1e5, length: 1 }));
  for (const source of [huge, ...endless]) await stage.source.apply(source);

  await ann.copied(ann.database('modest', { turns: 1, length: 1 }));
  expect(await stage.source.events(endless.at(-1))).toEqual([]);
  for (const source of [huge, endless[0]])
    expect(await stage.source.event(source, 'MappingFailed')).toContain('exceeds a limit');
  await bob.remove(huge, ...endless);
});
