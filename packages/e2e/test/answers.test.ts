import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { finalizerOf, markKeys, SET_FINALIZER, syncRequestKind } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import {
  configMap,
  configMapKind,
  database,
  databaseKind,
  ENTRY,
  job,
  jobKind,
  Stage,
  secret,
  secretKind,
  startProxy,
} from '../src/index.ts';

const servers = inject('servers');
let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(servers);
});
afterAll(() => stage.close());

const selector = { matchLabels: { copy: 'yes' } };
const approvalOf = async (copy) => (await stage.service.get(copy))?.metadata.annotations?.[markKeys.approved];

/** A set for one new namespace, with a copied ConfigMap for each name. */
async function scene(set: string, spec, names: string[]) {
  const namespace = await stage.namespace();
  await stage.applySet(set, { resources: [{ ...configMapKind, namespaces: [namespace], selector }], ...spec });
  const maps = names.map((name) => configMap({ name, namespace, labels: selector.matchLabels }));
  await Promise.all(maps.map(stage.source.apply));
  await Promise.all(maps.map((map) => stage.service.until(map)));
  return { namespace, maps };
}

async function deleteAndHold(map) {
  await stage.source.delete(map);
  await stage.held(map);
}

/** Runs a command on a terminal until it asks, and returns the way to answer. */
async function asked(args: string[]) {
  const child = spawn('script', ['-qec', `"$NODE" "$ENTRY" ${args.join(' ')}`, '/dev/null'], {
    env: { ...process.env, ...stage.env, NODE: process.execPath, ENTRY, NO_COLOR: '' },
  });
  let screen = '';
  child.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  await waitFor('the question', () => screen.includes('[y/N]'));
  return async (answer: string) => {
    child.stdin.write(`${answer}\r`);
    const [code] = await once(child, 'close');
    return { code, screen };
  };
}

describe.concurrent('approve', () => {
  test('approves nothing without a terminal or --yes, and then only the named object', async () => {
    const { namespace, maps } = await scene('named', { syncOptions: ['Prune=confirm'] }, ['one', 'two']);
    await Promise.all(maps.map(deleteAndHold));
    const unasked = await stage.kascade(['approve', '--set', 'named', '--all'], { input: 'y\n' });
    expect(unasked).toMatchObject({ code: 2, stdout: expect.stringMatching(/configmap\/two +prune +background/) });
    expect(await Promise.all(maps.map(approvalOf))).toEqual([undefined, undefined]);

    expect((await stage.kascade(['approve', 'cm/one', '-n', namespace, '--yes'])).code).toBe(0);
    await stage.service.gone(maps[0]);
    await stage.source.gone(maps[0]);
    expect((await stage.held(maps[1])).metadata.annotations?.[markKeys.approved]).toBeUndefined();
  });

  // util-linux's script lends the terminal.
  test.runIf(process.platform === 'linux')('asks on a terminal, and approves only what it showed', async () => {
    const { maps } = await scene('shown', { syncOptions: ['Prune=confirm'] }, ['shown', 'remade', 'late']);
    const [shown, remade, late] = maps;
    await Promise.all([shown, remade].map(deleteAndHold));
    const [refuse, accept] = await Promise.all([0, 1].map(() => asked(['approve', '--set', 'shown', '--all'])));
    expect((await refuse('')).code).toBe(2);
    expect(await approvalOf(shown)).toBeUndefined();

    await deleteAndHold(late);
    await stage.approve(remade);
    await stage.source.gone(remade);
    await stage.source.apply(remade);
    await stage.service.until(remade);
    await deleteAndHold(remade);

    const { code, screen } = await accept('y');
    expect(screen).toContain('Approve 2 holds? This deletes 2 copies.');
    expect(screen).toContain('Approved 1 of 2 holds.');
    expect(screen).toContain('\x1b[33mprune');
    expect(code).toBe(2);
    await stage.service.gone(shown);
    for (const map of [remade, late])
      expect((await stage.held(map)).metadata.annotations?.[markKeys.approved]).toBeUndefined();
  });

  test('approves an adoption, whose hold is on the occupant', async () => {
    const { namespace } = await scene('adoption', { syncOptions: ['Adopt=confirm'] }, ['first']);
    const map = configMap({ name: 'taken', namespace, labels: selector.matchLabels });
    const { metadata } = await stage.service.apply(map);
    await stage.source.apply(map);
    await stage.held(map);
    expect((await stage.kascade(['approve', 'configmap/taken', '-n', namespace, '-y'])).code).toBe(0);
    const adopted = await stage.service.until(map, (it) => it.metadata.labels?.[markKeys.setLabel]);
    expect(adopted.metadata.uid).toBe(metadata.uid);
  });

  test.each([[[]], [['--all']], [['cm/x', '--set', 'a', '--all']], [['cm/x', '--kind', 'cm']]])(
    'refuses the arguments %j',
    async (args) => {
      const result = await stage.kascade(['approve', ...args, '--yes']);
      expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('--all') });
    },
  );
});

