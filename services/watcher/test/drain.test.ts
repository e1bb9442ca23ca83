import { copySetKind, finalizerOf, SET_FINALIZER } from '@kascade/api';
import { Catalog, describeSource, Inventory } from '@kascade/inventory';
import { expect, test } from 'vitest';
import { hasDrained } from '../src/sets/drain.ts';

const identity = { agent: 'east', agentNamespace: 'kascade-system' };
const kind = { apiVersion: 'v1', kind: 'Secret' };
const endpoint = 'shard';

test('a deleted set waits for an endpoint whose workspaces cannot be listed', () => {
  const inventory = new Inventory(identity, { onKcp: true });
  const metadata = { name: 'set', finalizers: [SET_FINALIZER], deletionTimestamp: '2026-01-01T00:00:00Z' };
  inventory.configure(new Catalog(identity, [{ ...copySetKind, metadata, spec: { resources: [kind] } }], undefined));
  inventory.setWorkspaceListing(true, new Set([endpoint]));
  inventory.setServiceWatch(kind, { state: 'listed', plural: 'secrets' });
  inventory.setSourceWatch(kind, endpoint, { state: 'listed', plural: 'secrets' });
  const name = { workspace: 'shop', namespace: 'team', name: 'key' };
  const put = (finalizers: string[]) =>
    inventory.putSource(
      kind,
      endpoint,
      name,
      describeSource(identity.agent, kind, { metadata: { uid: 'key', finalizers } }),
    );
  const drained = () => hasDrained(inventory.snapshot, inventory.snapshot.catalog.get('set'), kind);

  put([finalizerOf(identity.agent)]);
  expect(drained()).toBe(false);
  const shop = { workspace: 'shop', endpoint, exported: [], whole: ['secrets.'], partial: [] };
  inventory.putWorkspaces(endpoint, new Map([['shop', shop]]));
  inventory.setWorkspaceListing(true, new Set());
  expect(drained()).toBe(false);
  put([]);
  expect(drained()).toBe(true);
});
