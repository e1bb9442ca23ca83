import { once } from 'node:events';
import { kindKey } from '@kascade/api';
import { expect, test, vi } from 'vitest';
import { Catalog } from '../src/join/catalog.ts';
import { Inventory } from '../src/join/inventory.ts';
import { feedSources } from '../src/track/feeds.ts';

const identity = { agent: 'east', agentNamespace: 'kascade-system' };
const place = { namespace: 'team', name: 'orders' };
const secret = { apiVersion: 'v1', kind: 'Secret', workspace: '', namespace: 'team', name: 'key' };

function catalogOf(kind) {
  const related = [
    { name: 'password', origin: 'source', apiVersion: 'v1', kind: 'Secret', reference: 'spec.password' },
  ];
  return new Catalog(identity, [{ metadata: { name: 'set' }, spec: { resources: [{ ...kind, related }] } }], undefined);
}

test('a kind that moves to another version leaves no primary of the old one behind', async () => {
  const kind = { apiVersion: 'example/v1', kind: 'Database' };
  const inventory = new Inventory(identity);
  inventory.configure(catalogOf(kind));
  const shelf = inventory.shelves.get(kindKey(kind));
  const marks = { set: 'set', policy: {}, uses: [{ kind: 'Secret', reference: 'spec.password', name: 'key' }] };
  inventory.putServiceObject(shelf, place, { copy: { uid: 'copy', place, marks }, of: { ...place, workspace: '' } });

  const stop = new AbortController();
  const client = {
    with: () => client,
    resolve: async () => kind,
    async listPages(_collection, _options, onPage) {
      onPage([{ metadata: { ...place, uid: 'source' }, spec: { password: 'key' } }]);
      return '1';
    },
    watch: () => once(stop.signal, 'abort'),
  };
  const plan = inventory.catalog.plans().get(kindKey(kind));
  const feeding = feedSources({ inventory, shelf, plan, client, signal: stop.signal }, '');
  await vi.waitUntil(() => shelf.sourceFeeds.get('').state === 'listed');
  expect(inventory.relations.referrersOf(secret)).toHaveLength(1);

  inventory.configure(catalogOf({ ...kind, apiVersion: 'example/v2' }));
  stop.abort();
  await feeding;
  expect(inventory.relations.referrersOf(secret)).toEqual([]);
});
