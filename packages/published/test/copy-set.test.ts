import { expect, test } from 'vitest';
import { copySetOf, PublishedResource, publishedResourceKind, type Types } from '../src/index.ts';

const resource = { apiGroup: 'example.com', version: 'v1', kind: 'Database' };
const convert = (spec: object, types?: Types, name = 'databases') =>
  copySetOf(
    PublishedResource.parse({ ...publishedResourceKind, metadata: { name }, spec: { resource, ...spec } }),
    types,
  );

test("api-syncagent's habits are spelt out", () => {
  expect(convert({ fieldOfANewerCrd: true })).toEqual({
    outcome: 'converted',
    name: 'databases',
    notes: [],
    spec: {
      replaces: 'api-syncagent',
      naming: 'api-syncagent',
      resources: [{ apiVersion: 'example.com/v1', kind: 'Database', syncStatus: true, drift: 'keep' }],
      syncOptions: [
        'Prune=if-requested',
        'Delete=always',
        'Replace=if-requested',
        'Force=if-requested',
        'Adopt=always',
      ],
      locked: ['Prune', 'Delete', 'Replace', 'Force', 'Adopt', 'Propagation', 'GracePeriod'],
      garbageCollect: { propagation: 'auto', onSetDelete: 'retain' },
    },
  });
});

test('long names give valid names that differ', () => {
  const names = ['a', 'b'].map((last) => convert({}, {}, `${'x'.repeat(53)}.${'y'.repeat(20)}${last}`).name);
  expect(names).toEqual(Array(2).fill(expect.stringMatching(/^x{53}-[0-9a-f]{8}$/)));
  expect(names[0]).not.toBe(names[1]);
});

const labels = { matchLabels: { app: 'db' } };
const cel = { path: 'spec.size', expression: '1' };
const regex = { pattern: '^a', replacement: 'b' };

test.each([
  [{ naming: { namespace: '{{ .ClusterName }}', name: '' }, filter: { resource: {}, namespace: null } }, {}],
  [{ naming: { name: '$remoteName' } }, { naming: { name: '$remoteName' } }],
  [{ naming: { namespace: 'a-{{ .ClusterName }}' } }, { naming: { namespace: 'a-{{ .ClusterName }}' } }],
  [{ filter: { resource: labels, namespace: labels } }, { selector: labels, namespaceSelector: labels }],
  [{ projection: { plural: 'dbs', scope: 'Cluster', shortNames: null }, enableWorkspacePaths: true }, {}],
  [
    { projection: { group: 'db.example', versions: { v1: 'v2' }, kind: 'Store' } },
    { apiVersion: 'db.example/v2', kind: 'Store', copyAs: { apiVersion: 'example.com/v1', kind: 'Database' } },
  ],
  [
    { resource: { apiGroup: '', versions: ['v1'], kind: 'Secret' }, projection: { group: 'db.example' } },
    { apiVersion: 'db.example/v1', kind: 'Secret', copyAs: { apiVersion: 'v1', kind: 'Secret' } },
  ],
  [
    { mutation: { spec: [{ cel }, { cel, delete: { path: 'a' } }], status: [] } },
    { mutation: { spec: [{ cel }, { delete: { path: 'a' } }] } },
  ],
])('the entry for %j', (spec, expected) => {
  expect(convert(spec).spec.resources).toEqual([{ ...convert({}).spec.resources[0], ...expected }]);
});

test('the versions that discovery found win', () => {
  const spec = { resource: { ...resource, version: undefined, versions: ['v1', 'v2'] } };
  expect(convert(spec).notes).toMatchObject([{ message: 'the set reads and writes objects as v1' }]);
  expect(convert(spec, { versions: { service: 'v2', source: 'v3' } })).toMatchObject({
    notes: [],
    spec: { resources: [{ apiVersion: 'example.com/v3', copyAs: { apiVersion: 'example.com/v2' } }] },
  });
});

test('one that is not to sync is suspended', () => {
  expect(convert({ synchronization: {} }).spec.suspend).toBe(true);
});

const byTemplate = { template: { template: 'login' } };
const related = (fields: object) => ({
  related: [{ identifier: 'login', origin: 'kcp', kind: 'Secret', object: byTemplate, ...fields }],
});
const typed = (resource: string, group?: string) => ({ kind: undefined, group, version: 'v1', resource });
const kindOf: Types['kindOf'] = (side, type) => (side === 'service' && type.resource === 'keys' ? 'Key' : undefined);
const secret = { apiVersion: 'v1', kind: 'Secret' };

test.each([
  [{ cleanup: true, watch: { byOwner: {} } }, {}],
  [{ origin: 'service' }, { origin: 'service', ownership: 'any', cleanup: false }],
  [
    { syncStatus: true, mutation: { status: [{ cel }] } },
    { syncStatus: true, mutation: { status: [{ cel }] } },
  ],
  [
    { ...typed('configmaps'), projection: { resource: 'secrets' } },
    { kind: 'ConfigMap', copyAs: secret },
  ],
  [
    { ...typed('keys', 'a.example'), identityHash: 'abc', projection: { group: 'b.example' } },
    { apiVersion: 'a.example/v1', kind: 'Key', copyAs: { apiVersion: 'b.example/v1', kind: 'Key' } },
  ],
  [
    { object: { ...byTemplate, reference: { path: 'spec.users.#.secret', regex } } },
    { template: undefined, path: 'spec.users.#.secret', regex },
  ],
  [
    { object: { selector: { ...labels, rewrite: { template: { template: '{{ .Value }}' } } } } },
    { template: undefined, selector: labels },
  ],
  [
    { object: { ...byTemplate, namespace: { selector: { ...labels, rewrite: { regex, ...byTemplate } } } } },
    { namespace: { selector: labels, rewrite: { regex } } },
  ],
])('the related entry for %j', (fields, expected) => {
  expect(convert(related(fields), { kindOf }).spec.resources[0].related).toEqual([
    { name: 'login', origin: 'source', ...secret, template: 'login', ...expected },
  ]);
});

test.each([
  ['spec.resource.versions', { resource: { ...resource, version: undefined } }],
  ['spec.mutation.status.1', { mutation: { status: [{ cel }, {}] } }],
  ['spec.related.0', related({ kind: undefined })],
  ['spec.related.0.resource', related(typed('keys', 'a.example'))],
  ['spec.related.0.projection', related({ projection: { resource: 'keys' } })],
  ['spec.related.0.object', related({ object: {} })],
  ['spec.related.0.object.namespace.selector', related({ object: { ...byTemplate, namespace: { selector: {} } } })],
  ['spec', { filter: { resource: { matchExpressions: [{ key: 'a', operator: 'Is' }] } } }],
])('%s is refused', (field, spec) => {
  expect(convert(spec).problems.map(({ path }) => path.join('.'))).toEqual([field]);
});
