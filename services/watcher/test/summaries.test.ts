import { linkKeys, markKeys, SET_FINALIZER, SUMMARY_ANNOTATION } from '@kascade/api';
import { ALL_SHARDS, Catalog, describeServiceObject, Inventory, shardOf } from '@kascade/inventory';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { SummaryReader } from '../src/summaries/summary-reader.ts';
import { MAX_SUMMARY_BYTES, SummaryWriter } from '../src/summaries/summary-writer.ts';
import { replicaOf } from './replica.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const identity = { agent: 'eu', agentNamespace: 'kascade-system' };
const kind = { apiVersion: 'v1', kind: 'ConfigMap' };
const FAR = shardOf({ workspace: '', namespace: 'far' });
const NEAR = ALL_SHARDS.filter((shard) => shard !== FAR);
const deleting = { metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' } };

const copyIn = (namespace, { labels = {}, annotations = {} } = {}) => ({
  ...kind,
  metadata: {
    name: 'data',
    namespace,
    uid: namespace,
    resourceVersion: '1',
    labels: { [linkKeys.agentLabel]: identity.agent, [markKeys.setLabel]: 'all', ...labels },
    annotations: { [linkKeys.name]: 'data', [linkKeys.namespace]: namespace, ...annotations },
  },
});
const budgetHold = { [markKeys.hold]: JSON.stringify({ id: 'id', step: 'prune', reason: 'held', budget: true }) };

function replica(served, { metadata, spec, status, copies = [], source = { state: 'listed' } } = {}) {
  const set = {
    metadata: { name: 'all', uid: 'set', generation: 1, finalizers: [SET_FINALIZER], ...metadata },
    spec: { resources: [kind], ...spec },
    status: { kinds: [kind], ...status },
  };
  const inventory = new Inventory(identity);
  inventory.configure(new Catalog(identity, [set], undefined));
  inventory.setSourceWatch(kind, '', source);
  inventory.setServiceWatch(kind, { state: 'listed' });
  for (const copy of copies) inventory.putServiceObject(kind, describeServiceObject(identity.agent, kind, copy));
  return replicaOf(inventory, served);
}

/** The leader's patches over that many seconds, in each of which the peers renew. */
async function pass(seconds, leader, ...peers) {
  const patches = [];
  for (let second = 0; second < seconds; second++) {
    vi.advanceTimersByTime(1000);
    if (peers.length > 0) leader.shards.peers = peers.map((peer, index) => ({ ...peer.renew(), name: `${index}` }));
    patches.push(...(await leader.report()));
  }
  return patches;
}
const letsGo = (patches) => patches.some(({ metadata }) => metadata.finalizers?.length === 0);

describe("a deleted set's finalizer", () => {
  test.each([
    ['comes off once all shards have drained', deleting, true],
    ['stays for a copy in another shard', { ...deleting, copies: [copyIn('far')] }, false],
    ['stays while a peer has not seen the deletion', {}, false],
    ["stays if a peer speaks of the set's namesake", { metadata: { ...deleting.metadata, uid: 'old' } }, false],
    ['stays while a peer is listing', { ...deleting, source: { state: 'pending' } }, false],
    ['stays while a peer cannot list', { ...deleting, source: { state: 'failed', problem: 'refused' } }, false],
  ])('%s', async (_, seenByPeer, expected) => {
    expect(letsGo(await pass(5, replica(NEAR, deleting), replica([FAR], seenByPeer)))).toBe(expected);
  });

  test('stays while a shard is served by nobody', async () => {
    expect(letsGo(await pass(5, replica(NEAR, deleting)))).toBe(false);
  });

  test('does not wait for what the leader happens to hold of other shards', async () => {
    const leader = replica(NEAR, { ...deleting, copies: [copyIn('far')] });
    expect(letsGo(await pass(5, leader, replica([FAR], deleting)))).toBe(true);
  });

  test('stays if a peer has fallen silent since it said that it had drained', async () => {
    const [leader, peer] = [replica(NEAR, deleting), replica([FAR], deleting)];
    expect(letsGo([...(await pass(2, leader, peer)), ...(await pass(5, leader))])).toBe(false);
    expect(letsGo(await pass(1, leader, peer))).toBe(true);
  });

  test('stays just after a pause, when the watches may be behind', async () => {
    const leader = replica(ALL_SHARDS, deleting);
    await pass(1, leader);
    leader.shards.awake = false;
    expect(letsGo(await pass(2, leader))).toBe(false);
  });

  test('comes off after one second with one replica, counted anew when it gains shards', async () => {
    const leader = replica(NEAR, deleting);
    await pass(3, leader);
    leader.shards.served = new Set(ALL_SHARDS);
    expect([letsGo(await pass(1, leader)), letsGo(await pass(1, leader))]).toEqual([false, true]);
  });
});

describe('counts', () => {
  const copies = [copyIn('near'), copyIn('far')];
  const lastStatus = async (...args) => (await pass(...args)).at(-1).status;

  test.each([
    ['are the sum over the shards', [FAR], 2],
    ['stay while a shard is served twice', ALL_SHARDS, 7],
    ['stay while one is not served', [], 7],
  ])('%s', async (_, ofPeer, stray) => {
    const leader = replica(NEAR, { copies, status: { stray: 7 } });
    expect(await lastStatus(1, leader, replica(ofPeer, { copies }))).toMatchObject({ stray, kinds: [kind] });
  });

  test('that stay old for long make the set not ready', async () => {
    const leader = replica(NEAR, { status: { kinds: [] } });
    expect(await lastStatus(15, leader)).toMatchObject({ kinds: [kind], conditions: [{ status: 'True' }] });
    const conditions = [{ reason: 'ShardsUnreported', message: expect.stringContaining('1 of 256 shards') }];
    expect(await lastStatus(20, leader)).toMatchObject({ conditions });
  });

  test('do so at once if a peer cannot list', async () => {
    const peer = replica([FAR], { source: { state: 'failed', problem: 'refused' } });
    expect(await lastStatus(1, replica(NEAR), peer)).toMatchObject({ conditions: [{ reason: 'ListFailed' }] });
  });
});

test.each([
  ['is renewed if no shard has a hold', [], true],
  ['stays spent for a hold in another shard', [copyIn('far', { annotations: budgetHold })], false],
])('a budget %s', async (_, copies, expected) => {
  const spec = { deletionBudget: { max: 1, per: '1h' } };
  const patchesUnder = (status) => pass(3, replica(NEAR, { spec, status }), replica([FAR], { spec, status, copies }));
  const ofSet = await patchesUnder({ budget: { spent: [], exhausted: true, approved: true } });
  const ofTenant = await patchesUnder({ exhaustedTenants: { far: { approved: true } } });
  expect(ofSet.some(({ status }) => status.budget === null)).toBe(expected);
  expect(ofTenant.some(({ status }) => status.exhaustedTenants?.far === null)).toBe(expected);
});

test('thousands of failing sets take turns in an annotation, and are put together again', () => {
  const objects = Array.from({ length: 50 }, (_, index) => ({ object: `o-${index}`, message: 'é'.repeat(300) }));
  const sets = Array.from({ length: 2000 }, (_, index) => ({
    set: `set-${index}`,
    objects: { pending: 50 },
    failures: [{ set: `set-${index}`, code: 'Forbidden', count: 50, objects }],
  }));
  const [writer, reader] = [new SummaryWriter(), new SummaryReader()];
  const renew = (shards) => {
    const text = writer.write({ shards, sets });
    expect(Buffer.byteLength(text)).toBeLessThan(MAX_SUMMARY_BYTES + 200);
    return reader.read([{ name: 'peer', annotations: { [SUMMARY_ANNOTATION]: text }, seenAt: 0 }])[0].sets.size;
  };
  expect(Array.from({ length: 25 }, () => renew('f')).at(-1)).toBe(2000);
  expect(renew('ff')).toBeLessThan(200);
});
