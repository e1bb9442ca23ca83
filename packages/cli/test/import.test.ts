import { readFileSync } from 'node:fs';
import { parseDocuments } from '@kascade/operations/documents';
import { decide } from '@kascade/rules';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { convert } from '../src/import/convert.ts';

const example = (name: string) => readFileSync(new URL(`../../../examples/import/${name}`, import.meta.url), 'utf8');
const fromText = (text: string) => convert(parseDocuments(text, 'in.yaml'), 'kascade-system');
const from = (document: object) => fromText(JSON.stringify(document));

const configMap = { apiVersion: 'v1', kind: 'ConfigMap' };
const component = (name: string, ...objects: object[]) => ({ name, type: 'k8s-objects', properties: { objects } });
const collecting = (properties: object) => ({ policies: [{ type: 'garbage-collect', properties }] });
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

  test('reads the same with a BOM and CRLF', () => {
    const text = example('application.yaml');
    expect(fromText(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(fromText(text));
  });
});

describe('a PublishedResource', () => {
  test("has api-syncagent's defaults written out", () => {
    const { source, service } = fromText(example('published-resource.yaml'));
    expect(source).toEqual([]);
    expect(service[0].spec).toMatchObject({
      naming: 'api-syncagent',
      garbageCollect: { propagation: 'background', onSetDelete: 'retain' },
      resources: [
        {
          apiVersion: 'example.com/v1',
          kind: 'Database',
          syncStatus: true,
          related: [
            { name: 'password', origin: 'source', kind: 'Secret', reference: 'spec.passwordSecret' },
            { name: 'connection', origin: 'service', kind: 'Secret', cleanup: false },
          ],
        },
      ],
    });
  });

  const labels = { matchLabels: { app: 'db' } };
  test.each([
    [{ naming: { namespace: '{{.Object.metadata.namespace }}', name: '$remoteName' } }, { naming: 'same' }],
    [{ synchronization: { enabled: false } }, { suspend: true }],
    [{ filter: { resource: labels }, projection: { plural: 'dbs' } }, { resources: [{ selector: labels }] }],
    [
      related({ reference: { path: 'spec.users.#.secret' } }),
      { resources: [{ related: [{ reference: 'spec.users.secret' }] }] },
    ],
    [
      related({ selector: { ...labels, rewrite: { template: { template: '{{ .Value }}' } } } }, { cleanup: true }),
      { resources: [{ related: [{ selector: labels, cleanup: true }] }] },
    ],
  ])('%j', (spec, expected) => expect(from(published(spec)).service[0].spec).toMatchObject(expected));
});

test.each([
  ['spec.components[0].type', application({ components: [{ name: 'web', type: 'webservice' }] })],
  ['spec.components[0].traits', application({ components: [{ ...component('web'), traits: [{ type: 'scaler' }] }] })],
  ['spec.components[0].dependsOn', application({ components: [{ ...component('web'), dependsOn: ['db'] }] })],
  ['spec.components[1].properties.objects[0]', application({ components: Array(2).fill(component('a', configMap)) })],
  ['spec.components[0].properties.objects[0]', application({}, { namespace: 'kube-system' })],
  ['spec.workflow', application({ workflow: { steps: [{ type: 'suspend' }] } })],
  ['spec.policies[0].type', application({ policies: [{ type: 'topology' }] })],
  ['spec.policies[0].properties.order', application(collecting({ order: 'dependency' }))],
  ['rules[0].propagation', application(collecting({ rules: [{ selector: {}, propagation: 'foreground' }] }))],
  ['rules[0].selector.componentName', application(collecting({ rules: [{ selector: { componentName: ['a'] } }] }))],
  ['selector.resourceTypes', application(collecting({ rules: [{ selector: { resourceTypes: ['configmap'] } }] }))],
  ['metadata.name', application({}, { name: 'x'.repeat(64) })],
  ['kind', configMap],
  ['spec.resource.versions', published({ resource: { apiGroup: 'example.com', kind: 'Database' } })],
  ['spec.naming', published({ naming: { name: '$remoteNameHash' } })],
  ['spec.mutation', published({ mutation: { spec: [{ delete: { path: 'spec.size' } }] } })],
  ['spec.projection.kind', published({ projection: { kind: 'Store' } })],
  ['spec.enableWorkspacePaths', published({ enableWorkspacePaths: true })],
  ['spec.filter.namespace', published({ filter: { namespace: { matchLabels: { tier: 'gold' } } } })],
  ['object.template', published(related({ template: { template: 'login' } }))],
  ['object.reference.path', published(related({ reference: { path: 'spec.users.0.secret' } }))],
  ['object.reference.path', published(related({ reference: { path: 'metadata.name' } }))],
  ['object.reference.regex', published(related({ reference: { path: 'spec.a', regex: { replacement: 'b' } } }))],
  ['object.selector.matchLabels', published(related({ selector: { matchLabels: { a: '{{ .ClusterName }}' } } }))],
  ['related[0].resource', published(related({ reference: { path: 'spec.a' } }, { kind: undefined, resource: 'keys' }))],
  ['related[0].kind', published(related({ reference: { path: 'spec.a' } }, { kind: 'Certificate' }))],
  ['related[0].group', published(related({ reference: { path: 'spec.a' } }, { group: 'example.com', kind: 'Secret' }))],
])('import fails on %s', (field, document) => expect(() => from(document)).toThrow(`${field}: `));

test('one failure names the fields of every document, by line', () => {
  const text = `${example('application.yaml')}  workflow: {ref: release}\n---\n${example('published-resource.yaml')}  typo: 1\n`;
  expect(() => fromText(text)).toThrow(/in\.yaml:44: spec\.workflow: .*\n.*in\.yaml:\d+: spec\.typo: /);
});
