import { linkKeys, markKeys, SET_FINALIZER } from '@kascade/api';
import { Catalog, describeServiceObject, Inventory } from '@kascade/inventory';
import { expect, test } from 'vitest';
import { replicaOf } from './replica.ts';

const identity = { agent: 'eu', agentNamespace: 'kascade-system' };
const kind = { apiVersion: 'v1', kind: 'ConfigMap' };
const listed = { state: 'listed' };
const failed = { state: 'failed', problem: 'connection refused' };

const set = {
  metadata: { name: 'all', resourceVersion: '1', generation: 1, finalizers: [SET_FINALIZER] },
  spec: { resources: [kind], deletionBudget: { max: 10, per: '1h' } },
  status: { kinds: [kind], budget: { spent: [], exhausted: true, approved: true } },
};

const copyWith = (hold) => ({
  ...kind,
  metadata: {
    name: 'data',
    namespace: 'team',
    uid: 'copy',
    resourceVersion: '1',
    labels: { [linkKeys.agentLabel]: identity.agent, [markKeys.setLabel]: 'all' },
    annotations: {
      [linkKeys.name]: 'data',
      [linkKeys.namespace]: 'team',
      [markKeys.hold]: JSON.stringify({ id: 'id', step: 'prune', reason: 'held', ...hold }),
    },
  },
});

/** Whether a watcher that has just started, and sees this, gives the set a new budget. */
async function renews({ source = listed, service = listed, copy }) {
  const inventory = new Inventory(identity);
  inventory.configure(new Catalog(identity, [set], undefined));
  inventory.setSourceWatch(kind, '', source);
  inventory.setServiceWatch(kind, service);
  if (copy) inventory.putServiceObject(kind, describeServiceObject(identity.agent, kind, copy));

  const patches = await replicaOf(inventory).report();
  expect(patches).toHaveLength(1);
  return patches[0].status.budget === null;
}

test.each([
  ['is renewed once it holds nothing', {}, true],
  ['is renewed though a copy awaits its confirm', { copy: copyWith({}) }, true],
  ['stays spent while it holds a copy', { copy: copyWith({ budget: true }) }, false],
  ['stays spent while the source of that copy is away', { source: failed, copy: copyWith({ budget: true }) }, false],
  ['stays spent while the copies cannot be listed', { service: failed }, false],
])('after an approval, a budget %s', async (_, seen, expected) => {
  expect(await renews(seen)).toBe(expected);
});
