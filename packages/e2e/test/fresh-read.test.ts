import { setTimeout as sleep } from 'node:timers/promises';
import { markKeys, sourceKeys } from '@kascade/api';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { configMap, configMapKind, Stage, startProxy } from '../src/index.ts';

const servers = inject('servers');
let proxy: Awaited<ReturnType<typeof startProxy>>;
let stage: Stage;
let namespace: string;

beforeAll(async () => {
  proxy = await startProxy(servers.service, servers);
  stage = await Stage.open(servers, { services: ['watcher', 'policy'] });
  await stage.start('executor', { env: { KASCADE_KUBECONFIG: proxy.kubeconfig } });
  namespace = await stage.namespace();
  await stage.applySet('all', { resources: [{ ...configMapKind, namespaces: [namespace] }] });
});
afterAll(() => stage.close().then(proxy.close));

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
