import { setTimeout as sleep } from 'node:timers/promises';
import { markKeys, sourceKeys } from '@kascade/api';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { configMap, configMapKind, Stage, startProxy } from '../src/index.ts';

const servers = inject('servers');
let proxy: Awaited<ReturnType<typeof startProxy>>;
let sourceProxy: typeof proxy;
let stage: Stage;
let namespace: string;

beforeAll(async () => {
  proxy = await startProxy(servers.service, servers);
  sourceProxy = await startProxy(servers.source, servers);
  stage = await Stage.open(servers, { services: ['watcher', 'policy'] });
  await stage.start('executor', {
    env: { KASCADE_KUBECONFIG: proxy.kubeconfig, KASCADE_SOURCE_KUBECONFIG: sourceProxy.kubeconfig },
  });
  namespace = await stage.namespace();
  await stage.applySet('all', { resources: [{ ...configMapKind, namespaces: [namespace] }] });
});
afterAll(() => stage.close().then(proxy.close).then(sourceProxy.close));

/** Deletes a source while the interceptor is in place, and expects that its call to `protect` saves the copy. */
async function expectSaved(name: string, interceptorFor) {
  const source = configMap({ name, namespace });
  await stage.source.apply(source);
  await stage.service.until(source);
  proxy.intercept(interceptorFor(() => stage.source.annotate(source, { [sourceKeys.syncOptions]: 'Delete=never' })));
  await stage.source.delete(source);
  await stage.source.gone(source);
  proxy.intercept(undefined);
  expect((await stage.service.get(source))?.metadata.labels?.[markKeys.stateLabel]).toBe('retained');
}

test('a protection that is added while a DELETE waits out a 429 is honoured', () => {
  let throttled = false;
  return expectSaved('throttled', (protect) => async ({ method }) => {
    if (method !== 'DELETE' || throttled) return undefined;
    throttled = true;
    await protect();
    return { status: 429, headers: { 'retry-after': '2' } };
  });
});

test('a protection that is added while the configuration is slow to read is honoured', () => {
  let reads = 0;
  return expectSaved('slow', (protect) => async ({ url }) => {
    if (!url.includes('/copysets') || ++reads > 2) return undefined;
    // The first slow read makes the executor check again, and the protection comes at the end of the second.
    await sleep(1200);
    if (reads === 2) await protect();
    return undefined;
  });
});

test('a protection that the set gains while the source is slow to read is honoured', async () => {
  const source = configMap({ name: 'guarded', namespace });
  await stage.source.apply(source);
  await stage.service.until(source);
  let reads = 0;
  sourceProxy.intercept(async ({ method, url }) => {
    if (method !== 'GET' || !url.includes('/guarded') || ++reads > 2) return undefined;
    await sleep(1200);
    const rules = [{ selector: { resourceNames: ['guarded'] }, syncOptions: ['Delete=never'] }];
    if (reads === 2) await stage.service.patch(stage.set('all'), { spec: { garbageCollect: { rules } } });
    return undefined;
  });
  await stage.source.delete(source);
  await stage.source.gone(source);
  sourceProxy.intercept(undefined);
  expect((await stage.service.get(source))?.metadata.labels?.[markKeys.stateLabel]).toBe('retained');
});

test('a deletion waits while both APIs are slow, and goes on while only one is', async () => {
  const source = configMap({ name: 'patient', namespace });
  await stage.source.apply(source);
  await stage.service.until(source);
  for (const side of [proxy, sourceProxy]) side.intercept(() => sleep(1200, undefined));
  await stage.source.delete(source);
  await stage.service.until(stage.set('all'), ({ status }) => status.failures?.[0]?.message.includes('both APIs'));
  expect(await stage.service.get(source)).toBeDefined();
  proxy.intercept(undefined);
  await stage.source.gone(source);
  sourceProxy.intercept(undefined);
  expect(await stage.service.get(source)).toBeUndefined();
});
