import { setTimeout as sleep } from 'node:timers/promises';
import { installDefinitions, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentWrites, configMap, configMapKind, definition, Stage, startProxy, uniqueName } from '../src/index.ts';
import { Plot } from '../src/plot.ts';

const servers = inject('servers');
const MINUTE = { timeoutMs: 60_000 };
let proxy: Awaited<ReturnType<typeof startProxy>>;
let stage: Stage;
/** By namespace: what happens to the executor's writes there. */
const faults = new Map();

beforeAll(async () => {
  proxy = await startProxy(servers.service, servers);
  proxy.intercept((request) => faults.get(request.url.match(/namespaces\/([^/]+)/)?.[1])?.(request));
  stage = await Stage.open(servers, { services: ['watcher', 'policy'] });
  await Promise.all([
    stage.start('watcher', { name: 'watcher-2' }),
    stage.start('executor', { env: { KASCADE_KUBECONFIG: proxy.kubeconfig } }),
  ]);
  const shares = () => Promise.all(['watcher', 'watcher-2'].map((it) => stage.metric(it, 'kascade_watcher_shards')));
  await waitFor('the shards to be divided', async () => (await shares()).reduce((sum, share) => sum + share) === 256);
});
afterAll(() => stage.close().then(proxy.close));

const firstFailure = (set: string) =>
  waitFor('a failure', async () => (await stage.status(set)).failures?.[0]?.message, MINUTE);

describe.concurrent('an object that does not converge', () => {
  test('counts as failing if it is stale again and again, whichever watcher serves it', async ({ expect }) => {
    // Enough that one watcher serves them all less than once in a thousand runs.
    const namespaces = await Promise.all(Array.from({ length: 12 }, () => stage.namespace()));
    const conflict = { status: 409, body: { kind: 'Status', reason: 'Conflict', message: 'try again' } };
    for (const namespace of namespaces) faults.set(namespace, () => conflict);
    await stage.applySet('stale', { resources: [{ ...configMapKind, namespaces }] });
    const sources = namespaces.map((namespace) => configMap({ name: 'settings', namespace }));
    await Promise.all(sources.map(stage.source.apply));

    await stage.service.until(stage.set('stale'), ({ status }) => status.failing === 12, MINUTE.timeoutMs);
    expect(await firstFailure('stale')).toContain('409 Conflict');
    expect(await stage.service.event(stage.set('stale'), 'ObjectsFailing')).toContain('failing with Conflict');
    expect(await stage.source.event(sources[0], 'SyncFailing')).toContain('409 Conflict');
    for (const watcher of ['watcher', 'watcher-2'])
      await expect.poll(() => stage.metric(watcher, 'kascade_failure_causes', 'code="Conflict"')).toBe(12);

    for (const namespace of namespaces) faults.delete(namespace);
    await stage.service.until(stage.set('stale'), ({ status }) => status.synced === 12 && status.failing === 0);
  });

  test('counts as failing if a controller keeps deleting its copy', async ({ onTestFinished }) => {
    const plot = await Plot.open(stage, {}, [configMapKind]);
    const source = configMap({ name: 'settings', namespace: plot.name });
    await plot.copy(source);
    const timer = setInterval(() => stage.service.delete(source).catch(() => {}), 300);
    onTestFinished(() => clearInterval(timer));
    expect(await firstFailure(plot.name)).toContain('does not last');
  });

  test.each([
    ['Namespaced', 'Cluster', 'cluster-scoped'],
    ['Cluster', 'Namespaced', 'namespaced'],
  ])('says so if its kind is %s on the source and %s on the service cluster', async (onSource, onService, words) => {
    const kind = { apiVersion: 'scope.example.com/v1', kind: `${onSource}Thing` };
    await installDefinitions(stage.source.client, [definition(kind.kind, onSource, 'scope.example.com')]);
    await installDefinitions(stage.service.client, [definition(kind.kind, onService, 'scope.example.com')]);
    const plot = await Plot.open(stage, {}, [kind]);
    const namespace = onSource === 'Namespaced' ? plot.name : undefined;
    const namesake = await stage.service.apply({
      ...kind,
      metadata: { name: 'db', namespace: namespace ? undefined : plot.name },
    });
    const source = { ...kind, metadata: { name: 'db', namespace } };
    await stage.source.apply(source);

    const cause = `${kind.kind} is ${words} on the service cluster`;
    expect(await firstFailure(plot.name)).toContain(cause);
    expect(await stage.source.event(source, 'SyncFailing')).toContain(cause);
    expect((await stage.source.get(source))?.metadata.finalizers).toBeUndefined();

    // One that has the finalizer from before loses it.
    await stage.source.patch(source, { metadata: { finalizers: [`cleanup.kascade.dev/${stage.agent}`] } });
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await stage.service.client.list(kind)).toMatchObject([{ metadata: namesake.metadata }]);
  });

  test("gets one Warning if it is an Event in a reserved namespace, and Kascade's own Event gets none", async () => {
    const eventKind = { apiVersion: 'v1', kind: 'Event' };
    const namespace = await stage.namespace('kube');
    await stage.applySet('events', { resources: [{ ...eventKind, namespaces: [namespace] }] });
    const involvedObject = { ...configMapKind, namespace, name: 'settings' };
    await stage.source.client.create({
      ...eventKind,
      metadata: { name: uniqueName('event'), namespace },
      involvedObject,
    });

    // An object counts as failing only once its step has ended, and with it any Event that it raises.
    await stage.service.until(stage.set('events'), ({ status }) => status.failing === 2);
    expect(await firstFailure('events')).toContain('reserved');
    expect(await stage.source.client.list({ ...eventKind, namespace })).toHaveLength(2);
    expect(agentWrites(servers.service, namespace)).toEqual([]);
  });

  test("gets its Event though the refusal comes after the step's deadline", async () => {
    const plot = await Plot.open(stage, {}, [configMapKind]);
    const source = configMap({ name: 'settings', namespace: plot.name });
    const missing = { status: 404, body: { kind: 'Status', details: { kind: 'namespaces', name: plot.name } } };
    const refusal = { status: 403, body: { kind: 'Status', message: 'over quota' } };
    // Two slow answers outlast the deadline. Later passes get another refusal, so only the first can tell of this one.
    const answers = [missing, refusal];
    faults.set(plot.name, () => (answers.length > 0 ? sleep(10_300, answers.shift()) : { status: 403 }));
    await stage.source.apply(source);
    const told = async () => (await stage.source.events(source)).some(({ message }) => message.includes('over quota'));
    await waitFor('the late Event', told, { timeoutMs: 45_000 });
  });
});
