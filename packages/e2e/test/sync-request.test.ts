import { markKeys, syncRequestKind } from '@kascade/api';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { Stage, uniqueName } from '../src/index.ts';
import { installStores, Plot } from '../src/plot.ts';

let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
  await installStores(stage);
});
afterAll(() => stage.close());

async function stray(plot: Plot, name: string, options?: string) {
  const source = plot.store(name, options);
  await plot.copy(source);
  await plot.deselect(source);
  return source;
}

describe.concurrent('a SyncRequest', () => {
  test('prunes the strays that its selector matches, once', async () => {
    const plot = await Plot.open(stage);
    const [chosen, other] = await Promise.all([stray(plot, 'chosen', 'Delete=if-requested'), stray(plot, 'other')]);
    await plot.counts({ stray: 2 });
    expect(await stage.request({ set: plot.name })).toMatchObject({ phase: 'Succeeded', total: 2, skipped: 2 });

    const selector = { resourceNames: ['chosen', 'later'] };
    expect(await stage.request({ set: plot.name, prune: true, selector })).toMatchObject({
      phase: 'Succeeded',
      total: 1,
      done: 1,
    });
    expect(await stage.service.get(chosen)).toBeUndefined();
    const later = await stray(plot, 'later');
    await plot.counts({ stray: 2 });

    await plot.configure({ autoSync: { prune: true } });
    await Promise.all([other, later].map((source) => stage.service.gone(source)));
  });

  test('alone prunes the copy of a vanished source, under the options that the copy remembers', async () => {
    const plot = await Plot.open(stage);
    const sources = ['Prune=always', 'Prune=never', 'Prune=confirm'].map((it, n) => plot.store(`db-${n}`, it));
    await Promise.all(sources.map((source) => plot.copy(source)));
    for (const source of sources) await plot.vanish(source);
    await plot.configure({ autoSync: { prune: true } });
    await plot.counts({ stray: 3 });

    const status = await stage.request({ set: plot.name, prune: true });
    expect(status).toMatchObject({ phase: 'Held', total: 3, done: 1, skipped: 1, held: 1 });
    expect(await Promise.all(sources.map((source) => plot.fate(source)))).toEqual(['deleted', 'retained', 'held']);
    await stage.approve(sources[2]);
    await stage.service.gone(sources[2]);
    await plot.counts({ retained: 1, stray: 0, held: 0 });

    await plot.configure({ syncOptions: ['Prune=always'], locked: ['Prune'] });
    expect(await stage.request({ set: plot.name, prune: true })).toMatchObject({ phase: 'Succeeded', done: 0 });
    await plot.counts({ retained: 1, stray: 0 });
  });

  test('to force re-creates what is refused, and not a later change', async () => {
    const plot = await Plot.open(stage);
    const source = plot.store('db');
    await plot.copy(source);
    await stage.source.patch(source, { spec: { zone: 'b' } });
    await plot.counts({ failing: 1 });
    const failed = await stage.request({ set: plot.name, replace: true });
    expect(failed).toMatchObject({ phase: 'Failed', failed: 1 });
    expect(failed.results[0].message).toContain('--force');

    expect(await stage.request({ set: plot.name, force: true })).toMatchObject({ phase: 'Succeeded', done: 1 });
    await stage.service.until(source, (it) => it.spec.zone === 'b');
    await plot.counts({ failing: 0 });
    await stage.source.patch(source, { spec: { zone: 'c' } });
    await plot.counts({ failing: 1 });
    expect(plot.sent('delete', source)).toHaveLength(1);
  });

  test('to force fails if the old copy goes and the new one cannot be made', async ({ expect }) => {
    const plot = await Plot.open(stage);
    const source = plot.store('db');
    await plot.copy(source);
    await stage.service.patch(source, { metadata: { finalizers: ['example.com/slow'] } });
    await stage.source.patch(source, { spec: { zone: 'b' } });
    await plot.counts({ failing: 1 });
    const ended = stage.request({ set: plot.name, force: true });
    await stage.service.until(source, (it) => it.metadata.deletionTimestamp);

    const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'none', namespace: plot.name } };
    const hard = { 'count/stores.example.com': '0' };
    await stage.service.apply({ ...quota, spec: { hard } });
    await stage.service.patch(quota, { status: { hard, used: hard } }, 'status');
    const probe = () => stage.service.client.create(plot.store('probe'), { dryRun: true }).catch(String);
    await expect.poll(probe).toContain('exceeded quota');
    await stage.service.patch(source, { metadata: { finalizers: null } });
    expect(await ended).toMatchObject({ phase: 'Failed', done: 0, failed: 1 });
  });

  test('to replace, under Replace=if-immutable-fields-updated, re-creates the immutable change alone', async () => {
    const spec = { syncOptions: ['Replace=if-immutable-fields-updated'] };
    const plot = await Plot.open(stage, spec);
    const sources = ['moved', 'grown', 'same'].map((name) => plot.store(name));
    await Promise.all(sources.map((source) => plot.copy(source)));
    await plot.counts({ synced: 3 });
    await plot.configure({ ...spec, suspend: true });
    await stage.source.patch(sources[0], { spec: { zone: 'b' } });
    await stage.source.patch(sources[1], { spec: { size: 2 } });
    await plot.counts({ synced: 1 });
    const metadata = { name: plot.name, namespace: stage.agentNamespace };
    const request = await stage.service.apply({
      ...syncRequestKind,
      metadata,
      spec: { set: plot.name, replace: true },
    });
    await stage.service.until(request, ({ status }) => status.total === 2);

    await plot.configure(spec);
    await stage.service.until(request, ({ status }) => status.phase === 'Succeeded' && status.done === 2);
    await plot.counts({ synced: 3 });
    expect(sources.map((source) => plot.sent('delete', source).length)).toEqual([1, 0, 0]);
    await expect(stage.service.patch(request, { spec: { force: true } })).rejects.toThrow('make a new one');
  });

  test('for a set that does not exist fails, and says so', async () => {
    expect(await stage.request({ set: 'missing', prune: true })).toMatchObject({
      phase: 'Failed',
      message: 'there is no CopySet named missing',
    });
  });
});