test.concurrent('retain keeps the copy and has the source released, held or live', async () => {
  const { namespace, maps } = await scene('retain', { syncOptions: ['Prune=confirm', 'Adopt=always'] }, [
    'held',
    'live',
  ]);
  await deleteAndHold(maps[0]);
  const results = await Promise.all(['cm/held', 'cm/live'].map((it) => stage.kascade(['retain', it, '-n', namespace])));
  expect(results.map(({ code }) => code)).toEqual([0, 0]);
  await stage.source.gone(maps[0]);
  await stage.source.until(maps[1], ({ metadata }) => !metadata.finalizers);
  for (const map of maps) {
    const { labels } = (await stage.service.until(map)).metadata;
    expect([labels?.[markKeys.stateLabel], labels?.[markKeys.heldLabel]]).toEqual(['retained', undefined]);
  }
});

describe.concurrent('sync', () => {
  test('a dry run writes nothing, and the request then does what it showed', async ({ expect }) => {
    const { maps } = await scene('strays', {}, ['pruned', 'spared', 'synced']);
    await Promise.all(maps.slice(0, 2).map((map) => stage.source.patch(map, { metadata: { labels: null } })));
    await expect.poll(() => stage.status('strays')).toMatchObject({ stray: 2, synced: 1 });
    const args = ['sync', 'strays', '--prune', '--name', 'pruned', '--name', 'synced'];
    expect((await stage.kascade([...args, '--kind', 'cm'])).stderr).toContain('has no kind cm: it has ConfigMap');
    const dry = await stage.kascade([...args, '--dry-run']);
    expect(dry.stdout).toMatch(/configmap\/pruned +delete \(background\).*\n\nDry run: 1 delete\./);
    const requests = await stage.service.client.list({ ...syncRequestKind, namespace: stage.agentNamespace });
    expect(requests.filter(({ spec }) => spec.set === 'strays')).toEqual([]);

    const { code, stdout } = await stage.kascade([...args, '-o', 'json']);
    expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, phase: 'Succeeded', total: 1, done: 1 });
    const left = await Promise.all(maps.map(stage.service.get));
    expect(left.map((it) => it?.metadata.name)).toEqual([undefined, 'spared', 'synced']);
  });

  test('exits with 2 when what is left is held', async ({ expect }) => {
    const { maps } = await scene('confirmed', { syncOptions: ['Delete=confirm'] }, ['one']);
    await stage.source.patch(maps[0], { metadata: { labels: null } });
    await expect.poll(() => stage.status('confirmed')).toMatchObject({ stray: 1 });
    const result = await stage.kascade(['sync', 'confirmed', '--prune']);
    expect(result).toMatchObject({ code: 2, stdout: expect.stringContaining('kascade approve --set confirmed --all') });
  });

  test('exits with 1 when an update is refused', async () => {
    const namespace = await stage.namespace();
    await stage.applySet('jobs', { resources: [{ ...jobKind, namespaces: [namespace] }] });
    const first = job({ name: 'one', namespace });
    await stage.source.apply(first);
    await stage.service.until(first);
    // The source's Job cannot change either, so it is replaced behind the agent's back.
    await stage.applySet('jobs', { resources: [{ ...jobKind, namespaces: [namespace] }], suspend: true });
    expect((await stage.kascade(['sync', 'jobs'])).stderr).toContain('suspended');
    await stage.source.patch(first, { metadata: { finalizers: null } });
    await stage.source.delete(first);
    await stage.source.apply(job({ name: 'one', namespace }, 'two'));
    expect(await stage.kascade(['sync', 'jobs', '--force', '--replace', '--dry-run'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/job\/one +recreate/),
      stderr: expect.stringContaining('once it is resumed'),
    });
    await stage.applySet('jobs', { resources: [{ ...jobKind, namespaces: [namespace] }] });
    const result = await stage.kascade(['sync', 'jobs']);
    expect(result).toMatchObject({ code: 1, stdout: expect.stringMatching(/Job \S+\/one +failed .*--force/) });
  });

  test('withdraws a request that no watcher takes up', async () => {
    const idle = await Stage.open(servers, { services: [] });
    await idle.applySet('maps', { resources: [] }, { wait: false });
    const result = await idle.kascade(['sync', 'maps', '--prune', '--timeout', '1s']);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('no watcher took up') });
    expect(await idle.service.client.list({ ...syncRequestKind, namespace: idle.agentNamespace })).toEqual([]);
    expect((await idle.kascade(['status'])).stdout).toContain('no watcher is running');
  });
});

