import { markKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { configMap, configMapKind, Stage, secret, secretKind } from '../src/index.ts';
import { installStores, Plot, storeKind } from '../src/plot.ts';

let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
  await installStores(stage);
});
afterAll(() => stage.close());

const eager = { syncOptions: ['Force=always', 'Replace=always'] };
const serviceKind = { apiVersion: 'v1', kind: 'Service' };
const markOf = (copy, key) => copy.metadata.annotations?.[key];

describe.concurrent("only a change by the source's author re-creates a copy", () => {
  test('another version of the kind does not', async () => {
    const [v1, v2] = ['v1', 'v2'].map((it) => ({ apiVersion: `autoscaling/${it}`, kind: 'HorizontalPodAutoscaler' }));
    const plot = await Plot.open(stage, eager, [v1]);
    const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
    const spec = { scaleTargetRef, maxReplicas: 4, targetCPUUtilizationPercentage: 60 };
    const source = { ...v1, metadata: { name: 'web', namespace: plot.name }, spec };
    const { uid } = (await plot.copy(source)).metadata;

    const copy = await plot.update(source, () => plot.configure(eager, [v2]));
    expect(copy).toMatchObject({ metadata: { uid }, spec });
    await plot.counts({ synced: 1 });
    expect(plot.sent('delete', source)).toEqual([]);

    await stage.source.patch(source, { spec: { maxReplicas: 5 } });
    await stage.service.until(source, (it) => it.metadata.uid !== uid && it.spec.maxReplicas === 5);
  });

  test('an edit of the set does not, and a refusal that it meets is held', async () => {
    const plot = await Plot.open(stage, eager);
    const source = plot.store('db');
    const { uid } = (await plot.copy(source)).metadata;
    const ignoreDifferences = { jsonPointers: ['/spec/zone'] };
    await plot.configure({ ...eager, resources: [{ ...storeKind, namespaces: [plot.name], ignoreDifferences }] });
    await stage.service.until(source, (it) => markOf(it, markKeys.basis)?.startsWith(`${storeKind.apiVersion} `));

    // Nor does a change of a field that is left to the copy.
    const kept = await plot.update({ ...source, spec: { ...source.spec, zone: 'b' } });
    expect(kept).toMatchObject({ metadata: { uid }, spec: { zone: 'a' } });

    await plot.configure(eager);
    expect(markOf(await stage.held(source), markKeys.hold)).toContain("the set's entry");
    expect(plot.sent('delete', source)).toEqual([]);
    await stage.approve(source);
    await stage.service.until(source, (it) => it.spec.zone === 'b');
  });

  test.each(['if-immutable-fields-updated', 'always'])(
    'a policy that refuses every update does not, under Force=%s',
    async (force) => {
      const plot = await Plot.open(stage, { syncOptions: [`Force=${force}`] }, [configMapKind]);
      const map = (key, labels = {}) => configMap({ name: 'settings', namespace: plot.name, labels }, { key });
      const { uid } = (await plot.copy(map('one'))).metadata;

      const admission = (kind, spec) => ({
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind,
        metadata: { name: plot.name },
        spec,
      });
      const policy = admission('ValidatingAdmissionPolicy', {
        matchConstraints: {
          namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': plot.name } },
          resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['configmaps'] }],
        },
        validations: [{ expression: 'false', message: 'no changes this week', reason: 'Forbidden' }],
      });
      const binding = admission('ValidatingAdmissionPolicyBinding', {
        policyName: plot.name,
        validationActions: ['Deny'],
      });
      await Promise.all([policy, binding].map(stage.service.apply));
      await waitFor('the policy to take effect', () =>
        stage.service.client.put(map('probe'), { dryRun: true }).then(
          () => false,
          (error) => error.code === 403,
        ),
      );

      await stage.source.apply(map('two', { release: 'next' }));
      expect(await stage.source.event(map('two'), 'UpdateRefused')).toMatch(/every update.*no changes this week/);
      await plot.counts({ failing: 1 });

      await stage.service.delete(binding);
      expect((await stage.service.until(map('two'), (it) => it.data.key === 'two', 60_000)).metadata.uid).toBe(uid);
      expect(plot.sent('delete', map('two'))).toEqual([]);
    },
  );
});

test.concurrent('a Service becomes an ExternalName and goes, though its watch and its GET differ', async () => {
  const plot = await Plot.open(stage, {}, [serviceKind]);
  const source = { ...serviceKind, metadata: { name: 'web', namespace: plot.name }, spec: { ports: [{ port: 80 }] } };
  await stage.source.client.create(source, { fieldManager: 'kubectl-create' });
  await stage.service.until(source);

  const spec = { type: 'ExternalName', externalName: 'web.example.com' };
  await stage.source.patch(source, { spec });
  await stage.service.until(source, (it) => it.spec.externalName === spec.externalName);
  await plot.counts({ synced: 1 });
  await stage.source.delete(source);
  await stage.source.gone(source);
  expect(await stage.service.get(source)).toBeUndefined();
});

describe.concurrent('a copy that is made again from its exported manifest', () => {
  /** Does so while the set is suspended, with `meanwhile` between the export and the restore. */
  async function restore(plot: Plot, source, verb: string, meanwhile = async () => {}) {
    await plot.configure({ suspend: true });
    const { stdout } = await stage.kubectl('service', [
      'get',
      source.kind,
      source.metadata.name,
      '-n',
      plot.name,
      '-ojson',
    ]);
    const exported = JSON.parse(stdout);
    const { uid: _uid, resourceVersion: _version, ...metadata } = exported.metadata;
    await stage.service.delete(source);
    await meanwhile();
    const input = JSON.stringify({ ...exported, metadata });
    expect(await stage.kubectl('service', [verb, '-f', '-'], { input })).toMatchObject({ code: 0 });
    const restored = await stage.service.until(source);
    await plot.configure({});
    return restored;
  }

  test('is still the copy if it has an owner', async () => {
    const plot = await Plot.open(stage, {}, [secretKind]);
    const source = secret({ name: 'key', namespace: plot.name });
    await plot.copy(source);
    const owner = await stage.service.apply(configMap({ name: 'owner', namespace: plot.name }));
    const ownerReferences = [{ ...configMapKind, name: 'owner', uid: owner.metadata.uid }];
    await stage.service.patch(source, { metadata: { ownerReferences } });
    const { uid } = (await restore(plot, source, 'create')).metadata;

    const copy = await plot.update(secret(source.metadata, { key: 'two' }));
    expect(copy).toMatchObject({ metadata: { uid, ownerReferences }, data: { key: btoa('two') } });
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await stage.service.get(source)).toBeUndefined();
  });

  test.each(['create', 'apply'])("by kubectl %s loses what its source drops, and keeps others' keys", async (verb) => {
    const plot = await Plot.open(stage, {}, [configMapKind]);
    const map = (data, labels = {}) => configMap({ name: 'settings', namespace: plot.name, labels }, data);
    await plot.copy(map({ stays: '1', early: '1', late: '1' }, { tier: 'gold' }));
    await stage.service.patch(map({}), { data: { theirs: '1' } });
    await restore(plot, map({}), verb, () => stage.source.apply(map({ stays: '1', late: '1' }, { tier: 'gold' })));
    await stage.service.until(map({}), (it) => !it.data.early);

    const copy = await plot.update(map({ stays: '1' }));
    expect(copy.data).toEqual({ stays: '1', theirs: '1' });
    expect(copy.metadata.labels).not.toHaveProperty('tier');
  });
});
