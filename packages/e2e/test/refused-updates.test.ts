import { sourceKeys } from '@kascade/api';
import { installDefinitions, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import {
  configMap,
  configMapKind,
  definition,
  deployment,
  job,
  podKind,
  Stage,
  secret,
  uniqueName,
} from '../src/index.ts';
import { installStores, Plot } from '../src/plot.ts';

let stage: Stage;
let plot: Plot;

const mark = uniqueName('refused');
const labels = { test: mark };
const withSpec = (source, spec) => ({ ...source, spec: { ...source.spec, ...spec } });
const object = (apiVersion, kind, fields) => (metadata) => ({ apiVersion, kind, metadata, ...fields });
const volume = (spec) => object('refused.example.com/v1', 'Volume', { spec });
const deploy =
  (app, spec = {}) =>
  (metadata) => ({ ...withSpec(deployment({ name: app }), { replicas: 0, ...spec }), metadata });
const statefulSet = (storage) => (metadata) => {
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } };
  const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claim }];
  return { ...withSpec(deployment(metadata), { serviceName: 'peers', volumeClaimTemplates }), kind: 'StatefulSet' };
};
const pod = (command) => object('v1', 'Pod', { spec: { containers: [{ name: 'main', image: 'one', command }] } });
const storageClass = (speed) => () =>
  object('storage.k8s.io/v1', 'StorageClass', { provisioner: 'example.com/disks', parameters: { speed } })({
    name: mark,
    labels,
  });
const service = (clusterIP) =>
  object('v1', 'Service', { spec: { type: 'NodePort', clusterIP, ports: [{ port: 80, nodePort: 30071 }] } });

const cases = [
  ["a Job's template", 're-created', (it) => job(it, 'one'), (it) => job(it, 'two')],
  ["a Deployment's selector", 're-created', deploy('one'), deploy('two')],
  ["a StatefulSet's claims", 're-created', statefulSet('1Gi'), statefulSet('3Gi')],
  ["a Secret's type", 're-created', secret, (it) => ({ ...secret(it), type: 'example.com/token' })],
  [
    'a sealed ConfigMap',
    're-created',
    (it) => ({ ...configMap(it), immutable: true }),
    (it) => ({ ...configMap(it, { key: 'two' }), immutable: true }),
  ],
  ["a StorageClass's parameters", 're-created', storageClass('slow'), storageClass('fast')],
  ["a Pod's command", 're-created', pod(['one']), pod(['two'])],
  ['a CEL rule with its own message', 're-created', volume({ site: 'a' }), volume({ site: 'b' })],
  ['a CEL rule with no message', 're-created', volume({ media: 'a' }), volume({ media: 'b' })],
  ['the address of a Service that pins its port', 'held', service('10.0.0.11'), service('10.0.0.12')],
  ['a bad value whose refusal says "immutable"', 'reported', volume({ title: 'a' }), volume({ title: 'root' })],
  ['a value out of range', 'reported', volume({ copies: 1 }), volume({ copies: 70 })],
  ['a wrong type', 'reported', volume({ copies: 1 }), volume({ copies: 'many' })],
  ['an unknown field', 'reported', volume({ copies: 1 }), volume({ colour: 'red' })],
  ['an immutable change with a bad one', 'reported', volume({ site: 'a' }), volume({ site: 'b', copies: 70 })],
  ['a change that needs a PUT', 'reported', deploy('one'), deploy('one', { strategy: { type: 'Recreate' } })],
];
let pairs: Map<string, object[]>;
const uids = new Map();

/** The source's Volume takes anything. The service cluster's is strict. */
function volumeDefinition(strict: boolean) {
  const crd = definition('Volume', 'Namespaced', 'refused.example.com');
  const text = (rule, message?) => ({ type: 'string', 'x-kubernetes-validations': [{ rule, message }] });
  const properties = {
    site: text('self == oldSelf', 'volumes do not travel'),
    media: text('self == oldSelf'),
    title: text("self != 'root'", 'root is kept for immutable volumes'),
    copies: { type: 'integer', maximum: 5 },
  };
  if (strict) crd.spec.versions[0].schema.openAPIV3Schema.properties.spec = { type: 'object', properties };
  return crd;
}

beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
  await installStores(stage);
  await installDefinitions(stage.source.client, [volumeDefinition(false)]);
  await installDefinitions(stage.service.client, [volumeDefinition(true)]);
  plot = await Plot.open(stage);
  pairs = new Map(
    cases.map(([name, , ...versions], index) => {
      const metadata = { name: `case-${index}`, namespace: plot.name, labels };
      return [name, versions.map((version) => version(metadata))];
    }),
  );
  const orphaning = {
    name: 'orphaning',
    namespace: plot.name,
    labels,
    annotations: { [sourceKeys.propagation]: 'orphan' },
  };
  pairs.set('orphaning', [statefulSet('1Gi')(orphaning), statefulSet('3Gi')(orphaning)]);

  const kinds = new Map([...pairs.values()].map(([{ apiVersion, kind }]) => [kind, { apiVersion, kind }]));
  const resources = [...kinds.values()].map((kind) => ({ ...kind, selector: { matchLabels: labels } }));
  const spec = { resources, syncOptions: ['Force=if-immutable-fields-updated'] };
  await plot.configure(spec);
  await Promise.all([...pairs].map(async ([name, [before]]) => uids.set(name, (await plot.copy(before)).metadata.uid)));
  await plot.pinRollingUpdate(pairs.get('a change that needs a PUT')[0]);
  uids.set('pod', (await stage.service.until({ ...podKind, namespace: plot.name, name: 'orphaning-0' })).metadata.uid);

  // The source's server refuses most of these changes too, so each source is replaced, as by a restore.
  await plot.configure({ ...spec, suspend: true });
  for (const [before, after] of pairs.values()) {
    await stage.source.patch(before, { metadata: { finalizers: null } });
    await stage.source.delete(before);
    await stage.source.gone(before);
    await stage.source.apply(after);
  }
  await plot.configure(spec);
});
afterAll(() => stage.close());

/** All cases share one namespace, whose steps take turns when the server is slow. */
const recreated = (source, uid) => stage.service.until(source, (it) => it.metadata.uid !== uid, 90_000);

describe.concurrent('under Force=if-immutable-fields-updated', () => {
  test.each(cases)('%s: %s', async (name, effect) => {
    const [, after] = pairs.get(name);
    if (effect === 'reported') {
      expect(await stage.source.event(after, 'UpdateRefused')).toContain('The refusal: ');
      expect((await stage.service.get(after))?.metadata.uid).toBe(uids.get(name));
      expect(plot.sent('delete', after)).toEqual([]);
      return;
    }
    if (effect === 'held') {
      expect((await stage.held(after)).metadata.uid).toBe(uids.get(name));
      await stage.approve(after);
    }
    const { stringData: _, metadata: __, ...content } = after;
    expect(await recreated(after, uids.get(name))).toMatchObject(content);
    await stage.source.event(after, 'Recreated');
    // A controller's write of the copy's status makes a DELETE miss its precondition, and it is sent again.
    const deletes = plot.sent('delete', after).filter(({ responseStatus }) => responseStatus.code !== 409);
    if (after.metadata.namespace) expect(deletes).toHaveLength(1);
  });

  test('with orphan, a StatefulSet is re-created around its pods', async () => {
    const copy = await recreated(pairs.get('orphaning')[1], uids.get('orphaning'));
    const { metadata } = await stage.service.until(
      { ...podKind, namespace: plot.name, name: 'orphaning-0' },
      (it) => it.metadata.ownerReferences?.[0].uid === copy.metadata.uid,
    );
    expect(metadata.uid).toBe(uids.get('pod'));
  });

  test("an admission policy's refusal re-creates the copy only if it would admit a new one", async () => {
    const guarded = await Plot.open(stage, { syncOptions: ['Force=if-immutable-fields-updated'] }, [configMapKind]);
    const map = (name, key) => configMap({ name, namespace: guarded.name }, { key });
    const [fixed, banned] = await Promise.all(['fixed', 'banned'].map((name) => guarded.copy(map(name, 'one'))));

    const admission = (kind, spec) =>
      stage.service.apply(object('admissionregistration.k8s.io/v1', kind, { spec })({ name: guarded.name }));
    await admission('ValidatingAdmissionPolicy', {
      matchConstraints: {
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': guarded.name } },
        resourceRules: [
          { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['configmaps'] },
        ],
      },
      validations: [
        { expression: "object.data.key != 'bad'", message: 'bad is for immutable maps', reason: 'Forbidden' },
        {
          expression: 'oldObject == null || object.data == oldObject.data',
          message: 'written once',
          reason: 'Forbidden',
        },
      ],
    });
    await admission('ValidatingAdmissionPolicyBinding', { policyName: guarded.name, validationActions: ['Deny'] });
    await waitFor('the policy to take effect', () =>
      stage.service.client.create(map('probe', 'bad'), { dryRun: true }).then(
        () => false,
        (error) => error.code === 403,
      ),
    );

    await Promise.all([map('fixed', 'two'), map('banned', 'bad')].map(stage.source.apply));
    expect((await recreated(fixed, fixed.metadata.uid)).data).toEqual({ key: 'two' });
    expect(await stage.source.event(fixed, 'Recreated')).toContain('written once');
    expect(await stage.source.event(banned, 'UpdateRefused')).toContain('bad is for immutable maps');
    expect([fixed, banned].map((copy) => guarded.sent('delete', copy).length)).toEqual([1, 0]);
  });
});
