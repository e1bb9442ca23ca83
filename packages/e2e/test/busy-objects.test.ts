import { setTimeout as sleep } from 'node:timers/promises';
import { markKeys, sourceKeys } from '@kascade/api';
import { repeat } from '@kascade/runtime';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { database, databaseKind, Stage, startProxy } from '../src/index.ts';
import { Plot } from '../src/plot.ts';

const servers = inject('servers');
let farSource: Awaited<ReturnType<typeof startProxy>>;
let stage: Stage;

beforeAll(async () => {
  farSource = await startProxy(servers.source, servers);
  farSource.intercept(() => sleep(100, undefined));
  stage = await Stage.open(servers, { env: { KASCADE_SOURCE_KUBECONFIG: farSource.kubeconfig } });
});
afterAll(() => stage.close().then(farSource.close));

/** Patches an object 20 times a second, or as often as the server takes, until the test ends. */
function keepWriting(cluster, object, field: 'spec' | 'status', { onTestFinished }) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const write = () => cluster.patch(object, { [field]: { beat: Date.now() } }, field === 'status' ? field : undefined);
  void repeat(40, stop.signal, write, () => {});
}

async function open(options = '') {
  const plot = await Plot.open(stage, {}, [databaseKind]);
  const metadata = { name: 'db', namespace: plot.name, annotations: { [sourceKeys.syncOptions]: options } };
  return { plot, source: database(metadata) };
}

describe('with the source API 100 ms away', () => {
  test('a copy whose status is written all the time is updated, re-created, held and deleted', async (context) => {
    const { plot, source } = await open('Prune=confirm');
    const { uid } = (await plot.copy(source)).metadata;
    keepWriting(stage.service, source, 'status', context);

    await stage.source.patch(source, { spec: { size: 2 } });
    await stage.service.until(source, (it) => it.spec.size === 2);
    const annotations = { [sourceKeys.syncOptions]: 'Prune=confirm,Force=always,Replace=always' };
    await stage.source.patch(source, { metadata: { annotations }, spec: { size: 3 } });
    await stage.service.until(source, (it) => it.metadata.uid !== uid && it.status);
    await stage.source.delete(source);
    await stage.approve(source);
    await stage.source.gone(source);

    expect(await stage.service.get(source)).toBeUndefined();
    for (const { requestObject } of plot.sent('delete', source))
      expect(requestObject?.preconditions).toEqual({ uid: expect.any(String), resourceVersion: expect.any(String) });
  });

  test('a source whose status is written all the time is copied, gets a status, and is released', async (context) => {
    const { plot, source } = await open();
    const resources = [{ ...databaseKind, namespaces: [plot.name], syncStatus: true }];
    await stage.applySet(plot.name, { resources, suspend: true });
    await stage.source.apply({ ...source, metadata: { ...source.metadata, finalizers: ['example.com/other'] } });
    keepWriting(stage.source, source, 'status', context);
    await stage.applySet(plot.name, { resources });

    await stage.service.until(source);
    await stage.service.patch(source, { status: { phase: 'Ready' } }, 'status');
    await stage.source.until(source, (it) => it.status.phase === 'Ready');
    await stage.source.delete(source);
    await stage.source.until(source, (it) => it.metadata.finalizers?.join() === 'example.com/other');
    expect(await stage.service.get(source)).toBeUndefined();
  });

  test('a source whose content changes all the time can be deleted', async (context) => {
    const { plot, source } = await open();
    await plot.copy(source);
    keepWriting(stage.source, source, 'spec', context);
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await stage.service.get(source)).toBeUndefined();
  });

  test('a copy that is retained while its DELETE is under way is not deleted at a later version', async () => {
    const { plot, source } = await open();
    await plot.copy(source);
    await plot.counts({ synced: 1 });
    const retain = () => stage.service.patch(source, { metadata: { labels: { [markKeys.stateLabel]: 'retained' } } });
    farSource.intercept(async ({ method, url }) => {
      if (method === 'GET' && url.includes(`${plot.name}/databases/db`)) await retain();
      return undefined;
    });
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await plot.fate(source)).toBe('retained');
    expect(plot.sent('delete', source).map((it) => it.responseStatus?.code)).toEqual([409]);
  });
});
