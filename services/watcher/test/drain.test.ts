import { copySetKind, finalizerOf, SET_FINALIZER } from '@kascade/api';
import { Catalog, describeSource, Inventory } from '@kascade/inventory';
import { expect, test } from 'vitest';
import { isDrained } from '../src/drain.ts';

const identity = { agent: 'east', agentNamespace: 'kascade-system' };
const kind = { apiVersion: 'v1', kind: 'Secret' };
const endpoint = 'shard';

test('a deleted set waits for an endpoint whose workspaces cannot be listed', () => {
  const inventory = new Inventory(identity);
  const metadata = { name: 'set', finalizers: [SET_FINALIZER], deletionTimestamp: '2026-01-01T00:00:00Z' };
  inventory.configure(new Catalog(identity, [{ ...copySetKind, metadata, spec: { resources: [kind] } }], undefined));
  inventory.workspaces = { listed: true, unlisted: new Set([endpoint]), byName: new Map() };
  const shelf = inventory.shelves.get('Secret');
  shelf.serviceFeed = { state: 'listed' };
  shelf.sourceFeeds.set(endpoint, { state: 'listed' });
  const name = { workspace: 'shop', namespace: 'team', name: 'key' };
  const put = (finalizers: string[]) =>
    inventory.putSource(shelf, name, describeSource(identity.agent, kind, { metadata: { uid: 'key', finalizers } }));
  const drained = () => isDrained(inventory, inventory.catalog.get('set'), 'Secret');

  put([finalizerOf(identity.agent)]);
  expect(drained()).toBe(false);
  inventory.workspaces.unlisted.clear();
  inventory.workspaces.byName.set('shop', { workspace: 'shop', endpoint, deleting: false, whole: [], partial: [] });
  expect(drained()).toBe(false);
  put([]);
  expect(drained()).toBe(true);
});
