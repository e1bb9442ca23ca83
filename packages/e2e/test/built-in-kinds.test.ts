import { isFields } from '@kascade/kube';
import { type Sandbox, startSandbox } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { builtInSamples } from '../src/built-in-kinds.ts';
import { configMap, equip, readAudit, Stage } from '../src/index.ts';

const WAYS = { create: ['create'], 'client-side': ['apply'], 'server-side': ['apply', '--server-side'] };
const patience = { timeout: 60_000, interval: 250 };

const merged = (base, patch) =>
  isFields(base) && isFields(patch)
    ? { ...base, ...Object.fromEntries(Object.entries(patch).map(([key, value]) => [key, merged(base[key], value)])) }
    : patch;

/** Each way has a namespace of its name. */
const objects = Object.keys(WAYS).flatMap((way) =>
  builtInSamples(way).map(({ apiVersion, kind, body, change, clusterScoped, name = way }) => {
    const metadata = { name, ...(!clusterScoped && { namespace: way }), labels: { sample: 'true' } };
    const first = { apiVersion, kind, metadata, ...body };
    return { way, first, change, second: merged(first, change) };
  }),
);

// These objects change how a whole cluster behaves, so they get clusters of their own.
let sandbox: Sandbox;
let stage: Stage;
beforeAll(async () => {
  sandbox = await startSandbox({ audit: true });
  stage = await Stage.open(await equip(sandbox));
});
afterAll(async () => {
  await stage?.close();
  await sandbox?.stop();
});

async function write(way: string, version: 'first' | 'second') {
  const items = objects.filter((it) => it.way === way).map((it) => it[version]);
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const { code, stderr } = await stage.kubectl('source', [...WAYS[way], '-f', '-'], { input });
  expect(code, stderr).toBe(0);
}

/** Waits until every copy has all that was written, and returns their UIDs. */
async function expectCopies(version: 'first' | 'second') {
  const uids: string[] = [];
  for (const { [version]: written } of objects) {
    await expect.poll(() => stage.service.get(written), patience).toMatchObject(written);
    uids.push((await stage.service.until(written)).metadata.uid);
  }
  await expect.poll(() => stage.status('all'), patience).toMatchObject({ synced: objects.length, failing: 0 });
  return uids;
}

const writesSince = (time: string) =>
  [stage.servers.source, stage.servers.service]
    .flatMap((side) => readAudit(side, '"username":"kascade"'))
    .filter(
      ({ verb, requestReceivedTimestamp }) =>
        !['get', 'list', 'watch'].includes(verb) && requestReceivedTimestamp > time,
    )
    .filter(({ objectRef }) => objectRef?.namespace !== stage.agentNamespace && objectRef?.name !== 'sentinel')
    .map(({ verb, requestURI }) => `${verb} ${requestURI}`);

test('one object of every built-in kind is copied, updated, left alone and deleted', { timeout: 240_000 }, async () => {
  const ways = Object.keys(WAYS);
  const selector = { matchLabels: { sample: 'true' } };
  await stage.applySet('all', {
    resources: builtInSamples('any').map(({ apiVersion, kind }) => ({ apiVersion, kind, selector })),
  });
  await Promise.all(ways.map(stage.source.makeNamespace));
  await Promise.all(ways.map((way) => write(way, 'first')));
  const uids = await expectCopies('first');

  await Promise.all([
    ...objects.filter(({ way }) => way === 'create').map(({ first, change }) => stage.source.patch(first, change)),
    write('client-side', 'second'),
    write('server-side', 'second'),
  ]);
  expect(await expectCopies('second')).toEqual(uids);

  // The autoscalers are the slowest controllers to have their say.
  for (const { first } of objects.filter(({ first }) => first.kind === 'Deployment'))
    for (const side of [stage.source, stage.service])
      await side.until(first, ({ spec }) => spec.replicas === 2, 60_000);
  // The agent has yet to note that on the copies. Unlike the set's status, the command counts from fresh lists.
  const counts = async () => JSON.parse((await stage.kascade(['status', '-o', 'json'])).stdout).sets[0].counts;
  await expect.poll(counts, patience).toMatchObject({ synced: objects.length, failing: 0 });
  await expect.poll(() => stage.kascade(['diff']), patience).toMatchObject({ code: 0, stdout: '' });
  expect(await stage.kascade(['status', '--check'])).toMatchObject({ code: 0 });

  // A new watcher looks at every object, and has done so by the time that it counts one more.
  const idleFrom = new Date().toISOString();
  await stage.stop('watcher');
  await stage.start('watcher');
  const sentinel = configMap({ name: 'sentinel', namespace: 'create', labels: selector.matchLabels });
  await stage.source.apply(sentinel);
  await expect.poll(() => stage.status('all'), patience).toMatchObject({ synced: objects.length + 1, failing: 0 });
  expect(writesSince(idleFrom)).toEqual([]);

  for (const { first } of objects) await stage.source.delete(first);
  for (const { first } of objects)
    if (['Namespace', 'CustomResourceDefinition'].includes(first.kind)) await stage.approve(first);
  for (const side of [stage.service, stage.source])
    for (const { first } of objects) await side.gone(first, patience.timeout);
});
