import { markKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { configMap, configMapKind, database, databaseKind, deployment, deploymentKind, Stage } from '../src/index.ts';
import { Plot } from '../src/plot.ts';

const serviceKind = { apiVersion: 'v1', kind: 'Service' };
const accountKind = { apiVersion: 'v1', kind: 'ServiceAccount' };

let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
});
afterAll(() => stage.close());

const configure = (plot: Plot, kind, entry = {}, spec = {}) =>
  plot.configure({ resources: [{ ...kind, namespaces: [plot.name], ...entry }], ...spec });
async function open(kind, entry = {}, spec = {}) {
  const plot = await Plot.open(stage, {}, []);
  await configure(plot, kind, entry, spec);
  return plot;
}
const editAs = (fieldManager: string, { apiVersion, kind, metadata }, patch) =>
  stage.service.client.patch({ apiVersion, kind, ...metadata }, patch, { fieldManager });
const withContainer = (metadata, fields) => {
  const source = deployment(metadata);
  Object.assign(source.spec.template.spec.containers[0], fields);
  return { ...source, spec: { ...source.spec, replicas: 0 } };
};
const containerOf = (it) => it.spec.template.spec.containers[0];

describe.concurrent('what an apply cannot carry arrives exactly', () => {
  test('a map that is emptied, and nulls', async () => {
    const plot = await open(databaseKind);
    const source = database({ name: 'db', namespace: plot.name }, { limit: 1, probe: { port: 1 }, extra: { a: 1 } });
    await stage.source.client.create(source);
    await stage.service.until(source);
    await editAs('operator', source, { spec: { theirs: true } });

    for (const spec of [{ limit: null, probe: null, extra: {} }, { extra: { b: [] } }, {}]) {
      const replace = async () => stage.source.client.put({ ...(await stage.source.get(source)), spec });
      expect((await plot.update(source, replace)).spec).toEqual({ ...spec, theirs: true });
    }
    await plot.counts({ synced: 1, failing: 0 });
  });

  test.each([[[]], [['Replace=always']], [['Replace=always', 'Force=always']]])(
    'a variable that is named twice, under %j',
    async (syncOptions) => {
      const plot = await open(deploymentKind, {}, { syncOptions });
      const envOf = (...values) => values.map((value) => ({ name: 'MODE', value }));
      const source = withContainer({ name: 'web', namespace: plot.name }, { env: envOf('slow', 'fast') });
      await stage.source.client.create(source);
      expect(containerOf(await stage.service.until(source)).env).toEqual(envOf('slow', 'fast'));

      for (const env of [envOf('slow', 'faster'), envOf('only'), envOf('one', 'two'), undefined]) {
        const { spec } = withContainer(source.metadata, { env });
        expect(containerOf(await plot.update(source, () => stage.source.patch(source, { spec }))).env).toEqual(env);
      }
    },
  );

  test("a Service's port, after its number was changed on the copy", async () => {
    const plot = await open(serviceKind);
    const spec = { selector: { app: 'a' }, ports: [{ name: 'http', port: 80 }] };
    const source = { ...serviceKind, metadata: { name: 'web', namespace: plot.name }, spec };
    await plot.copy(source);
    await editAs('kubectl-edit', source, {
      spec: {
        ports: [
          { name: 'http', port: 81 },
          { name: 'theirs', port: 90 },
        ],
      },
    });
    await stage.service.until(source, (it) => it.spec.ports.some(({ port }) => port === 80));

    const copy = await plot.update({ ...source, spec: { ...spec, selector: { app: 'b' } } });
    expect(copy.spec.ports.map(({ port }) => port).sort()).toEqual([80, 90]);
  });

  test('a container, after it was renamed on the copy', async () => {
    const plot = await open(deploymentKind);
    const source = withContainer({ name: 'web', namespace: plot.name }, {});
    await plot.copy(source);
    await editAs('kubectl-edit', source, { spec: withContainer(source.metadata, { name: 'other' }).spec });
    const copy = await stage.service.until(source, (it) => JSON.stringify(it.spec).includes('"main"'));
    expect(copy.spec.template.spec.containers).toHaveLength(1);
  });

  test('one of several fields that exclude each other, after the copy or the source has changed to another', async () => {
    const plot = await open(deploymentKind);
    const web = (variable, livenessProbe, volume) => {
      const source = withContainer(
        { name: 'web', namespace: plot.name },
        { env: [{ name: 'POD', ...variable }], livenessProbe },
      );
      Object.assign(source.spec.template.spec, { volumes: [{ name: 'data', ...volume }] });
      return source;
    };
    const fromName = { valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } };
    const source = web(fromName, { httpGet: { port: 80 } }, {});
    const original = await plot.copy(source);

    const edited = web({ value: 'web' }, { exec: { command: ['true'] } }, { secret: { secretName: 'a' } });
    await editAs('kubectl-edit', source, { spec: edited.spec });
    const repaired = await stage.service.until(source, (it) => it.spec.template.spec.volumes[0].emptyDir);
    expect(repaired.spec).toEqual(original.spec);

    const changed = web({ value: 'web' }, { tcpSocket: { port: 80 } }, { emptyDir: null, configMap: { name: 'a' } });
    const copy = await plot.update(changed);
    expect(copy.spec).toEqual((await stage.source.get(source)).spec);
    expect(copy.metadata.uid).toBe(original.metadata.uid);
  });
});

