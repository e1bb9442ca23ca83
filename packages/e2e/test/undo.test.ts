import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { copySetKind, finalizerOf, markKeys, orderKeys } from '@kascade/api';
import { findKcp, startKcp, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentDeletes, database, databaseKind, Stage, secret, secretKind } from '../src/index.ts';
import { copyIn, openKcpStage, readyReason } from '../src/kcp-stage.ts';
import { KcpStandIn } from '../src/kcp-stand-in/server.ts';
import { SLICE } from '../src/kcp-stand-in/state.ts';
import { Tenant } from '../src/tenant.ts';

const servers = inject('servers');
const related = [{ name: 'password', origin: 'source', ...secretKind, reference: 'spec.secret' }];
const resources = [{ ...databaseKind, related }];
const garbageCollect = { gracePeriod: '24h' };
let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(servers, { env: { KASCADE_LOG_LEVEL: 'info' } });
});
afterAll(() => stage.close());

async function json(on: Stage, args: string[], options = {}) {
  const { code, stdout, stderr } = await on.kascade([...args, '-o', 'json'], options);
  return { code, stderr, ...JSON.parse(stdout || '{}') };
}

const stateOf = ({ metadata }) => metadata.labels[markKeys.stateLabel];
const deletesIn = (namespace) => agentDeletes(servers.service, namespace);

test('one restore undoes the deletion of a namespace with 200 objects and their Secrets', {
  timeout: 400_000,
}, async () => {
  const tenant = await Tenant.of(stage);
  const { namespace } = tenant;
  await tenant.applySet(resources, { garbageCollect });
  const names = Array.from({ length: 200 }, (_, index) => `db-${index}`);
  await Promise.all(names.map((name) => stage.source.apply(tenant.secret(name, {}, { key: name }))));
  await Promise.all(names.map((name) => stage.source.apply(tenant.database(name, { secret: name }))));

  const listOn = async (side: 'source' | 'service') =>
    (
      await Promise.all([databaseKind, secretKind].map((kind) => stage[side].client.list({ ...kind, namespace })))
    ).flat();
  const untilAll = (side: 'source' | 'service', check) =>
    waitFor(
      `400 objects on the ${side} to pass ${check}`,
      async () => {
        // Such a list is costly.
        await sleep(500);
        const all = await listOn(side);
        return all.length === 400 && all.every(check) && all;
      },
      { timeoutMs: 120_000 },
    );
  const essence = ({ metadata, spec, data }) => ({ name: metadata.name, spec, data });
  const uidsOf = (objects) => objects.map(({ metadata }) => metadata.uid);
  const copies = await untilAll('service', () => true);
  const sources = await listOn('source');

  const sourceNamespace = { apiVersion: 'v1', kind: 'Namespace', name: namespace };
  await stage.source.delete(sourceNamespace);
  await stage.source.gone(sourceNamespace, 150_000);
  expect((await listOn('service')).map(stateOf)).toEqual(copies.map(() => 'scheduled'));

  const [brief, full] = await Promise.all(
    [[], ['--scheduled']].map((it) => stage.kascade(['status', namespace, ...it])),
  );
  expect(brief.stdout).toContain('more, which --scheduled lists');
  expect(full.stdout.match(/database\/db-\d+ +23h/g)).toHaveLength(200);

  const restored = await json(stage, ['restore', '--set', namespace, '--all', '--kind', 'Database', '--yes']);
  expect(restored).toMatchObject({ code: 0, copies: { length: 400 } });
  const back = await untilAll('source', ({ metadata }) => metadata.finalizers?.includes(finalizerOf(stage.agent)));
  expect(back.map(essence)).toEqual(sources.map(essence));
  expect(uidsOf(await untilAll('service', (copy) => !stateOf(copy)))).toEqual(uidsOf(copies));
  expect(deletesIn(namespace)).toEqual([]);
});

