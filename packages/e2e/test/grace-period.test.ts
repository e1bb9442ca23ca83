import { dirname, join } from 'node:path';
import { markKeys, sourceKeys } from '@kascade/api';
import { ensureServers, waitFor } from '@kascade/sandbox';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { agentDeletes, configMapKind, databaseKind, Stage, secretKind, Tenant, withOptions } from '../src/index.ts';

const servers = inject('servers');
const stage = await Stage.open(servers);
afterAll(() => stage.close());

const related = [{ name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' }];
const grace = (gracePeriod: string, fields = {}) => ({ garbageCollect: { gracePeriod, ...fields } });
const ownGrace = (value: string, others = {}) => ({ annotations: { [sourceKeys.gracePeriod]: value, ...others } });
const scheduleOf = ({ metadata }) => JSON.parse(metadata.annotations[markKeys.schedule]);
const deletesIn = ({ namespace }: Tenant) => agentDeletes(servers.service, namespace);

/** Ends a copy's grace period, as an operator can with kubectl. */
async function endGrace(copy) {
  const schedule = scheduleOf(await stage.service.until(copy));
  await stage.service.annotate(copy, {
    [markKeys.schedule]: JSON.stringify({ ...schedule, at: new Date().toISOString() }),
  });
}

describe.concurrent('a grace period', () => {
  test('releases the source at once, and gives a new one the same copy and its related objects', async ({ expect }) => {
    const tenant = await Tenant.of(stage);
    const rules = [{ selector: { resourceTypes: ['Database'] }, gracePeriod: '24h' }];
    await tenant.applySet([{ ...databaseKind, related }], { garbageCollect: { rules } });
    const sources = [tenant.secret('key'), tenant.database('db', { password: 'key' })];
    const copies = await tenant.copied(...sources);
    await tenant.remove(...sources.toReversed());
    await tenant.counts({ scheduled: 1, failing: 0 });
    await tenant.marked(sources[0], 'scheduled');

    await tenant.copied(...sources);
    expect(await stage.source.event(sources[1], 'Restored')).toContain('the same copy');
    const back = await Promise.all(sources.map((source) => tenant.marked(source, undefined)));
    expect(back.map(({ metadata }) => metadata.uid)).toEqual(copies.map(({ metadata }) => metadata.uid));
    await tenant.counts({ synced: 2, scheduled: 0 });

    await tenant.remove(sources[1]);
    await endGrace(sources[1]);
    await stage.service.gone(sources[0]);
    await expect.poll(tenant.deletions).toEqual(['db', 'key']);
  });

  test('has layers: an annotation wins unless it is locked, and one that cannot be read holds the deletion', async () => {
    const [free, locked] = await Promise.all([Tenant.of(stage), Tenant.of(stage)]);
    await free.applySet([configMapKind], grace('1h'));
    await locked.applySet([configMapKind], { ...grace('1h'), locked: ['GracePeriod'] });
    const [none, long, typo] = [
      ['none', 'None'],
      ['long', ' 7D '],
      ['typo', 'a week'],
    ].map(([name, value]) => free.configMap(name, ownGrace(value)));
    const overruled = locked.configMap('none', ownGrace('0s'));
    await free.copied(none, long, typo, overruled);
    await free.remove(none, long, overruled);
    await stage.source.delete(typo);
    await stage.approve(typo);

    const hoursOf = async (copy) => {
      const { at, since } = scheduleOf(await free.marked(copy, 'scheduled'));
      return (Date.parse(at) - Date.parse(since)) / 3_600_000;
    };
    expect(await Promise.all([long, typo, overruled].map(hoursOf))).toEqual([168, 1, 1]);
    expect([free.deletions(), locked.deletions()]).toEqual([['none'], []]);
  });

  test('asks Delete and the budget at its end, and a confirm only once', async ({ expect }) => {
    const tenant = await Tenant.of(stage);
    const spec = { ...grace('1h'), deletionBudget: { max: 1, per: '1h' } };
    await tenant.applySet([configMapKind], spec);
    const confirmed = tenant.configMap('confirmed', withOptions('Delete=confirm'));
    const [second, forbidden] = ['second', 'forbidden'].map((name) => tenant.configMap(name));
    await tenant.copied(confirmed, second, forbidden);
    await stage.source.delete(confirmed);
    await stage.approve(confirmed);
    await tenant.remove(second, forbidden);
    await tenant.counts({ scheduled: 3 });

    const rules = [{ selector: { resourceNames: ['forbidden'] }, syncOptions: ['Delete=never'] }];
    await tenant.applySet([configMapKind], { ...spec, ...grace('1h', { rules }) });
    await tenant.marked(forbidden, 'retained');
    await endGrace(confirmed);
    await stage.service.gone(confirmed);
    await endGrace(second);
    await stage.approve(second);
    await stage.service.gone(second);
    await expect.poll(tenant.deletions).toEqual(['confirmed', 'second']);
  });

  test("holds for the set's deletion, which waits for it", async ({ expect }) => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([configMapKind], grace('1h', { onSetDelete: 'delete' }));
    const source = tenant.configMap('data');
    await tenant.copied(source);
    await stage.service.delete(stage.set(tenant.namespace));
    await tenant.released(source);
    await tenant.counts({ scheduled: 1 });
    await endGrace(source);
    await stage.service.gone(stage.set(tenant.namespace));
    await expect.poll(tenant.deletions).toEqual(['data']);
  });

  test("cannot be forged by a source, nor carried over to a copy's clone", async () => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([configMapKind], grace('1h'));
    const [{ metadata }] = await tenant.copied(tenant.configMap('data'));
    const past = '2000-01-01T00:00:00Z';
    const forged = {
      at: past,
      since: past,
      step: 'prune',
      cause: 'source-deleted',
      propagation: 'background',
      uid: metadata.uid,
    };
    const marks = {
      labels: { [markKeys.stateLabel]: 'scheduled', seen: 'yes' },
      annotations: { [markKeys.schedule]: JSON.stringify(forged) },
    };
    await stage.source.apply(tenant.configMap('data', marks));
    await stage.service.until(tenant.configMap('data'), (it) => it.metadata.labels.seen);
    await tenant.remove(tenant.configMap('data'));

    const { labels, annotations } = (await tenant.marked(tenant.configMap('data'), 'scheduled')).metadata;
    await stage.service.delete(tenant.configMap('data'));
    await stage.service.apply(
      tenant.configMap('data', { labels, annotations: { ...annotations, ...marks.annotations } }),
    );
    await tenant.counts({ retained: 1, scheduled: 0 });
    expect(tenant.deletions()).toEqual([]);
  });
});

