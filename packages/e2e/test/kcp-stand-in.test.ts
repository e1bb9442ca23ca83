import { finalizerOf, linkKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { agentDeletes, database, databaseKind, Stage, secretKind } from '../src/index.ts';
import { copyIn, readyReason } from '../src/kcp-stage.ts';
import { KcpStandIn } from '../src/kcp-stand-in/server.ts';
import { SLICE } from '../src/kcp-stand-in/state.ts';

const servers = inject('servers');
const namespace = 'default';
const orders = (size = 1) => database({ name: 'orders', namespace }, { size, passwordSecret: 'password' });
const password = { ...secretKind, metadata: { name: 'password', namespace }, data: { key: 'b25l' } };
const alone = { ...password, metadata: { name: 'alone', namespace, labels: { copy: 'me' } } };
let kcp: KcpStandIn;
let stage: Stage;

beforeAll(async () => {
  kcp = await KcpStandIn.start(servers.dir);
  stage = await Stage.open(servers, {
    env: { KASCADE_SOURCE_KUBECONFIG: kcp.kubeconfig, KASCADE_ENDPOINT_SLICE: SLICE },
  });
  await stage.applySet('all', {
    resources: [
      {
        ...databaseKind,
        related: [{ name: 'password', origin: 'source', ...secretKind, reference: 'spec.passwordSecret' }],
      },
      { ...secretKind, selector: { matchLabels: { copy: 'me' } } },
    ],
  });
});
afterAll(async () => {
  await stage?.close();
  kcp?.close();
});

/** Binds a workspace with three objects, and returns their copies. */
async function join(cluster: string, size = 1) {
  kcp.state.bind(cluster);
  kcp.state.setEndpoints([kcp.endpoint]);
  const sources = [orders(size), password, alone];
  for (const source of sources) kcp.state.put(cluster, source);
  return Promise.all(sources.map((source) => copyIn(stage, cluster, source)));
}

const prune = () => stage.request({ set: 'all', prune: true });
const deletesOf = ({ metadata }) => agentDeletes(servers.service, metadata.namespace);

/** Changes each source, and expects the change on the copy that it had before. */
async function expectStillCopied(cluster: string, copies) {
  for (const copy of copies) {
    const source = kcp.state.get(cluster, { ...copy, metadata: { namespace, name: copy.metadata.name } });
    kcp.state.put(cluster, { ...source, metadata: { ...source.metadata, annotations: { seen: 'again' } } });
    const now = await stage.service.until(copy, ({ metadata }) => metadata.annotations.seen);
    expect(now.metadata.uid).toBe(copy.metadata.uid);
  }
  expect(deletesOf(copies[0])).toEqual([]);
}

test('is ready while the slice has no endpoint', async () => {
  expect(await readyReason(stage, 'all', 'Watching')).toBe('no workspace is bound yet');
});

test('keeps the same name in two workspaces apart, and writes to the right one', async () => {
  const [[one, passwordCopy], [two]] = await Promise.all([join('first', 1), join('second', 2)]);
  expect([one, two].map(({ metadata, spec }) => [metadata.name, spec.size])).toEqual([
    ['orders', 1],
    ['orders', 2],
  ]);
  expect(one.metadata.namespace).toMatch(/^k-[0-9a-f]+-default$/);
  expect(passwordCopy.metadata.namespace).toBe(one.metadata.namespace);
  expect(passwordCopy.metadata.labels[linkKeys.workspaceLabel]).toBe('first');
  const keys = Object.keys({ ...passwordCopy.metadata.labels, ...passwordCopy.metadata.annotations });
  expect(keys.filter((key) => !/^(kascade\.dev|syncagent\.kcp\.io)\//.test(key))).toEqual([]);

  kcp.state.delete('first', orders());
  await waitFor('the source to go', () => !kcp.state.get('first', orders()));
  // On kcp the agent's access may end with the primary.
  expect(kcp.state.get('first', password).metadata.finalizers).toEqual([]);
  expect(await stage.service.get(one)).toBeUndefined();
  expect(await stage.service.get(passwordCopy)).toBeUndefined();
  expect(kcp.state.get('second', orders()).metadata.finalizers).toEqual([finalizerOf(stage.agent)]);
  expect(deletesOf(two)).toEqual([]);
});

test('names a rejected claim, and deletes nothing until it is applied again', async () => {
  const copies = await join('rejecting');
  kcp.state.bind('rejecting', 'rejected');
  expect(await readyReason(stage, 'all', 'ClaimMissing')).toBe(
    'the permission claim for secrets is not accepted in root:rejecting-team (rejecting)',
  );
  await prune();
  kcp.state.bind('rejecting', 'rejected', 'all');
  await readyReason(stage, 'all', 'Watching');
  await prune();
  kcp.state.bind('rejecting');
  await expectStillCopied('rejecting', copies);
});

test('deletes nothing under a narrowed claim, or one that is widened but not applied yet', async () => {
  const copies = await join('narrow');
  for (const wanted of [{ shared: 'yes' }, 'all']) {
    kcp.state.bind('narrow', { shared: 'yes' }, wanted);
    await prune();
  }
  kcp.state.bind('narrow');
  await expectStillCopied('narrow', copies);
});

test('deletes nothing if the Secrets leave the watch before the narrowed claim is heard of', async () => {
  const copies = await join('racing');
  const stale = () => stage.metric('executor', 'kascade_steps_total', 'result="stale"');
  const before = await stale();
  const catchUp = kcp.lag('APIBinding');
  kcp.state.bind('racing', { shared: 'yes' });
  await waitFor('an apparent stray', async () => (await stage.status('all')).stray || (await stale()) > before);
  const pruned = prune();
  await waitFor('the prune to be stopped', async () => (await stale()) > before);
  catchUp();
  await pruned;
  kcp.state.bind('racing');
  await expectStillCopied('racing', copies);
});

test('deletes nothing when the kind leaves the export', async () => {
  const copies = await join('dropped');
  kcp.state.drop('Database');
  expect(await readyReason(stage, 'all', 'KindMissing')).toContain('does the APIExport export it');
  await prune();
  kcp.state.served.add('Database');
  await expectStillCopied('dropped', copies);
});

test('deletes nothing when the endpoint is empty, or leaves the slice', async () => {
  const copies = await join('lost');
  const catchUp = kcp.lag('APIExportEndpointSlice');
  kcp.state.setEndpoints([]);
  kcp.state.drop('Database');
  kcp.state.served.add('Database');
  await readyReason(stage, 'all', 'ListFailed', 'no resourceVersion');
  catchUp();
  await readyReason(stage, 'all', 'Watching', 'no workspace is bound');
  await prune();
  kcp.state.setEndpoints([kcp.endpoint]);
  await expectStillCopied('lost', copies);
});

test('goes on serving a workspace whose second, unbound APIBinding comes and goes', async () => {
  const copies = await join('twice');
  const second = { ...kcp.state.bind('twice'), metadata: { name: 'second' }, status: { phase: 'Binding' } };
  kcp.state.put('twice', second);
  kcp.state.delete('twice', second);
  await expectStillCopied('twice', copies);
});

test('prunes on request the copy of a source that has really vanished', async () => {
  const [, , copy] = await join('vanishing');
  kcp.state.put('vanishing', { ...alone, metadata: { ...alone.metadata, finalizers: [] } });
  kcp.state.delete('vanishing', alone);
  await waitFor('a stray', async () => (await stage.status('all')).stray === 1);
  // The request would count whatever else is still on its way.
  await expect.poll(() => stage.metric('watcher', 'kascade_objects', 'standing="pending"')).toBe(0);
  expect(await prune()).toMatchObject({ phase: 'Succeeded', done: 1 });
  expect(await stage.service.get(copy)).toBeUndefined();
});
