import { once } from 'node:events';
import { waitFor } from '@kascade/sandbox';
import { expect, inject, onTestFinished, test } from 'vitest';
import { configMap, configMapKind, Stage, secret, secretKind, startProxy } from '../src/index.ts';

test('after a cold start, one slow list in one watcher keeps no other kind from being deleted', async () => {
  const servers = inject('servers');
  const stage = await Stage.open(servers);
  const proxy = await startProxy(servers.source, servers);
  onTestFinished(() => Promise.all([stage.close(), proxy.close()]));
  const namespaces = await Promise.all(Array.from({ length: 20 }, () => stage.namespace()));
  await stage.applySet('maps', { resources: [{ ...configMapKind, namespaces }] });
  await stage.applySet('keys', { resources: [{ ...secretKind, namespaces }], syncOptions: ['Prune=always'] });
  const maps = namespaces.map((namespace) => configMap({ name: 'doomed', namespace }));
  const keys = namespaces.map((namespace) => secret({ name: 'kept', namespace }));
  await Promise.all([...maps, ...keys].map(stage.source.apply));
  for (const source of [...maps, ...keys]) await stage.service.until(source);
  const uidsOfKeys = () => Promise.all(keys.map(async (key) => (await stage.service.get(key))?.metadata.uid));
  const uids = await uidsOfKeys();

  await stage.stop('watcher');
  await Promise.all(maps.map(stage.source.delete));
  const stalling = new AbortController();
  const stall = once(stalling.signal, 'abort').then(() => undefined);
  proxy.intercept(({ url }) => (url.includes('/secrets') ? stall : undefined));
  const stalled = () => proxy.requests.filter(({ url }) => url.includes('/secrets'));
  const slow = stage.start('watcher', { name: 'slow', env: { KASCADE_SOURCE_KUBECONFIG: proxy.kubeconfig } });
  await waitFor('the slow watcher to list', () => stalled().length > 0);
  await stage.start('watcher', { name: 'quick' });

  const mapsLeft = async () => (await Promise.all(maps.map(stage.source.get))).filter(Boolean).length;
  await expect.poll(mapsLeft, { timeout: 100_000, interval: 1000 }).toBe(0);
  expect(stalled(), 'the list has not timed out and begun again').toHaveLength(1);
  stalling.abort();
  await slow;
  await expect.poll(() => stage.status('keys')).toMatchObject({ synced: keys.length });
  expect(await uidsOfKeys()).toEqual(uids);
}, 180_000);