describe.concurrent('Adopt', () => {
  test.each([
    ['always', 'at once'],
    ['true', 'at once'],
    ['confirm', 'when approved'],
    ['surely', 'when requested and approved'],
    ['if-requested', 'when requested'],
    ['never', 'on no account'],
    ['false', 'on no account'],
  ])("=%s takes over what is in the copy's place %s", async (value, when) => {
    const plot = await Plot.open(stage);
    const source = plot.store(uniqueName('db'), `Adopt=${value}`, { size: 2 });
    const { uid } = (await stage.service.apply(plot.store(source.metadata.name))).metadata;
    await stage.source.apply(source);

    if (/requested|no account/.test(when)) {
      expect(await stage.source.event(source, 'Conflict')).toContain('exists already');
      expect((await stage.source.get(source))?.metadata.finalizers).toBeUndefined();
      const status = await stage.request({ set: plot.name, adopt: true });
      if (when === 'on no account') {
        expect(status).toMatchObject({ total: 1, skipped: 1 });
        expect((await stage.service.get(source))?.spec.size).toBe(1);
        return;
      }
    }
    if (when.endsWith('approved')) {
      expect((await stage.held(source)).spec.size).toBe(1);
      await stage.approve(source);
    }
    expect((await stage.service.until(source, (it) => it.spec.size === 2)).metadata.uid).toBe(uid);
    await stage.source.event(source, 'Adopted');
  });

  test('is not needed for a stray whose source returns, and is for a retained copy', async () => {
    const plot = await Plot.open(stage);
    const [lost, kept] = [plot.store('lost'), plot.store('kept', 'Delete=never')];
    const copies = await Promise.all([lost, kept].map((source) => plot.copy(source)));
    await stage.source.delete(kept);
    await stage.source.gone(kept);
    await plot.vanish(lost);
    await plot.configure({});
    await plot.counts({ stray: 1, retained: 1 });

    await Promise.all(['lost', 'kept'].map((name) => stage.source.apply(plot.store(name, '', { size: 2 }))));
    await stage.service.until(lost, (it) => it.spec.size === 2);
    expect(await stage.source.event(kept, 'Conflict')).toContain('is a retained copy');
    await stage.request({ set: plot.name, adopt: true });
    for (const copy of copies) {
      const { metadata } = await stage.service.until(copy, (it) => it.spec.size === 2);
      expect([metadata.uid, metadata.labels?.[markKeys.stateLabel]]).toEqual([copy.metadata.uid, undefined]);
    }
  });
});
