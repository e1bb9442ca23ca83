import { readFileSync } from 'node:fs';
import { parseDocuments } from '@kascade/operations/documents';
import { startingPolicy } from '@kascade/published';
import { decide } from '@kascade/rules';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { convert } from '../src/import/convert.ts';

const example = (name: string) => readFileSync(new URL(`../../../examples/import/${name}`, import.meta.url), 'utf8');
const fromText = (text: string) => convert(parseDocuments(text, 'in.yaml'), 'kascade-system');
const from = (document: object) => fromText(JSON.stringify(document));

const configMap = { apiVersion: 'v1', kind: 'ConfigMap' };
const component = (name: string, ...objects: object[]) => ({ name, type: 'k8s-objects', properties: { objects } });
const policy = (type: string, properties: object = {}) => ({ type, properties });
const collecting = (properties: object) => ({ policies: [policy('garbage-collect', properties)] });
const applyingOnce = (rules?: object[]) => ({ policies: [policy('apply-once', { enable: true, rules })] });
const application = (spec: object = {}, metadata: object = {}) => ({
  apiVersion: 'core.oam.dev/v1beta1',
  kind: 'Application',
  metadata: { name: 'shop', ...metadata },
  spec: { components: [component('web', configMap)], ...spec },
});
const published = (spec: object) => ({
  apiVersion: 'syncagent.kcp.io/v1alpha1',
  kind: 'PublishedResource',
  metadata: { name: 'databases' },
  spec: { resource: { apiGroup: 'example.com', version: 'v1', kind: 'Database' }, ...spec },
});
const related = (object: object, more: object = {}) => ({
  related: [{ identifier: 'login', origin: 'service', kind: 'Secret', object, ...more }],
});

describe('an Application', () => {
  test('has its objects named, placed and labelled as KubeVela does', () => {
    const annotations = { team: 'a', drop: 'x', 'filter.oam.dev/annotation-keys': 'drop' };
    const { source, service, notes } = from(
      application(
        { components: [component('web', configMap, { ...configMap, metadata: { namespace: 'other' } })] },
        { namespace: 'prod', labels: { tier: 'gold' }, annotations },
      ),
    );
    const identity = { 'app.oam.dev/name': 'shop', 'app.oam.dev/namespace': 'prod' };
    const shared = { ...identity, tier: 'gold', 'app.oam.dev/component': 'web' };
    expect(source.map((it) => it.metadata)).toEqual([
      {
        name: 'web',
        namespace: 'prod',
        annotations: { team: 'a' },
        labels: { ...shared, 'app.oam.dev/resourceType': 'WORKLOAD', 'workload.oam.dev/type': 'k8s-objects' },
      },
      {
        name: 'web-auxiliaryworkload-1',
        namespace: 'other',
        annotations: { team: 'a' },
        labels: {
          ...shared,
          'app.oam.dev/resourceType': 'TRAIT',
          'trait.oam.dev/type': 'AuxiliaryWorkload',
          'trait.oam.dev/resource': 'objects-1',
        },
      },
    ]);
    expect(service[0].metadata.name).toBe('shop.prod');
    expect(service[0].spec.resources).toEqual([
      { ...configMap, namespaces: ['prod', 'other'], selector: { matchLabels: identity } },
    ]);
    expect(notes).toEqual([expect.stringContaining('objects[1]: is named web-auxiliaryworkload-1')]);
  });

  test('says that orphan becomes Delete=never', () => {
    const { notes } = from(
      application(collecting({ rules: [{ selector: { oamTypes: ['X'] }, propagation: 'orphan' }] })),
    );
    expect(notes).toEqual([expect.stringContaining('rules[0].propagation: orphan becomes Delete=never')]);
  });

  test('keeps, prunes and cascades as KubeVela does, under any list of rules', () => {
    const rule = fc.record(
      {
        selector: fc.record({ componentNames: fc.subarray(['a', 'b']) }),
        strategy: fc.constantFrom('onAppUpdate', 'onAppDelete', 'never'),
        propagation: fc.constantFrom('cascading', 'orphan'),
      },
      { requiredKeys: ['selector'] },
    );
    const agrees = (rules, keepLegacyResource) => {
      const components = [component('a', configMap), component('b', configMap)];
      const { source, service } = from(application({ components, ...collecting({ rules, keepLegacyResource }) }));
      for (const { metadata } of source) {
        const matching = rules.filter(({ selector }) => selector.componentNames.includes(metadata.name));
        const strategy = matching[0]?.strategy ?? 'onAppUpdate';
        const propagation = matching.find((it) => it.propagation)?.propagation;
        const kept = strategy === 'never' || propagation === 'orphan';

        const policy = { labels: metadata.labels, syncOptions: metadata.annotations?.['kascade.dev/sync-options'] };
        const { settings } = decide(
          {
            object: { ...configMap, ...metadata, workspace: '' },
            source: { policy, deletedAt: '2025-01-01T00:00:00Z' },
          },
          { agent: 'eu', set: { name: 'shop', spec: service[0].spec }, defaults: {} },
        );
        expect(settings.Delete.value).toBe(kept ? 'never' : 'always');
        if (kept) continue;
        expect(settings.Prune.value).toBe(strategy === 'onAppUpdate' && !keepLegacyResource ? 'always' : 'never');
        expect(settings.Propagation.value).toBe(propagation ? 'background' : 'auto');
      }
    };
    fc.assert(fc.property(fc.array(rule, { maxLength: 4 }), fc.boolean(), agrees), { seed: 1, numRuns: 300 });
  });

  test('has its values read as kubectl reads them', () => {
    const values = 'mode: 0644, big: 9007199254740993, flag: yes, day: 2024-01-02, time: 12:30';
    const text = JSON.stringify(application({ components: [component('web', { ...configMap, spec: 0 })] }));
    expect(fromText(text.replace('"spec":0', `"spec": {${values}}`)).source[0].spec).toEqual({
      mode: 420,
      big: 9007199254740993n,
      flag: true,
      day: '2024-01-02',
      time: '12:30',
    });
  });

  test.each(['\r\n', '\r'])('reads the same with a BOM and lines that end in %j', (end) => {
    const text = example('application.yaml');
    expect(fromText(`\ufeff${text.replaceAll('\n', end)}`)).toEqual(fromText(text));
  });
});

