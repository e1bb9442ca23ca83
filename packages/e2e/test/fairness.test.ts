import { waitFor } from '@kascade/sandbox';
import { expect, inject, onTestFinished, test } from 'vitest';
import { inParallel } from '../src/bench/bare.ts';
import { configMap, configMapKind, Stage, startProxy } from '../src/index.ts';

const servers = inject('servers');

test("a tenant whose every write hangs does not keep another's deletion waiting", async () => {
  const proxy = await startProxy(servers.service, servers);
  const stage = await Stage.open(servers, { env: { KASCADE_KUBECONFIG: proxy.kubeconfig } });
  onTestFinished(() => stage.close().then(proxy.close));
  const [stuck, healthy] = [await stage.namespace('stuck'), await stage.namespace()];
  await stage.applySet('all', { resources: [{ ...configMapKind, namespaces: [stuck, healthy] }] });
  const source = configMap({ name: 'wanted-gone', namespace: healthy });
  await stage.source.apply(source);
  await stage.service.until(source);

  let hanging = 0;
  let recover = () => {};
  const recovered = new Promise<undefined>((resolve) => {
    recover = () => resolve(undefined);
  });
  proxy.intercept(({ method, url }) => {
    if (method === 'GET' || !url.includes(stuck)) return undefined;
    hanging++;
    return recovered;
  });
  // More than the watcher may have in flight, and than the executor has slots.
  const flood = Array.from({ length: 300 }, (_, index) => configMap({ name: `item-${index}`, namespace: stuck }));
  await inParallel(flood, 25, stage.source.apply);
  const backlog = () => stage.metric('watcher', 'kascade_watcher_backlog');
  await waitFor('the flood to queue up', async () => hanging > 0 && (await backlog()) > 290);

  await stage.source.delete(source);
  await stage.source.gone(source);
  expect(await stage.service.get(source)).toBeUndefined();
  // It did not have to wait for a slot: the flood never filled them, and has not moved.
  expect(hanging).toBeLessThan(32);
  expect(
    await stage.service.client.list({ ...configMapKind, namespace: stuck }, { labelSelector: 'kascade.dev/set' }),
  ).toEqual([]);

  recover();
  await expect.poll(async () => (await stage.status('all')).synced, { timeout: 90_000 }).toBe(flood.length);
});
