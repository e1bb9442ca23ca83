import { syncRequestKind } from '@kascade/api';
import { installDefinitions } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { configMap, configMapKind, definition, Stage, secretKind, startProxy } from '../src/index.ts';
import { installStores, Plot } from '../src/plot.ts';

const servers = inject('servers');
let proxy: Awaited<ReturnType<typeof startProxy>>;
let stage: Stage;

beforeAll(async () => {
  proxy = await startProxy(servers.source, servers);
  stage = await Stage.open(servers, { env: { KASCADE_SOURCE_KUBECONFIG: proxy.kubeconfig } });
  await installStores(stage);
});
afterAll(() => stage.close().then(proxy.close));

const request = (plot: Plot, spec) =>
  stage.service.apply({
    ...syncRequestKind,
    metadata: { name: plot.name, namespace: stage.agentNamespace },
    spec: { set: plot.name, ...spec },
  });
const ended = async (made) =>
  (await stage.service.until(made, ({ status }) => ['Succeeded', 'Failed'].includes(status?.phase))).status;

test('a target whose source goes out of sight is not done', async () => {
  const kind = { apiVersion: 'hidden.example.com/v1', kind: 'Vault' };
  const crd = definition(kind.kind, 'Namespaced', 'hidden.example.com');
  await Promise.all([stage.source, stage.service].map(({ client }) => installDefinitions(client, [crd])));
  const plot = await Plot.open(stage, { syncOptions: ['Prune=confirm'] }, [kind]);
  const source = { ...kind, metadata: { name: 'db', namespace: plot.name } };
  await plot.copy(source);
  await plot.vanish(source);
  await plot.counts({ stray: 1 });
  const made = await request(plot, { prune: true });
  await stage.service.until(made, ({ status }) => status.total === 1);

  await stage.source.patch(crd, { spec: { versions: [{ ...crd.spec.versions[0], served: false }] } });
  expect(await ended(made)).toMatchObject({ phase: 'Failed', done: 0, failed: 1 });
  expect(await stage.service.get(source)).toBeDefined();
});

test('a re-create that another watcher began is not done until there is a new copy', async () => {
  const plot = await Plot.open(stage);
  const source = plot.store('db');
  await plot.copy(source);
  await stage.service.patch(source, { metadata: { finalizers: ['example.com/slow'] } });
  await stage.source.patch(source, { spec: { zone: 'b' } });
  await plot.counts({ failing: 1 });
  const made = await request(plot, { force: true });
  await stage.service.until(source, (it) => it.metadata.deletionTimestamp);

  await stage.stop('watcher');
  await stage.service.patch(source, { metadata: { finalizers: null } });
  await stage.service.apply(plot.store('db'));
  await stage.start('watcher');
  expect(await ended(made)).toMatchObject({ phase: 'Failed', done: 0, failed: 1 });
});

test("a request neither waits for another set's slow list, nor freezes its own set meanwhile", async ({
  onTestFinished,
}) => {
  const plot = await Plot.open(stage, {}, [configMapKind]);
  const stalled = new Promise<undefined>((resolve) => onTestFinished(() => resolve(undefined)));
  proxy.intercept(({ url }) => (url.startsWith('/api/v1/secrets') ? stalled : undefined));
  await stage.applySet('slow', { resources: [{ ...secretKind, namespaces: [plot.name] }] }, { wait: false });
  await expect.poll(() => proxy.requests.some(({ url }) => url.startsWith('/api/v1/secrets'))).toBe(true);

  const made = await request(plot, {});
  await plot.copy(configMap({ name: 'settings', namespace: plot.name }));
  expect(await ended(made)).toMatchObject({ phase: 'Succeeded' });
  expect((await stage.status('slow')).conditions).toBeUndefined();
});