describe('an Application that KubeVela has to render', () => {
  const web = { name: 'web', type: 'webservice', traits: [{ type: 'gateway' }, { type: 'homemade' }] };
  const rendered = (kind: string, component: string, name = 'shop') => ({
    apiVersion: 'example.com/v1',
    kind,
    metadata: {
      name: component,
      namespace: 'prod',
      labels: { 'app.oam.dev/name': name, 'app.oam.dev/namespace': 'prod', 'app.oam.dev/component': component },
    },
  });
  const withRendered = (document: object, ...objects: object[]) => {
    const text = objects.map((it) => `---\n# Application(shop)\n---\n\n${JSON.stringify(it)}\n\n---\n`).join('');
    return convert(parseDocuments(JSON.stringify(document), 'in.yaml'), 'agent', parseDocuments(text, 'out.yaml'));
  };

  test('gives its set with the kinds that are known, and says what is missing', () => {
    const patched = { ...component('patched', configMap), traits: [{ type: 'labels' }] };
    const { source, service, notes } = from(application({ components: [web, patched, component('plain', configMap)] }));
    expect(source.map(({ metadata }) => metadata.name)).toEqual(['plain']);
    expect(service[0].spec.resources.map(({ kind }) => kind)).toEqual([
      'ConfigMap',
      'Deployment',
      'Service',
      'Ingress',
    ]);
    expect(notes).toEqual([
      expect.stringMatching(/components\[0\]: its objects are left out.*--rendered/),
      expect.stringMatching(/components\[1\]: its objects are left out/),
      expect.stringMatching(/traits\[1\]: the kinds of homemade are not known/),
    ]);
  });

  test('takes its objects and its namespace from the rendered file, once each', () => {
    const own = [rendered('Server', 'web'), rendered('Route', 'web')];
    const { source, service, notes } = withRendered(
      application({ components: [web] }),
      ...own,
      ...own,
      rendered('Server', 'web', 'other'),
    );
    expect(source).toEqual(own);
    expect(service[0].metadata.name).toBe('shop.prod');
    expect(service[0].spec.resources).toMatchObject([{ kind: 'Server', namespaces: ['prod'] }, { kind: 'Route' }]);
    expect(notes).toEqual([expect.stringMatching(/^out.yaml:\d+: is left out/)]);
  });

  test('fails on a rendered file that lacks a component', () => {
    expect(() => withRendered(application({ components: [web] }), rendered('Server', 'old'))).toThrow(
      'components[0]: has no object in the --rendered file',
    );
  });
});