test('the commands say when a copy will go, purge ends the wait, and retain cancels it', async () => {
  const tenant = await Tenant.of(stage);
  const { namespace } = tenant;
  const at = ['-n', namespace];
  const primaries = [
    tenant.database('purged', { secret: ['own', 'shared'] }),
    tenant.database('kept', { secret: 'shared' }),
  ];
  const secrets = [tenant.secret('own'), tenant.secret('shared')];
  await tenant.applySet(resources, { garbageCollect });
  await tenant.copied(...secrets, ...primaries);

  const [explained, early] = await Promise.all([
    json(stage, ['explain', 'database/purged', ...at]),
    json(stage, ['purge', 'database/purged', ...at, '--yes']),
  ]);
  expect(explained).toMatchObject({
    copy: { goes: true },
    onDelete: { effect: 'schedule', goesAt: expect.any(String) },
  });
  expect(early).toMatchObject({ code: 1, stderr: expect.stringContaining('is not scheduled') });

  await tenant.remove(...primaries);
  await Promise.all([...primaries, ...secrets].map((it) => tenant.marked(it, 'scheduled')));
  const schedule = JSON.parse((await stage.service.get(primaries[0])).metadata.annotations[markKeys.schedule]);
  const spec = { resources: resources.map((it) => ({ ...it, namespaces: [namespace] })) };
  const input = JSON.stringify({ ...copySetKind, metadata: { name: namespace }, spec });
  const [status, history, now, whatIf] = await Promise.all([
    stage.kascade(['status', namespace, '--check']),
    stage.kascade(['history', 'database/purged', ...at, '--step', 'schedule']),
    stage.kascade(['explain', 'database/purged', ...at]),
    stage.kascade(['replay', '--set', namespace, '--with', '-'], { input }),
  ]);
  expect(status).toMatchObject({ code: 0, stdout: expect.stringMatching(`database/purged +23h +${schedule.at}`) });
  expect(history.stdout).toContain('GracePeriod=24h (the set)');
  expect(now.stdout).toContain(schedule.at);
  expect(whatIf.stdout).toMatch(/scheduled deletions would have been sent as "delete \(background\)"/);

  const purged = await json(stage, ['purge', 'database/purged', ...at, '--yes']);
  expect(purged).toMatchObject({ code: 0, copies: [{ object: { name: 'purged' } }, { object: { name: 'own' } }] });
  await stage.service.gone(secrets[0]);
  await expect.poll(() => tenant.deletions()).toEqual(['purged', 'own']);

  expect(await json(stage, ['retain', '--set', namespace, '--all', '--yes'])).toMatchObject({ code: 0 });
  const kept = await tenant.marked(primaries[1], 'retained');
  expect(kept.metadata.annotations[markKeys.schedule]).toBeUndefined();
  const [brief, full] = await Promise.all(
    [[], ['--retained']].map((it) => stage.kascade(['status', namespace, ...it])),
  );
  expect(brief.stdout).not.toContain('database/kept');
  expect(full.stdout).toMatch(/Retained in .*database\/kept +the copy is retained/s);
});

test('the commands say what waits for what, and how much each tenant has spent', async () => {
  const tenant = await Tenant.of(stage);
  const { namespace } = tenant;
  const wave = (n: number) => ({ annotations: { [orderKeys.wave]: String(n) } });
  const sources = [tenant.database('first', {}, wave(1)), tenant.database('second', {}, wave(2))];
  const spec = { garbageCollect: { order: 'dependency' }, deletionBudget: { max: 5, per: '1h', scope: 'tenant' } };
  const fileOf = (more = {}) => {
    const whole = { resources: [{ ...databaseKind, namespaces: [namespace] }], ...spec, ...more };
    return { input: JSON.stringify({ ...copySetKind, metadata: { name: namespace }, spec: whole }) };
  };
  await Promise.all(sources.map(stage.source.apply));
  expect((await json(stage, ['plan', '-f', '-'], fileOf())).changes).toMatchObject([
    { effect: 'create', object: { name: 'first' } },
    { effect: 'create', object: { name: 'second' }, after: { name: 'first' } },
  ]);

  await tenant.applySet([databaseKind], spec);
  await tenant.copied(...sources);
  const deselecting = (garbageCollect) =>
    fileOf({
      resources: [{ ...databaseKind, namespaces: [namespace], selector: { matchLabels: { no: 'such' } } }],
      autoSync: { prune: true },
      garbageCollect: { ...spec.garbageCollect, ...garbageCollect },
    });
  const [atOnce, graceful] = await Promise.all(
    [{}, garbageCollect].map((it) => json(stage, ['plan', '-f', '-', '--check'], deselecting(it))),
  );
  expect(atOnce.changes).toMatchObject([{ effect: 'delete', after: { name: 'second' } }, { effect: 'delete' }]);
  const scheduled = { effect: 'schedule', goesAt: expect.any(String) };
  expect(graceful).toMatchObject({ code: 2, changes: [scheduled, scheduled] });

  await stage.service.patch(sources[1], { metadata: { finalizers: ['example.com/slow'] } });
  await stage.source.delete(sources[1]);
  await stage.service.until(sources[1], ({ metadata }) => metadata.deletionTimestamp);
  await stage.source.delete(sources[0]);
  const history = async () => (await stage.kascade(['history', 'database/first', '-n', namespace])).stdout;
  await expect.poll(history).toContain('second goes first');
  const [status, explained, whatIf] = await Promise.all([
    json(stage, ['status', namespace]),
    json(stage, ['explain', 'database/first', '-n', namespace]),
    json(stage, ['replay', '--set', namespace, '--with', '-'], fileOf({ garbageCollect: {} })),
  ]);
  const [{ deletions, budget }] = status.sets;
  expect(deletions.find(({ object }) => object.name === 'first').waits).toEqual([
    { for: 'order', message: expect.stringContaining('second goes first') },
  ]);
  expect(budget).toMatchObject({ exhausted: false, tenants: [{ tenant: namespace, spent: 1 }] });
  expect(explained.onDelete).toMatchObject({ effect: 'delete', after: { name: 'second' } });
  expect(whatIf.whatIf.summary).toContainEqual({ objects: 1, text: '1 waiting deletion would have gone ahead' });
});

