import { markKeys } from '@kascade/api';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentDeletes, database, databaseKind, Stage, secret, secretKind } from '../src/index.ts';

const servers = inject('servers');
const garbageCollect = { rules: [{ selector: { resourceTypes: ['Database'] }, gracePeriod: '1h' }] };
let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(servers);
});
afterAll(() => stage.close());

const recording = (primary, text: string) =>
  stage.service.until(primary, ({ metadata }) => metadata.annotations?.[markKeys.uses]?.includes(text));

/** A primary and the Secret that this entry finds by its status or its UID, once the use is recorded. */
async function running(entry: object, { syncStatus = true } = {}) {
  const namespace = await stage.namespace();
  const related = [{ name: 'password', origin: 'source', ...secretKind, ...entry }];
  const resources = [{ ...databaseKind, namespaces: [namespace], syncStatus, related }];
  await stage.applySet(namespace, { resources, garbageCollect });
  const orders = database({ name: 'orders', namespace });
  const { metadata } = await stage.source.apply(orders);
  await stage.service.until(orders);
  for (const side of syncStatus ? [stage.service] : [stage.source, stage.service])
    await side.patch(orders, { status: { secret: 'key' } }, 'status');
  const key = secret({ name: 'key', namespace, labels: { app: 'key', owner: metadata.uid } });
  await stage.source.apply(key);
  await stage.service.until(key);
  await recording(orders, 'selector' in entry ? 'matchLabels' : '"key"');
  return { namespace, orders, key };
}

async function applyAgain(primary, spec = primary.spec) {
  await stage.source.delete(primary);
  await stage.source.gone(primary);
  await stage.source.apply({ ...primary, spec });
}

/** What the agent has deleted by the time that the primary's copy is in sync again. */
async function deletedFor({ namespace, orders }) {
  await stage.service.until(orders, ({ metadata }) => !metadata.labels?.[markKeys.stateLabel]);
  await stage.request({ set: namespace });
  return agentDeletes(servers.service, namespace);
}

describe('a related copy outlasts the status or the UID that it was found by', () => {
  test("when its primary's copy is lost while no watcher runs", async () => {
    const primary = await running({ path: 'status.secret' });
    await stage.stop('watcher');
    await stage.service.delete(primary.orders);
    await stage.start('watcher');
    expect(await deletedFor(primary)).toEqual([]);
  });

  test.concurrent("when a template has a default for its primary's new copy, until that names another", async () => {
    const primary = await running({ template: '{{ .Object.status.secret | default "initial" }}' });
    await stage.service.delete(primary.orders);
    await recording(primary.orders, 'initial');
    expect(await deletedFor(primary)).toEqual([]);

    await stage.service.patch(primary.orders, { status: { secret: 'next' } }, 'status');
    await stage.service.gone(primary.key);
  });

  test.concurrent('under a plain entry, when its primary is applied again with another spec', async () => {
    const primary = await running({ reference: 'status.secret' }, { syncStatus: false });
    await applyAgain(primary.orders, { size: 2 });
    await stage.service.until(primary.orders, ({ spec }) => spec.size === 2);
    expect(await deletedFor(primary)).toEqual([]);
  });

  test.concurrent("under a selector on its primary's UID, when that is applied again", async () => {
    const primary = await running({ selector: { matchLabels: { owner: '{{ .RemoteObject.metadata.uid }}' } } });
    await applyAgain(primary.orders);
    await recording(primary.orders, (await stage.source.get(primary.orders)).metadata.uid);
    expect(await deletedFor(primary)).toEqual([]);

    await stage.source.delete(primary.key);
    await stage.source.gone(primary.key);
  });
});
