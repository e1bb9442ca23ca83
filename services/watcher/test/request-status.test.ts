import { finalizerOf, objectKey, orderKeys, SET_FINALIZER } from '@kascade/api';
import { ALL_SHARDS, Catalog, describeSource, Inventory } from '@kascade/inventory';
import { assess } from '@kascade/rules';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RequestReporter } from '../src/requests/request-status.ts';
import { Requests } from '../src/requests/requests.ts';
import { StatusCache } from '../src/status-cache.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const identity = { agent: 'eu', agentNamespace: 'kascade-system' };
const kind = { apiVersion: 'v1', kind: 'ConfigMap' };
const object = { ...kind, workspace: '', namespace: 'shop', name: 'data' };

/** A request whose one target has been observed while it waits for its burst to settle. */
async function rig(annotations = {}) {
  const set = {
    metadata: { name: 'all', finalizers: [SET_FINALIZER] },
    spec: { resources: [kind], garbageCollect: { order: 'dependency' } },
    status: { kinds: [kind] },
  };
  const inventory = new Inventory(identity);
  inventory.configure(new Catalog(identity, [set], undefined));
  inventory.setSourceWatch(kind, '', { state: 'listed' });
  inventory.setServiceWatch(kind, { state: 'listed' });
  const metadata = { uid: 'data', annotations, finalizers: [finalizerOf(identity.agent)] };
  inventory.putSource(kind, '', object, describeSource(identity.agent, kind, { metadata }));
  const statusCache = new StatusCache();
  statusCache.record(objectKey(object), inventory.snapshot.view(object));

  const request = { metadata: { name: 'sync', uid: 'sync' }, spec: { set: 'all' } };
  const requests = new Requests(() => {});
  requests.replace([request]);
  const client = { patch: async (_, { status }) => requests.replace([Object.assign(request, { status })]) };
  const shards = { served: new Set(ALL_SHARDS), serves: () => true, awake: true };
  const reporter = new RequestReporter(client, { inventory, settled: true }, statusCache, requests, shards);
  await reporter.report();
  vi.advanceTimersByTime(1000);
  await reporter.report();

  const { facts, configuration } = requests.attach(inventory.snapshot.view(object));
  expect([facts.request?.name, assess(facts, configuration).code]).toEqual(['sync', 'settling']);

  return {
    editSet: (spec) =>
      inventory.configure(new Catalog(identity, [{ ...set, spec: { ...set.spec, ...spec } }], undefined)),
    /** The request's status once the wait has ended, and an Outcome without a step has come. */
    async statusAfterOutcome() {
      vi.advanceTimersByTime(2000);
      reporter.noteOutcome({ request: 'sync', object, action: 'none', result: 'nothing', message: 'no step' });
      await reporter.report();
      return request.status;
    },
  };
}

test('a target is not skipped when its wait ends between its Observation and the Outcome', async () => {
  const { statusAfterOutcome } = await rig();
  expect(await statusAfterOutcome()).toMatchObject({ phase: 'Running', total: 1, skipped: 0 });
});

test('nor when its set has been suspended meanwhile, so that policy has no step for anything', async () => {
  const { editSet, statusAfterOutcome } = await rig();
  editSet({ suspend: true });
  expect(await statusAfterOutcome()).toMatchObject({ phase: 'Running', total: 1, skipped: 0 });
});

test('a target that policy still has no step for is skipped', async () => {
  const { statusAfterOutcome } = await rig({ [orderKeys.dependsOn]: '/namespaces/shop/ConfigMap/absent' });
  expect(await statusAfterOutcome()).toMatchObject({ phase: 'Succeeded', total: 1, skipped: 1 });
});