describe('a workspace whose APIBinding was deleted and made again', () => {
  const namespace = 'default';
  const orders = database({ name: 'orders', namespace }, { secret: 'password' });
  const password = { ...secretKind, metadata: { name: 'password', namespace }, data: { key: 'b25l' } };

  async function expectSameCopies(on: Stage, copies) {
    for (const copy of copies) {
      const now = await on.service.until(copy, (it) => !stateOf(it));
      expect(now.metadata.uid).toBe(copy.metadata.uid);
    }
    expect(deletesIn(copies[0].metadata.namespace)).toEqual([]);
  }

  test('is restored on the stand-in, and no other is', async ({ onTestFinished }) => {
    const kcp = await KcpStandIn.start(servers.dir);
    const { state } = kcp;
    const own = await Stage.open(servers, {
      env: { KASCADE_SOURCE_KUBECONFIG: kcp.kubeconfig, KASCADE_ENDPOINT_SLICE: SLICE },
    });
    onTestFinished(() => own.close().then(() => kcp.close()));
    await own.applySet('all', { resources, garbageCollect });
    const [binding] = ['undone', 'other'].map((workspace) => state.bind(workspace));
    state.setEndpoints([kcp.endpoint]);
    for (const workspace of ['undone', 'other']) for (const it of [password, orders]) state.put(workspace, it);
    const copies = await Promise.all([orders, password].map((it) => copyIn(own, 'undone', it)));
    const otherCopy = await copyIn(own, 'other', orders);

    state.put('undone', {
      ...binding,
      metadata: { ...binding.metadata, finalizers: ['apis.kcp.io/apibinding-finalizer'] },
    });
    state.delete('undone', binding);
    for (const workspace of ['undone', 'other']) state.delete(workspace, orders);
    await waitFor('the sources to go', () => !state.get('undone', orders) && !state.get('other', orders));
    const terminating = state.get('undone', binding);
    state.put('undone', { ...terminating, metadata: { ...terminating.metadata, finalizers: [] } });
    await own.service.until(copies[0], (it) => stateOf(it) === 'scheduled');
    state.bind('undone');

    const restored = await json(own, ['restore', '--set', 'all', '--all', '--workspace', 'root:undone-team', '--yes']);
    expect(restored).toMatchObject({ code: 0, copies: [{ object: { name: 'orders', workspace: 'undone' } }] });
    await expectSameCopies(own, copies);
    expect(state.get('undone', orders).spec).toEqual(orders.spec);
    expect([state.get('other', orders), stateOf(await own.service.get(otherCopy))]).toEqual([undefined, 'scheduled']);
  });

  const binary = findKcp();
  test.skipIf(!binary)(
    "is restored on real kcp, under the operator's own credentials",
    { timeout: 480_000 },
    async ({ onTestFinished }) => {
      const kcp = await startKcp({ dir: servers.dir, name: 'kcp-undo', binary: binary ?? '' });
      onTestFinished(() => kcp.stop());
      const { stage: own, provider, tenant: makeTenant } = await openKcpStage(servers, kcp);
      onTestFinished(() => own.close());
      await own.applySet('all', { resources, garbageCollect });
      const tenant = await makeTenant('undone');
      const shop = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
      const carts = database({ name: 'carts', namespace: 'shop' }, { secret: 'carts' });
      const sources = [password, orders, secret({ name: 'carts', namespace: 'shop' }), carts];
      for (const it of [shop, ...sources]) await tenant.apply(it);
      const copies = await Promise.all(sources.map((it) => copyIn(own, tenant.cluster, it)));

      const binding = { apiVersion: 'apis.kcp.io/v1alpha2', kind: 'APIBinding', metadata: { name: provider.slice } };
      const { spec } = await tenant.get(binding);
      await tenant.delete(shop);
      await tenant.gone(shop, 90_000);
      await tenant.delete(binding);
      await tenant.gone(binding, 90_000);
      await own.service.until(copies[1], (it) => stateOf(it) === 'scheduled');
      await tenant.apply({ ...binding, spec });
      await readyReason(own, 'all', 'Watching', 'every kind');
      await waitFor('the kind in the workspace', () => tenant.client.list(databaseKind));

      const args = ['restore', '--set', 'all', '--all', '--workspace', tenant.path, '--yes'];
      // The agent's own user has rights on the APIExport alone.
      expect(await json(own, args)).toMatchObject({ code: 2 });
      expect(stateOf(await own.service.get(copies[1]))).toBe('scheduled');
      const operator = `${provider.agentKubeconfig}.operator`;
      writeFileSync(
        operator,
        readFileSync(kcp.kubeconfig, 'utf8').replace('/clusters/root', `/clusters/${provider.path}`),
      );
      expect(await json(own, [...args, '--source-kubeconfig', operator])).toMatchObject({
        code: 0,
        copies: { length: 3 },
      });
      for (const it of sources)
        await tenant.until(it, ({ metadata }) => metadata.finalizers?.includes(finalizerOf(own.agent)));
      await expectSameCopies(own, copies);
    },
  );
});