test('with the services stopped and the bus wiped across its time, a copy goes once, unless its source is back', async () => {
  const own = await Stage.open(servers, { services: [] });
  const PATH = `${dirname((await ensureServers()).natsServer)}:${process.env.PATH}`;
  const start = (run: string) =>
    own.start('all', {
      name: 'all',
      env: { PATH, KASCADE_NATS_URL: undefined, KASCADE_EMBEDDED_NATS: join(servers.dir, `${own.agent}-${run}`) },
    });
  try {
    await start('first');
    const tenant = await Tenant.of(own);
    await tenant.applySet([configMapKind], grace('15s'));
    const going = tenant.configMap('going', { annotations: { [sourceKeys.propagation]: 'orphan' } });
    const [back, later] = [tenant.configMap('back'), tenant.configMap('later', ownGrace('1h'))];
    const [, copy] = await tenant.copied(going, back, later);
    await tenant.remove(later, going, back);
    await own.stop('all', 'SIGKILL');
    const { at } = scheduleOf(await own.service.until(back));
    await waitFor('their time', () => Date.now() > Date.parse(at));
    await own.source.apply(back);

    await start('second');
    await own.service.gone(going);
    expect((await tenant.marked(back, undefined)).metadata.uid).toBe(copy.metadata.uid);
    expect(deletesIn(tenant)).toMatchObject([
      { objectRef: { name: 'going' }, requestObject: { propagationPolicy: 'Orphan' } },
    ]);
  } finally {
    await own.close();
  }
});

test('a DELETE that waits in the queue is void once the source is back', async () => {
  const tenant = await Tenant.of(stage);
  await tenant.applySet([configMapKind], grace('1h'));
  const source = tenant.configMap('data');
  const [copy] = await tenant.copied(source);
  await tenant.remove(source);
  await stage.stop('executor');
  const deletes = () => stage.metric('policy', 'kascade_decisions_total', 'action="delete"');
  const before = await deletes();
  await endGrace(source);
  await waitFor('the DELETE to be decided', async () => (await deletes()) > before);
  await stage.source.apply(source);
  await stage.start('executor');
  expect((await tenant.marked(source, undefined)).metadata.uid).toBe(copy.metadata.uid);
  expect(deletesIn(tenant)).toEqual([]);
});
