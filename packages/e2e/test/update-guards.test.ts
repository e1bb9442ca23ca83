import { syncRequestKind } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { Stage } from '../src/index.ts';
import { installStores, Plot, storeKind } from '../src/plot.ts';

let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
  await installStores(stage);
});
afterAll(() => stage.close());

test.concurrent("a refused value is quoted to the tenant, and not in the step's Outcome", async () => {
  const plot = await Plot.open(stage);
  const source = plot.store('db');
  await plot.copy(source);
  await stage.source.patch(source, { spec: { zone: 'private' } });
  expect(await stage.source.event(source, 'UpdateRefused')).toContain('it stays in its zone');
  const { message } = await waitFor('a failure', async () => (await stage.status(plot.name)).failures?.[0]);
  expect(message).toMatch(/422 Invalid \(fields: spec\.zone\)$/);
});

test.concurrent('content that is nested too deep is reported, and its source can still be deleted', async () => {
  const plot = await Plot.open(stage, { syncOptions: ['Force=always', 'Replace=always'] });
  const source = plot.store('db');
  const { uid } = (await plot.copy(source)).metadata;
  const patch = `{"spec":{"deep":${'['.repeat(6000)}${']'.repeat(6000)}}}`;
  const args = ['patch', 'store', 'db', '-n', plot.name, '--type=merge', '-p', patch];
  const { code, stderr } = await stage.kubectl('source', args);
  expect(code, stderr).toBe(0);
  const { message } = await waitFor('a failure', async () => (await stage.status(plot.name)).failures?.[0]);
  expect(message).toBe('its content is nested more than 200 levels deep');
  expect((await stage.service.get(source))?.metadata.uid).toBe(uid);

  await stage.source.delete(source);
  await stage.source.gone(source);
  expect(await stage.service.get(source)).toBeUndefined();
});

test.concurrent('a request to prune that is still open does not prune what became a stray since', async () => {
  const plot = await Plot.open(stage, { syncOptions: ['Replace=confirm'] });
  const source = plot.store('db');
  await plot.copy(source);
  await stage.source.patch(source, { spec: { size: 2 } });
  await plot.counts({ held: 1 });
  expect(await stage.request({ set: plot.name, prune: true })).toMatchObject({ phase: 'Held', held: 1 });

  await plot.configure({ resources: [{ ...storeKind, namespaces: [`${plot.name}-other`] }] });
  await plot.counts({ held: 0, stray: 1 });
  expect(await stage.request({ set: plot.name })).toMatchObject({ total: 1, skipped: 1 });
  expect(plot.sent('delete', source)).toEqual([]);
});

test('deleting a SyncRequest voids its Decisions that wait in the queue', async () => {
  const plot = await Plot.open(stage);
  const source = plot.store('db');
  await plot.copy(source);
  await plot.deselect(source);
  await plot.counts({ stray: 1 });
  // An Observation that is left unanswered would keep the request's from being sent.
  await expect.poll(() => stage.metric('watcher', 'kascade_watcher_backlog')).toBe(0);
  await stage.stop('executor');
  const deletes = () => stage.metric('policy', 'kascade_decisions_total', '"delete"');
  const before = await deletes();

  const metadata = { name: plot.name, namespace: stage.agentNamespace };
  const request = { ...syncRequestKind, metadata, spec: { set: plot.name, prune: true } };
  await stage.service.apply(request);
  await waitFor('the prune to be decided', async () => (await deletes()) > before);
  // One that has the same name and asks for less does not stand in for it.
  await stage.service.delete(request);
  await stage.service.apply({ ...request, spec: { set: plot.name } });

  await stage.start('executor');
  const { status } = await stage.service.until(request, (it) => it.status?.phase === 'Succeeded');
  expect(plot.sent('delete', source)).toEqual([]);
  expect(status).toMatchObject({ total: 1, skipped: 1 });
});
