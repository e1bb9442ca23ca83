import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { isDisabled, publicationOf, unknownFieldsOf } from '../src/publication.ts';
import { breakingChanges } from '../src/schema/compatibility.ts';
import { compareVersions } from '../src/schema/crd.ts';
import { schemaFromOpenApi } from '../src/schema/from-openapi.ts';
import { schemaSpecOf } from '../src/schema/manifest.ts';
import { schemaNameOf } from '../src/schema/name.ts';
import { databases, object, published, version } from './fixtures.ts';

const publish = (spec, original: object = { spec: databases() }, status?: object) =>
  publicationOf(published(spec, status), { originalOf: async () => ({ generation: 1, ...original }) });
const selecting = (more) => ({ resource: { apiGroup: 'example.com', kind: 'Database', ...more } });

test('names a schema by the JSON that Go writes: escaped, with numeric keys sorted as text, and a newline', () => {
  const properties = { 9: { description: '<a> & b\u2028' }, 10: { maximum: 9223372036854776000n }, a: {} };
  const spec = { group: 'example.com', names: { plural: 'ports', shortNames: undefined }, properties };
  const json = String.raw`{"group":"example.com","names":{"plural":"ports"},"properties":{"10":{"maximum":9223372036854776000},"9":{"description":"\u003ca\u003e \u0026 b\u2028"},"a":{}}}`;
  const hash = createHash('sha1').update(`${json}\n`).digest('hex');
  expect(schemaNameOf(spec)).toBe(`v${hash.slice(0, 8)}.ports.example.com`);
});

test("sorts versions by Kubernetes' priority, lowest first", () => {
  const sorted = ['foo10', 'foo1', 'v11alpha2', 'v12alpha1', 'v3beta1', 'v10beta3', 'v11beta2', 'v1', 'v2', 'v10'];
  expect([...sorted].reverse().sort(compareVersions)).toEqual(sorted);
});

describe('projection', () => {
  const three = {
    spec: databases([version('v1beta1'), version('v1', { storage: true }), version('v2', { served: false })]),
  };

  test.each([
    ['all versions by default', {}, 'v1beta1 v1* v2', { service: 'v1', source: 'v1' }],
    [
      'the last served one in place of a storage version that is left out',
      selecting({ versions: ['v2', 'v1beta1', 'v9'] }),
      'v1beta1* v2',
      { service: 'v1beta1', source: 'v1beta1' },
    ],
    [
      'renamed versions in their new order',
      { projection: { versions: { v1: 'v1alpha1' } } },
      'v1alpha1* v1beta1 v2',
      { service: 'v1', source: 'v1alpha1' },
    ],
    [
      'one version under the older fields',
      { ...selecting({ version: 'v1' }), projection: { version: 'v6' } },
      'v6*',
      { service: 'v1', source: 'v6' },
    ],
  ])('publishes %s', async (_, spec, listed, synced) => {
    const publication = await publish(spec, three);
    expect(publication.spec.versions.map(({ name, storage }) => (storage ? `${name}*` : name)).join(' ')).toBe(listed);
    expect(publication.versions).toEqual(synced);
  });

  test('derives the names from a new kind, and clears short names only when told to', async () => {
    const names = { plural: 'stores', singular: 'store', kind: 'Store', listKind: 'StoreList' };
    expect((await publish({ projection: { kind: 'Store' } })).spec.names).toEqual({ ...names, shortNames: ['db'] });
    const projection = { group: 'acme.example', kind: 'Store', plural: 'storage', scope: 'Cluster', shortNames: [] };
    const { spec, schemaName } = await publish({ projection });
    expect(spec.names).toEqual({ ...names, plural: 'storage' });
    expect(spec.scope).toBe('Cluster');
    expect(schemaName).toMatch(/^v[0-9a-f]{8}\.storage\.acme\.example$/);
  });

  test.each([
    [selecting({ version: 'v1', versions: ['v1'] }), 'not both'],
    [selecting({ versions: ['v9'] }), 'no version v9, only v1beta1, v1, v2'],
    [selecting({ versions: ['v2'] }), 'none of the selected versions is served'],
    [{ projection: { version: 'v6' } }, 'renames one version, and 3 are published'],
    [{ projection: { versions: { v1beta1: 'v1' } } }, 'two versions would be named v1'],
    [{ resource: { apiGroup: 'example.com' } }, 'spec.resource.kind'],
  ])('refuses %j', (spec, message) => expect(publish(spec, three)).rejects.toThrow(message));

  test('refuses a kind of the core group that is not projected', () =>
    expect(publish({}, { spec: { ...databases(), group: '' } })).rejects.toThrow('set spec.projection.group'));

  test('keeps the schema that api-syncagent made for a built-in kind, which has no status subresource', async () => {
    const withSubresources = (subresources) => databases([version('v1', { storage: true, subresources })]);
    const [whole, bare] = [withSubresources({ status: {} }), withSubresources({})];
    const taken = { resourceSchemaName: schemaNameOf(bare) };
    expect((await publish({}, { spec: whole, builtIn: true }, taken)).schemaName).toBe(schemaNameOf(bare));
    expect((await publish({}, { spec: whole, builtIn: true })).schemaName).toBe(schemaNameOf(whole));
    // Here the CRD has gained the subresource.
    expect((await publish({}, { spec: whole }, taken)).schemaName).toBe(schemaNameOf(whole));
  });
});