describe("an Application's other policies", () => {
  test('are notes if they bear on neither deletion nor updates', () => {
    const policies = [policy('topology', { clusters: ['eu'] }), policy('homemade')];
    const { service, notes } = from(application({ policies, workflow: { steps: [{ type: 'deploy' }] } }));
    expect(service).toEqual(from(application()).service);
    expect(notes).toEqual(
      ['policies[0]', 'policies[1]', 'workflow'].map((it) => expect.stringContaining(`${it}: is left out`)),
    );
  });

  test('apply-once becomes drift: keep, or an entry for each rule before the plain one', () => {
    expect(from(application(applyingOnce())).service[0].spec.resources).toMatchObject([{ drift: 'keep' }]);
    const path = ['spec.containers[0].image', 'metadata.annotations[example.com/key]'];
    const rules = [
      { selector: { componentNames: ['web'] }, strategy: { path } },
      { selector: { resourceTypes: ['Secret'] }, strategy: { path: ['data'] } },
      { selector: { oamTypes: ['TRAIT'] }, strategy: { path: ['*'], affect: 'onStateKeep' } },
    ];
    const { resources } = from(application(applyingOnce(rules))).service[0].spec;
    expect(resources.map((it) => [it.selector.matchExpressions?.[0].key, it.drift, it.ignoreDifferences])).toEqual([
      [
        'app.oam.dev/component',
        undefined,
        { jsonPointers: ['/spec/containers/0/image', '/metadata/annotations/example.com~1key'] },
      ],
      ['app.oam.dev/resourceType', 'keep', undefined],
      [undefined, undefined, undefined],
    ]);
  });

  test('order: dependency becomes depends-on, from dependsOn and from inputs', () => {
    const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'reader' } };
    const elsewhere = { ...configMap, metadata: { name: 'far', namespace: 'other' } };
    const components = [
      { ...component('web', configMap), dependsOn: ['db'] },
      { ...component('db', configMap, role, elsewhere), outputs: [{ name: 'host' }] },
    ];
    const { source, service } = from(application({ components, ...collecting({ order: 'dependency' }) }));
    expect(service[0].spec.garbageCollect.order).toBe('dependency');
    expect(source.map(({ metadata }) => metadata.annotations?.['config.kubernetes.io/depends-on'])).toEqual([
      '/namespaces/default/ConfigMap/db,rbac.authorization.k8s.io/ClusterRole/reader',
      ...Array(3).fill(undefined),
    ]);
    components[0] = { ...component('web', configMap), inputs: [{ from: 'host' }] };
    expect(from(application({ components })).service[0].spec.garbageCollect.order).toBe('dependency');
  });

  test('become rules, and sharing outranks garbage collection', () => {
    const selector = { componentNames: ['web'] };
    const rules = [{ selector }];
    const replacing = [{ selector, strategy: { op: 'replace', recreateFields: ['data'] } }];
    const policies = [
      ...['garbage-collect', 'shared-resource', 'take-over'].map((type) => policy(type, { rules })),
      policy('resource-update', { rules: replacing }),
    ];
    expect(from(application({ policies })).service[0].spec.garbageCollect.rules.map((it) => it.syncOptions)).toEqual([
      ['Delete=never'],
      ['Adopt=always'],
      ['Replace=always', 'Force=if-immutable-fields-updated'],
      ['Prune=always', 'Delete=always'],
    ]);
  });
});