test.concurrent('a contested field is reported with its manager, and ignoreDifferences ends the fight', async () => {
  const entry = { selector: { matchLabels: { copy: 'yes' } } };
  const plot = await open(accountKind, entry);
  const mine = [{ name: 'mine' }];
  const both = [...mine, { name: 'registry' }];
  const metadata = { name: 'robot', namespace: plot.name, labels: { copy: 'yes' } };
  const source = { ...accountKind, metadata, secrets: mine, imagePullSecrets: mine };
  await plot.copy(source);
  const addEntries = () => editAs('registry-controller', source, { secrets: both, imagePullSecrets: both });

  const { message } = await waitFor('a failure', async () => {
    await addEntries();
    return (await stage.status(plot.name)).failures?.find((it) => it.message.includes('contested'));
  });
  expect(message).toMatch(/\/imagePullSecrets is contested by registry-controller.*ignoreDifferences/);
  expect(await stage.source.event(source, 'Contested')).toContain('jsonPointers: [/imagePullSecrets]');

  await configure(plot, accountKind, { ...entry, ignoreDifferences: { jsonPointers: ['/imagePullSecrets'] } });
  await stage.service.until(source, (it) => !it.metadata.annotations[markKeys.repairs], 60_000);
  await addEntries();
  const copy = await plot.update({ ...source, automountServiceAccountToken: false });
  expect(copy).toMatchObject({ secrets: both, imagePullSecrets: both });
  await plot.counts({ synced: 1, failing: 0 });
});

test.concurrent.each([
  ['jsonPointers', ['/data/left']],
  ['managedFieldsManagers', ['tuner']],
])("under %s a field is written at creation, and is the service cluster's from then on", async (setting, values) => {
  const plot = await open(configMapKind, {
    ignoreDifferences: { [setting]: values },
    selector: { matchLabels: { copy: 'yes' } },
  });
  const map = (data) => configMap({ name: 'settings', namespace: plot.name, labels: { copy: 'yes' } }, data);
  expect((await plot.copy(map({ left: '1', other: '1' }))).data).toEqual({ left: '1', other: '1' });

  await editAs('tuner', map({}), { data: { left: 'tuned' } });
  await editAs('kubectl-edit', map({}), { data: { other: 'edited' } });
  expect((await stage.service.until(map({}), (it) => it.data.other === '1')).data.left).toBe('tuned');
  expect((await plot.update(map({ left: '2', other: '2' }))).data).toEqual({ left: 'tuned', other: '2' });
});

test.concurrent('Replace=confirm asks nobody about a field that is left to the copy', async () => {
  const ignoreDifferences = { jsonPointers: ['/spec/minReadySeconds'] };
  const plot = await open(deploymentKind, { ignoreDifferences }, { syncOptions: ['Replace=confirm'] });
  const first = deployment({ name: 'web', namespace: plot.name });
  const source = (fields) => ({ ...first, spec: { ...first.spec, replicas: 0, minReadySeconds: 1, ...fields } });
  const storedDigestOf = ({ metadata }) => metadata.annotations[markKeys.storedDigest];
  await plot.copy(source({}));
  // That digest is a write of its own, after the creation.
  await plot.counts({ synced: 1 });
  const before = storedDigestOf(await stage.service.until(first));

  const target = { ...deploymentKind, ...first.metadata };
  await stage.service.client.patch(target, { spec: { replicas: 2 } }, { fieldManager: 'keda', subresource: 'scale' });
  await stage.service.until(first, (it) => it.spec.replicas === 2 && storedDigestOf(it) !== before);
  expect((await plot.update(source({ minReadySeconds: 5 }))).spec).toMatchObject({ replicas: 2, minReadySeconds: 1 });

  await stage.source.apply(source({ replicas: 1 }));
  expect(await plot.fate(first)).toBe('held');
});

test.concurrent('under drift: keep an edit stands until the source changes that field', async () => {
  const plot = await open(databaseKind, { drift: 'keep' });
  const users = (role) => [{ name: 'app', role, quota: 1 }];
  const db = (spec) => database({ name: 'db', namespace: plot.name }, spec);
  await plot.copy(db({ size: 1, tier: 'a', backup: true, old: 1, users: users('read') }));
  const edits = {
    size: 9,
    tier: 'edited',
    backup: null,
    old: 9,
    users: [{ name: 'app', role: 'read', quota: 9 }, { name: 'theirs' }],
  };
  await editAs('kubectl-edit', db({}), { spec: edits });

  const copy = await plot.update(db({ size: 1, tier: 'b', backup: true, users: users('write') }));
  expect(copy.spec).toEqual({
    size: 9,
    tier: 'b',
    users: [{ name: 'app', role: 'write', quota: 9 }, { name: 'theirs' }],
  });
  await plot.counts({ synced: 1 });
  expect((await plot.update(db({ size: 2, backup: false }))).spec).toEqual({ size: 2, backup: false });
});
