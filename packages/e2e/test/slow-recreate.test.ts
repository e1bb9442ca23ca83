import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject, onTestFinished, test } from 'vitest';
import { Stage, startProxy } from '../src/index.ts';
import { installStores, Plot } from '../src/plot.ts';

test("a request is not failed by the old copy's refusal while the new copy is being made", async () => {
  const servers = inject('servers');
  const proxy = await startProxy(servers.service, servers);
  const stage = await Stage.open(servers, { services: ['watcher', 'policy'] });
  onTestFinished(() => stage.close().then(proxy.close));
  await stage.start('executor', { env: { KASCADE_KUBECONFIG: proxy.kubeconfig } });
  await installStores(stage);
  const plot = await Plot.open(stage);
  const source = plot.store('db');
  await plot.copy(source);
  await stage.source.patch(source, { spec: { zone: 'b' } });
  await plot.counts({ failing: 1 });

  const deleted = () => proxy.requests.some(({ method }) => method === 'DELETE');
  proxy.intercept(({ method }) => (method === 'PATCH' && deleted() ? sleep(1500, undefined) : undefined));
  expect(await stage.request({ set: plot.name, force: true })).toMatchObject({ phase: 'Succeeded', done: 1 });
  expect((await stage.service.get(source))?.spec.zone).toBe('b');
});