test.concurrent('after detach, with everything stopped, sources delete freely and copies stay', async ({
  onTestFinished,
}) => {
  const [own, proxy] = await Promise.all([Stage.open(servers), startProxy(servers.source, servers)]);
  onTestFinished(() => Promise.all([own.close(), proxy.close()]));
  const namespace = await own.namespace();
  const related = [{ name: 'password', origin: 'source', ...secretKind, reference: 'spec.secret' }];
  const spec = {
    resources: [{ ...databaseKind, namespaces: [namespace], related }],
    garbageCollect: { onSetDelete: 'delete' },
  };
  await own.applySet('all', { ...spec, resources: [...spec.resources, { ...configMapKind, namespaces: [namespace] }] });
  const sources = [
    database({ name: 'orders', namespace }, { secret: 'password' }),
    secret({ name: 'password', namespace }),
    configMap({ name: 'remembered', namespace }),
    database({ name: 'terminating', namespace }),
  ];
  await Promise.all(sources.map(own.source.apply));
  await Promise.all(sources.map((it) => own.service.until(it)));
  await waitFor('the counts', async () => (await own.status('all')).synced === sources.length);
  await own.close();
  const copies = await Promise.all(sources.map(own.service.get));
  const others = [finalizerOf('another')];
  await own.source.patch(sources[0], { metadata: { finalizers: [finalizerOf(own.agent), ...others] } });
  await own.source.delete(sources[3]);
  await own.applySet('all', spec, { wait: false });
  await own.service.delete(own.set('all'));

  const mistaken = await own.kascade(['detach', '--agent', 'misspelt']);
  expect(mistaken).toMatchObject({ code: 2, stdout: expect.stringContaining('check --agent') });
  proxy.intercept(({ url }) => (url.startsWith('/api/v1/secrets') ? { status: 403 } : undefined));
  const partial = await own.kascade(['detach', '--source-kubeconfig', proxy.kubeconfig]);
  expect(partial).toMatchObject({ code: 2, stdout: expect.stringContaining('Secret cannot be listed on the source') });
  expect(await own.service.get(own.set('all'))).toMatchObject({
    spec: { suspend: true },
    metadata: { finalizers: [SET_FINALIZER] },
  });

  const rest = await own.kascade(['detach', '-o', 'json']);
  expect({ code: rest.code, ...JSON.parse(rest.stdout) }).toMatchObject({ code: 0, released: 1, copies: 4 });
  expect(await own.service.get(own.set('all'))).toBeUndefined();
  // With no set left it cannot tell a finished detach from a wrong namespace.
  expect(await own.kascade(['detach'])).toMatchObject({ code: 2, stdout: expect.stringContaining('no CopySet') });
  expect((await own.source.get(sources[0]))?.metadata.finalizers).toEqual(others);
  await own.source.patch(sources[0], { metadata: { finalizers: null } });
  await Promise.all(sources.slice(0, 3).map(own.source.delete));
  expect(await Promise.all(sources.map(own.source.get))).toEqual(sources.map(() => undefined));
  expect(await Promise.all(sources.map(own.service.get))).toEqual(copies);
});
