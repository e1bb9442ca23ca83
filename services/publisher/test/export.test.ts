import { PublishedResource } from '@kascade/published';
import { describe, expect, test } from 'vitest';
import { claimsOf, resourceOf } from '../src/export/claims.ts';
import { holderOf } from '../src/export/conflicts.ts';
import { guardKind, guardTenants } from '../src/export/guard.ts';
import { mergeOffer } from '../src/export/merge.ts';
import { schemaSpecOf } from '../src/schema/manifest.ts';
import { databases, published } from './fixtures.ts';

const [OLD, NEW] = ['v1.databases.example.com', 'v2.databases.example.com'];
const entry = (schema: string) => ({ group: 'example.com', name: schema.split('.')[1], schema, storage: { crd: {} } });
const exportWith = (spec = {}, annotations = {}) => ({
  metadata: { name: 'databases', uid: 'u', resourceVersion: '7', annotations },
  spec,
});

describe('claims', () => {
  const related = (more) => ({ related: [{ identifier: 'a', origin: 'service', object: {}, ...more }] });
  const backups = { group: 'example.com', version: 'v1', resource: 'backups' };

  test.each([
    ['nothing more', {}, 'events'],
    ['a namespace filter', { filter: { namespace: {} } }, 'events namespaces'],
    ['workspace paths', { enableWorkspacePaths: true }, 'events logicalclusters.core.kcp.io'],
    ['a related Secret', related({ kind: 'Secret' }), 'events namespaces secrets'],
    [
      'a projected type',
      related({ kind: 'Secret', projection: { resource: 'configmaps' } }),
      'events namespaces configmaps',
    ],
    ["a type of the export's own", related(backups), 'events namespaces'],
  ])('for %s', (_, spec, claimed) => {
    const claims = claimsOf(PublishedResource.parse(published(spec)).spec, new Set(['backups.example.com']));
    expect(claims.map(resourceOf).join(' ')).toBe(claimed);
  });
});

describe('merging into the export', () => {
  const offer = { schema: NEW, claims: [{ resource: 'secrets' }, { resource: 'events' }] };

  test('replaces only the schema of its own resource, and keeps every claim as it is', () => {
    const narrow = { resource: 'secrets', verbs: ['get'], defaultSelector: { matchAll: true } };
    const resources = [entry('v1.queues.example.com'), entry(OLD)];
    const change = mergeOffer(exportWith({ resources, permissionClaims: [narrow] }), offer, 'eu');
    expect(change).toMatchObject({ added: NEW, replaced: OLD, claimed: ['events'] });
    expect(change.patch).toEqual({
      metadata: {
        resourceVersion: '7',
        annotations: {
          'syncagent.kcp.io/agent-name': 'eu',
          'apis.v1alpha2.kcp.io/v1alpha1-permission-claims': '[{"resource":"events","all":true}]',
        },
      },
      spec: {
        resources: [entry(NEW), entry('v1.queues.example.com')],
        permissionClaims: [{ resource: 'events', verbs: ['*'] }, narrow],
      },
    });
  });

  test("writes nothing once all is there, also under another agent's name", () => {
    const { metadata, spec } = mergeOffer(exportWith(), offer, 'eu').patch;
    expect(mergeOffer(exportWith(spec, metadata.annotations), offer, 'us')).toBeUndefined();
  });

  test('refuses to replace virtual storage, or the identity of a claim', () => {
    const virtual = exportWith({ resources: [{ ...entry(OLD), storage: { virtual: {} } }] });
    expect(() => mergeOffer(virtual, offer, 'eu')).toThrow('virtual storage');
    const claim = { group: 'other.example', resource: 'keys', identityHash: 'a' };
    const claimed = exportWith({ permissionClaims: [{ ...claim, identityHash: 'b', verbs: ['*'] }] });
    expect(() => mergeOffer(claimed, { schema: NEW, claims: [claim] }, 'eu')).toThrow('another identityHash');
  });
});

// biome-ignore format: a table
test.each([
  ['the older, if neither has published', [{ wanted: OLD }, { wanted: NEW }], [], [undefined, 'first']],
  ['the one whose schema is exported', [{ wanted: OLD }, { wanted: NEW }], [NEW], ['second', undefined]],
  ['the one that has published it, while that changes', [{ wanted: OLD }, { wanted: NEW, published: 'v0.databases.example.com' }], [], ['second', undefined]],
  ['a broken one, while its schema is exported', [{ wanted: NEW }, { published: OLD }], [OLD], ['second', undefined]],
  ['both, if they want the same schema', [{ wanted: OLD }, { wanted: OLD }], [], [undefined, undefined]],
])('of two PublishedResources, a resource belongs to %s', (_, [first, second], exported, holders) => {
  const all = [{ name: 'first', ...first }, { name: 'second', ...second }];
  expect(all.map((it) => holderOf(it, all, exported)?.name)).toEqual(holders);
});

describe('guards', () => {
  const spec = schemaSpecOf(databases());
  const providerWith = (hasObjects: () => Promise<boolean>) => ({
    apiExport: exportWith({ resources: [entry(OLD)] }),
    schemas: [OLD],
    readSchema: async () => spec,
    hasObjects,
  });
  const inUse = providerWith(async () => true);
  const rescoped = { name: NEW, spec: { ...spec, scope: 'Cluster' } };
  const accepting = (name: string) => ({ 'kascade.dev/accept-schema': name });

  test('hold a breaking schema back while tenants have objects, or may have', async () => {
    await expect(guardTenants(inUse, rescoped)).rejects.toThrow(`kascade.dev/accept-schema=${NEW}`);
    await expect(guardTenants(inUse, rescoped, accepting(OLD))).rejects.toThrow('tenants have objects');
    const unlisted = providerWith(() => Promise.reject(new Error('403')));
    await expect(guardTenants(unlisted, rescoped)).rejects.toThrow('cannot be listed (403)');
  });

  test('let through one that is harmless, unused or accepted', async () => {
    const unused = providerWith(async () => false);
    await expect(guardTenants(inUse, { name: NEW, spec })).resolves.toBeUndefined();
    await expect(guardTenants(unused, rescoped)).resolves.toBeUndefined();
    await expect(guardTenants(inUse, rescoped, accepting(NEW))).resolves.toBeUndefined();
  });

  test('refuse a second plural for a kind of the export, but not that kind in another group', async () => {
    await expect(guardKind(inUse, { name: 'v1.dbs.example.com', spec })).rejects.toThrow('as databases.example.com');
    await expect(guardKind(inUse, { name: NEW, spec })).resolves.toBeUndefined();
    await expect(guardKind(inUse, { name: 'v1.dbs.com', spec: { ...spec, group: 'com' } })).resolves.toBeUndefined();
  });
});
