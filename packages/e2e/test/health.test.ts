import { join } from 'node:path';
import { sourceKeys } from '@kascade/api';
import { type Nats, serviceNames, startNats } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { configMap, configMapKind, Stage, uniqueName } from '../src/index.ts';

const servers = inject('servers');
let nats: Nats;
let stage: Stage;
let namespace: string;

beforeAll(async () => {
  nats = await startNats({ dir: join(servers.dir, uniqueName('health')) });
  stage = await Stage.open({ ...servers, natsUrl: nats.url });
  namespace = await stage.namespace();
  await stage.applySet('all', { resources: [{ ...configMapKind, namespaces: [namespace] }] });
});
afterAll(() => Promise.all([stage.close(), nats.stop()]));

const probe = (path: string) =>
  Promise.all(
    serviceNames.map(async (name) => {
      const reply = await fetch(`${stage.replicas.get(name)?.healthUrl}${path}`);
      return `${reply.status} ${(await reply.text()).trim()}`;
    }),
  );
const everywhere = (answer: string) => serviceNames.map(() => answer);
const metric = (replica: string, name: string, containing?: string) =>
  expect.poll(() => stage.metric(replica, `kascade_${name}`, containing));

async function synced(name: string, annotations = {}) {
  const source = configMap({ name, namespace, annotations });
  await stage.source.apply(source);
  await stage.service.until(source);
  return source;
}

test('the metrics count steps, holds and deletions', async () => {
  await synced('stays');
  const plain = await synced('plain');
  const orphaning = await synced('orphaning', { [sourceKeys.propagation]: 'orphan' });
  const held = await synced('held', { [sourceKeys.syncOptions]: 'Prune=confirm' });
  const kept = await synced('kept', { [sourceKeys.syncOptions]: 'Delete=never' });
  for (const source of [plain, orphaning, held, kept]) await stage.source.delete(source);

  await metric('executor', 'steps_total', 'action="create",result="done"').toBe(5);
  for (const propagation of ['background', 'orphan'])
    await metric('executor', 'steps_total', `action="delete",result="done",propagation="${propagation}"`).toBe(1);
  await metric('executor', 'deletion_seconds_count').toBe(3);
  for (const standing of ['synced', 'held', 'retained'])
    await metric('watcher', 'objects', `standing="${standing}"`).toBe(1);
  await metric('watcher', 'watcher_backlog').toBe(0);
  await metric('watcher', 'oldest_pending_deletion_seconds').toBe(0);
});

test('without an executor, the backlog and the oldest pending deletion show it', async () => {
  const source = await synced('waiting');
  await stage.stop('executor');
  await stage.source.delete(source);
  await metric('watcher', 'watcher_backlog').toBeGreaterThan(0);
  await metric('watcher', 'oldest_pending_deletion_seconds').toBeGreaterThan(1);

  await stage.start('executor');
  await stage.source.gone(source);
  await metric('watcher', 'oldest_pending_deletion_seconds').toBe(0);
  await metric('executor', 'executor_backlog').toBe(0);
});

test('without NATS the services are alive but not ready, and say why', async () => {
  expect(await probe('/readyz')).toEqual(everywhere('200 ok'));
  await nats.stop();
  await expect.poll(() => probe('/readyz')).toEqual(everywhere('503 NATS is gone'));
  expect(await probe('/healthz')).toEqual(everywhere('200 ok'));
  for (const answer of await probe('/metrics')) expect(answer).toMatch(/^200 .*kascade_/s);

  await nats.start();
  await expect.poll(() => probe('/readyz')).toEqual(everywhere('200 ok'));
  expect(await probe('/other')).toEqual(everywhere('404 not found'));
});
