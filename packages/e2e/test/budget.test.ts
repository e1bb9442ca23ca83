import { markKeys } from '@kascade/api';
import { installDefinitions, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { inParallel } from '../src/bench/bare.ts';
import { agentWrites, configMap, configMapKind, definition, Stage, uniqueName } from '../src/index.ts';

const servers = inject('servers');
const executors = ['executor-1', 'executor-2', 'executor-3'];
/** Hundreds of requests at once open as many TLS connections, which can outlast a request's time limit. */
const AT_ONCE = 25;
let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(servers, { services: ['watcher', 'policy'], env: { KASCADE_CONCURRENCY: '8' } });
  await Promise.all(executors.map((name) => stage.start('executor', { name })));
});
afterAll(() => stage.close());

const deletesIn = (namespace: string) =>
  agentWrites(servers.service, namespace).filter((it) => it.verb === 'delete' && it.responseStatus?.code === 200);
const counted = (set: string, count: string, expected: number) =>
  waitFor(`${expected} ${count} in ${set}`, async () => (await stage.status(set))[count] === expected, {
    timeoutMs: 90_000,
  });

/** A set of its own, with that many sources in sync. */
async function populate(set: string, count: number, deletionBudget) {
  const namespace = await stage.namespace();
  await stage.applySet(set, { resources: [{ ...configMapKind, namespaces: [namespace] }], deletionBudget });
  const sources = Array.from({ length: count }, (_, index) => configMap({ name: `item-${index}`, namespace }));
  await inParallel(sources, AT_ONCE, stage.source.apply);
  await counted(set, 'synced', count);
  return {
    namespace,
    sources,
    copies: () => stage.service.client.list({ ...configMapKind, namespace }, { labelSelector: markKeys.setLabel }),
  };
}

describe.concurrent('mass deletions', () => {
  test('a budget of 10 holds 190 of 200 across executors and a restart, until they are approved', async ({
    expect,
  }) => {
    const { namespace, sources, copies } = await populate('many', 200, { max: 10, per: '1h' });
    const deleteAll = (some) => inParallel(some, AT_ONCE, stage.source.delete);
    await deleteAll(sources.slice(0, 6));
    for (const source of sources.slice(0, 6)) await stage.source.gone(source);
    await Promise.all(executors.map((name) => stage.stop(name, 'SIGKILL')));
    await Promise.all(executors.map((name) => stage.start('executor', { name })));
    await deleteAll(sources.slice(6));

    await counted('many', 'held', 190);
    await waitFor('ten to go', async () => (await copies()).length <= 190);
    const held = await copies();
    expect(held.filter(({ metadata }) => metadata.labels?.[markKeys.heldLabel])).toHaveLength(190);
    await expect.poll(() => deletesIn(namespace)).toHaveLength(10);

    await inParallel(held, AT_ONCE, (copy) => stage.approve({ ...copy, ...configMapKind }));
    await waitFor('the budget to be renewed', async () => !(await stage.status('many')).budget, { timeoutMs: 60_000 });
    for (const source of sources) await stage.source.gone(source);
    expect(await copies()).toEqual([]);

    const next = configMap({ name: 'next', namespace });
    await stage.source.apply(next);
    await stage.service.until(next);
    await stage.source.delete(next);
    await stage.source.gone(next);
    expect(deletesIn(namespace)).toHaveLength(201);
    expect((await stage.status('many')).budget).toMatchObject({ exhausted: false, spent: [expect.anything()] });
  }, 240_000);

  test('time does not renew a budget that has run out, and one approval serves one copy', async () => {
    const { namespace, sources } = await populate('none', 3, { max: 0, per: '1s' });
    const [first, second, third] = sources;
    await stage.source.delete(first);
    await stage.service.until(first, (it) => it.metadata.labels?.[markKeys.heldLabel], 90_000);

    // With room in the budget and its window over, only its having run out can hold the next one.
    const ranOut = Date.now();
    const resources = [{ ...configMapKind, namespaces: [namespace] }];
    await stage.applySet('none', { resources, deletionBudget: { max: 5, per: '1s' } });
    await waitFor('the window to pass', () => Date.now() - ranOut > 2000);
    for (const source of [second, third]) await stage.source.delete(source);
    await counted('none', 'held', 3);
    expect(deletesIn(namespace)).toEqual([]);

    await stage.approve(second);
    await stage.source.gone(second, 90_000);
    await counted('none', 'held', 2);
    expect(deletesIn(namespace).map((it) => it.objectRef?.name)).toEqual([second.metadata.name]);
  });

  test("deleting the source's CRD deletes no copy, and leaves strays that a SyncRequest prunes", async () => {
    const group = `${uniqueName('doomed')}.example.com`;
    const crd = definition('Widget', 'Namespaced', group);
    const kind = { apiVersion: `${group}/v1`, kind: 'Widget' };
    await Promise.all([stage.source, stage.service].map(({ client }) => installDefinitions(client, [crd])));
    const namespace = await stage.namespace();
    await stage.applySet('widgets', { resources: [kind], syncOptions: ['Prune=always'], autoSync: { prune: true } });
    for (let index = 0; index < 20; index++)
      await stage.source.apply({ ...kind, metadata: { name: `item-${index}`, namespace }, spec: { index } });
    await counted('widgets', 'synced', 20);

    await stage.source.delete(crd);
    await stage.source.gone(crd, 90_000);
    await counted('widgets', 'stray', 20);
    expect(await stage.service.client.list(kind)).toHaveLength(20);
    expect(deletesIn(namespace)).toEqual([]);

    expect((await stage.request({ set: 'widgets', prune: true })).phase).toBe('Succeeded');
    expect(await stage.service.client.list(kind)).toEqual([]);
  });
});