test('reads `enabled` of a PublishedResource that is broken otherwise, and names a field that it ignores', () => {
  const disabled = [undefined, { enabled: true }, { enabled: false }, {}].map((synchronization) =>
    isDisabled(published({ resource: 7, synchronization })),
  );
  expect(disabled).toEqual([false, false, true, true]);
  expect(unknownFieldsOf(published())).toBeUndefined();
  expect(unknownFieldsOf(published({ naming: { prefix: 'a' } }))).toContain('prefix');
});

describe('a schema from OpenAPI', () => {
  const kind = { group: 'apps', version: 'v1', kind: 'Web' };
  const ref = (name: string, more = {}) => ({ $ref: `#/definitions/${name}`, ...more });
  const META = 'io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta';
  const PORT = 'io.k8s.api.core.v1.ContainerPort';
  const modelsWith = (spec: object) => ({
    Web: object({ spec: ref('Spec'), metadata: ref(META) }, { 'x-kubernetes-group-version-kind': [kind] }),
    Spec: object(spec, { description: 'Of the type.' }),
    [PORT]: object({ protocol: { type: 'string' }, port: { type: 'integer', format: 'int32' } }),
  });

  test('inlines types, and makes a merged list a map whose keys are required or defaulted', () => {
    const ports = {
      type: 'array',
      items: ref(PORT),
      'x-kubernetes-patch-strategy': 'merge,retainKeys',
      'x-kubernetes-list-map-keys': ['port', 'protocol'],
    };
    const surge = ref('io.k8s.apimachinery.pkg.util.intstr.IntOrString', { description: 'Of the field.' });
    const { properties } = schemaFromOpenApi(modelsWith({ surge, ports, metadata: ref(META) }), kind);
    expect(properties.metadata).toEqual({ type: 'object' });
    expect(properties.spec.description).toBe('Of the type.');
    expect(Object.keys(properties.spec.properties)).toEqual(['metadata', 'ports', 'surge']);
    expect(properties.spec.properties).toMatchObject({
      metadata: { 'x-kubernetes-preserve-unknown-fields': true },
      ports: {
        'x-kubernetes-list-type': 'map',
        items: { required: ['port'], properties: { protocol: { default: 'TCP' } } },
      },
      surge: { description: 'Of the field.', 'x-kubernetes-int-or-string': true },
    });
  });

  test('gives an atomic list no keys', () => {
    const ports = {
      type: 'array',
      items: ref(PORT),
      'x-kubernetes-list-type': 'atomic',
      'x-kubernetes-patch-merge-key': 'port',
    };
    const list = schemaFromOpenApi(modelsWith({ ports }), kind).properties.spec.properties.ports;
    expect([list['x-kubernetes-list-type'], list['x-kubernetes-list-map-keys']]).toEqual(['atomic', undefined]);
  });

  test('refuses a type that contains itself', () => {
    expect(() => schemaFromOpenApi(modelsWith({ inner: ref('Spec') }), kind)).toThrow('Spec contains itself');
  });
});

describe('a change of schema', () => {
  const text = { type: 'string' };
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const at = (name, spec, more = {}, status = text) =>
    version(name, { storage: true, schema: { openAPIV3Schema: object({ spec, status }) }, ...more });
  const v1 = (spec) => databases([at('v1', spec)]);
  const sized = object({ size: { type: 'integer' } });
  const older = at('v1', sized, { storage: false });

  // biome-ignore format: a table
  test.each([
    ['a new field', v1(sized), v1(object({ ...sized.properties, zone: text })), []],
    ['a wider type', v1(sized), v1(object({ size: { 'x-kubernetes-int-or-string': true } })), []],
    ['fields that become free-form', v1(sized), v1(open), []],
    ['another status', v1(sized), databases([at('v1', sized, {}, open)]), []],
    ['a new storage version with the same fields', v1(sized), databases([older, at('v2', sized)]), []],
    ['a dropped field', v1(sized), v1(object({})), ['v1.spec.size is dropped']],
    ['another type', v1(sized), v1(object({ size: text })), ['v1.spec.size becomes of type string']],
    ['a field dropped from the items of a list', v1({ type: 'array', items: sized }), v1({ type: 'array', items: object({}) }), ['v1.spec[].size is dropped']],
    ['free-form fields that get a schema', v1(open), v1(sized), ['v1.spec.* is dropped']],
    ['another scope', v1(sized), { ...v1(sized), scope: 'Cluster' }, ['the scope becomes Cluster']],
    ['a dropped version', v1(sized), databases([at('v2', sized)]), ['v1 is dropped']],
    ['an unserved version', v1(sized), databases([at('v1', sized, { served: false })]), ['v1 is no longer served']],
    ['a new storage version that lacks a field', v1(sized), databases([older, at('v2', object({}))]), ['v1.spec.size is dropped when read as v2']],
  ])('to %s', (_, before, after, losses) => {
    expect(breakingChanges(schemaSpecOf(before), schemaSpecOf(after))).toEqual(losses);
  });
});