describe('a PublishedResource', () => {
  test("has api-syncagent's defaults written out", () => {
    const { source, service } = fromText(example('published-resource.yaml'));
    expect(source).toEqual([]);
    expect(service[0].spec).toMatchObject({
      ...startingPolicy,
      resources: [
        {
          apiVersion: 'example.com/v1',
          kind: 'Database',
          syncStatus: true,
          related: [
            { name: 'password', origin: 'source', kind: 'Secret', path: 'spec.passwordSecret' },
            { name: 'connection', origin: 'service', kind: 'Secret', cleanup: false },
          ],
        },
      ],
    });
  });

  test('takes versions and kinds from the CRDs and the other PublishedResources in its file', () => {
    const crd = (kind: string, plural: string) => ({
      kind: 'CustomResourceDefinition',
      spec: {
        group: 'example.com',
        names: { kind, plural },
        versions: [{ name: 'v1' }, { name: 'v2', storage: true }],
      },
    });
    const type = { kind: undefined, group: 'example.com', version: 'v2', resource: 'backuppolicies' };
    const databases = published({
      resource: { apiGroup: 'example.com', kind: 'Database' },
      ...related({ template: { template: 'daily' } }, { ...type, projection: { resource: 'plans' } }),
    });
    const plans = {
      ...published({ resource: { apiGroup: 'example.com', kind: 'BackupPolicy' }, projection: { kind: 'Plan' } }),
      metadata: { name: 'plans' },
    };
    const items = [databases, plans, crd('Database', 'databases'), crd('BackupPolicy', 'backuppolicies')];
    expect(from({ kind: 'List', items }).service[0].spec.resources).toMatchObject([
      { apiVersion: 'example.com/v2', related: [{ kind: 'BackupPolicy', copyAs: { kind: 'Plan' } }] },
    ]);
  });
});

test.each([
  ['spec.components[0].type', application({ components: [{ name: 'web', type: 'unheard-of' }] })],
  ['spec.components[0].dependsOn[0]', application({ components: [{ ...component('web'), dependsOn: ['db'] }] })],
  ['spec.components[1].properties.objects[0]', application({ components: Array(2).fill(component('a', configMap)) })],
  ['spec.components[0].properties.objects[0]', application({}, { namespace: 'kube-system' })],
  ['spec.workflow.steps[0].type', application({ workflow: { steps: [{ type: 'suspend' }] } })],
  ['spec.policies[0].type', application({ policies: [{ type: 'GarbageCollect' }] })],
  [
    'spec.policies[0].properties.rules',
    application({ policies: [policy('read-only', { rules: [{ selector: { oamTypes: ['X'] } }] })] }),
  ],
  ['selector.resourceNames', application(applyingOnce([{ selector: { resourceNames: ['web'] } }]))],
  [
    'spec.components[0].properties.object',
    application({ components: [{ ...component('web'), properties: { objects: [], object: {} } }] }),
  ],
  ['rules[0].propagation', application(collecting({ rules: [{ selector: {}, propagation: 'foreground' }] }))],
  ['rules[0].selector.componentName', application(collecting({ rules: [{ selector: { componentName: ['a'] } }] }))],
  ['selector.resourceTypes', application(collecting({ rules: [{ selector: { resourceTypes: ['configmap'] } }] }))],
  ['metadata.name', application({}, { name: 'x'.repeat(64) })],
  ['kind', configMap],
  ['spec.resource.versions', published({ resource: { apiGroup: 'example.com', kind: 'Database' } })],
  ['spec.mutation.spec[0].replace', published({ mutation: { spec: [{ replace: {} }] } })],
  ['related[0].kind', published(related({ reference: { path: 'spec.a' } }, { kind: 'Certificate' }))],
])('import fails on %s', (field, document) => expect(() => from(document)).toThrow(`${field}: `));

test('one failure names the fields of every document, by line', () => {
  const text = `${example('application.yaml')}  workflow: {ref: release}\n---\n${example('published-resource.yaml')}  typo: 1\n`;
  expect(() => fromText(text)).toThrow(/in\.yaml:44: spec\.workflow: .*\n.*in\.yaml:\d+: spec\.typo: /);
});
