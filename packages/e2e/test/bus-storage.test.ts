import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Bus } from '@kascade/bus';
import { ensureServers, startNats, startProcess, waitFor } from '@kascade/sandbox';
import { describe, expect, inject, test } from 'vitest';
import { render } from '../src/chart.ts';
import { configMap, configMapKind, ENTRY, runKascade, runProgram, Stage, uniqueName } from '../src/index.ts';
import { Kubelet } from '../src/kubelet.ts';
import { canMountDisks, mountSmallDisk } from '../src/small-disk.ts';

const servers = inject('servers');
const bin = dirname((await ensureServers()).natsServer);
const MIB = 2 ** 20;
const STREAMS = ['configurations', 'deletions', 'journal'];

/** A stage with a set, and no service yet. Each test gives its agent a bus of its own. */
async function openStage({ onTestFinished }) {
  const stage = await Stage.open(servers, { services: [] });
  onTestFinished(() => stage.close());
  delete stage.env.KASCADE_NATS_URL;
  const namespace = await stage.namespace();
  const resources = [{ ...configMapKind, namespaces: [namespace] }];
  await stage.applySet('maps', { resources }, { wait: false });
  const synced = async () => {
    const source = configMap({ name: uniqueName('map'), namespace });
    await stage.source.apply(source);
    await stage.service.until(source, undefined, 90_000);
    return source;
  };
  const expectGone = async (source) => {
    await stage.source.gone(source, 90_000);
    expect(await stage.service.get(source)).toBeUndefined();
  };
  return { stage, dir: join(servers.dir, stage.agent), synced, expectGone };
}

async function onBus({ agent }, natsUrl, task) {
  const bus = await Bus.connect({ agent, natsUrl }, 'policy');
  return task(bus).finally(() => bus.close());
}

const infosOf = ({ manager, subjects }) => Promise.all(STREAMS.map((it) => manager.streams.info(subjects.stream(it))));
const sizesOf = async (bus) => (await infosOf(bus)).map(({ config }) => config.max_bytes / MIB);

/** History that takes room even when compressed, under a subject that no service reads. */
async function addHistory(bus, mib) {
  for (let stored = 0; stored < mib * 2; stored++) await bus.store(bus.subjects.unreadable(), randomBytes(MIB / 2));
}

function runEmbedded({ onTestFinished }, stage, store) {
  const agent = startProcess({
    name: 'all',
    command: process.execPath,
    args: [ENTRY, 'run', 'all', '--embedded-nats', store],
    env: { ...stage.env, KASCADE_REPLICA: 'only', PATH: `${bin}:${process.env.PATH}` },
    logFile: join(servers.dir, stage.agent, 'logs', 'all.log'),
  });
  onTestFinished(() => agent.stop('SIGKILL'));
  return agent;
}

const urlIn = (store) => readFileSync(join(store, 'url'), 'utf8').trim();
const commandLines = async (containing) =>
  (await runProgram('ps', ['-A', '-ww', '-o', 'args='])).stdout.split('\n').filter((it) => it.includes(containing));

const noProcessUses = (store) => waitFor('no process to be left', async () => (await commandLines(store)).length === 0);

describe.concurrent('the streams', () => {
  async function withQuota(context, mib) {
    const { stage, dir, ...rest } = await openStage(context);
    const nats = await startNats({ dir, config: `jetstream { max_file_store: ${mib * MIB} }` });
    context.onTestFinished(() => nats.stop());
    stage.env.KASCADE_NATS_URL = nats.url;
    return { stage, ...rest, on: (task) => onBus(stage, nats.url, task) };
  }

  test.for([
    ['gets one in place', 512, [64, 64, 64]],
    ['stays as it is where there is no room for one', 128, [-1 / MIB, 64, 64]],
  ])('one that has no size limit %s', async ([, quota, sizes], context) => {
    const { stage, on } = await withQuota(context, quota);
    await on(async (bus) => {
      for (const stream of STREAMS) {
        const max_bytes = stream === 'configurations' ? -1 : 64 * MIB;
        await bus.manager.streams.add({
          name: bus.subjects.stream(stream),
          subjects: [bus.subjects.all(stream)],
          max_bytes,
        });
      }
      await bus.store(bus.subjects.configuration('old'), '{}');
    });
    await stage.start('policy');
    expect(await on(sizesOf)).toEqual(sizes);
    expect((await on(infosOf))[0].state.messages).toBe(1);
  });

  test('shrink to the room that there is, and then drop history and carry deletions', async (context) => {
    const { stage, synced, expectGone, on } = await withQuota(context, 8);
    const { logFile } = await stage.start('all');
    expect(await on(sizesOf)).toEqual([2, 2, 2]);
    expect(readFileSync(logFile, 'utf8')).toContain('NATS has no room for all of a stream');
    const source = await synced();
    await on((bus) => addHistory(bus, 10));
    await stage.source.delete(source);
    await expectGone(source);
    expect((await on(infosOf))[2].state.first_seq).toBeGreaterThan(10);
  });
});

describe.concurrent('the embedded bus', () => {
  test('is private, keeps its history, and ends with its parent', async (context) => {
    const { stage, dir, synced, expectGone } = await openStage(context);
    const store = join(dir, 'a store');
    const first = runEmbedded(context, stage, store);
    const source = await synced();

    const { hostname, host, password } = new URL(urlIn(store));
    expect(hostname).toBe('127.0.0.1');
    await expect(Bus.connect({ agent: stage.agent, natsUrl: host })).rejects.toThrow(/authorization/i);
    for (const name of ['.', 'url', 'nats.conf', 'jetstream']) expect(statSync(join(store, name)).mode & 0o077).toBe(0);
    expect(await commandLines(password)).toEqual([]);
    expect(readFileSync(first.logFile, 'utf8')).not.toContain(password);
    const second = await stage.kascade(['run', 'all', '--embedded-nats', store]);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('another process has its NATS server') });

    expect(await commandLines(store)).toContainEqual(expect.stringMatching(/^nats-server/));
    await first.stop('SIGKILL');
    await noProcessUses(store);

    await stage.source.delete(source);
    const again = runEmbedded(context, stage, store);
    await expectGone(source);
    const { stdout } = await stage.kascade(['export'], { env: { KASCADE_NATS_URL: urlIn(store) } });
    for (const action of ['create', 'delete']) expect(stdout).toContain(`"action":"${action}"`);
    expect(await again.stop()).toBe(0);
    await noProcessUses(store);
  });

  test.each([
    ['one service', ['policy'], {}, 'is for `run all`'],
    ['another bus', ['all', '--nats-url', 'nats://127.0.0.1:1'], {}, 'cannot be used with'],
    ['no nats-server', ['all'], { PATH: servers.dir }, 'nats-server is not on PATH'],
  ])('is refused with %s', async (_, args, env, message) => {
    const store = join(servers.dir, uniqueName('store'));
    const finished = await runKascade(['run', ...args, '--agent', 'any', '--embedded-nats', store], { env });
    expect(finished).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  });
});

describe.skipIf(!canMountDisks()).concurrent('a full disk costs the history and no deletion', () => {
  async function onSmallDisk(context) {
    const opened = await openStage(context);
    const disk = await mountSmallDisk(join(opened.dir, 'disk'), 48);
    context.onTestFinished(() => disk.close());
    return { ...opened, disk };
  }

  test('on the embedded bus', async (context) => {
    const { stage, disk, synced, expectGone } = await onSmallDisk(context);
    const agent = runEmbedded(context, stage, disk.path);
    const [source, bystander] = [await synced(), await synced()];
    await onBus(stage, urlIn(disk.path), (bus) => addHistory(bus, 8));
    disk.fill();
    await stage.source.delete(source);
    expect(await agent.exited).toBe(1);
    runEmbedded(context, stage, disk.path);
    await expectGone(source);
    await synced();
    expect(await stage.service.get(bystander)).toBeDefined();
    expect(readFileSync(agent.logFile, 'utf8')).toMatch(/kascade: the disk of .* is full.*the history was dropped/s);
  });

  test("on the chart's server", async (context) => {
    const { stage, dir, disk, synced, expectGone } = await onSmallDisk(context);
    const { agent, agentNamespace: namespace } = stage;
    const roles = ['watcher', 'policy', 'executor'];
    const password = uniqueName('a-long-password');
    const passwords = Object.fromEntries(roles.map((role) => [role, password]));
    const manifests = await render(
      { agent, kinds: [{ group: '', resource: 'configmaps' }], nats: { passwords } },
      namespace,
    );
    const named = (kind) => manifests.find((it) => it.kind === kind && it.metadata.name === 'kascade-nats');
    await stage.service.apply(named('Secret'));
    const pod = { metadata: { name: 'nats', namespace }, spec: named('StatefulSet').spec.template.spec };
    mkdirSync(join(dir, 'nats/var/lib'), { recursive: true });
    symlinkSync(disk.path, join(dir, 'nats/var/lib/nats'));
    const kubelet = new Kubelet([pod], { dir, bin, cluster: stage.service, server: servers.service });
    context.onTestFinished(() => kubelet.stop());
    await kubelet.start();
    const urlOf = (role) => `nats://kascade-${agent}-${role}:${password}@${kubelet.address('nats', 4222)}`;
    await Promise.all(roles.map((role) => stage.start(role, { env: { KASCADE_NATS_URL: urlOf(role) } })));
    const [source, bystander] = [await synced(), await synced()];

    await onBus(stage, urlOf('policy'), (bus) => addHistory(bus, 8));
    disk.fill();
    await stage.source.delete(source);
    await waitFor('a restart', () => kubelet.restarted.has('nats'));
    await expectGone(source);
    await synced();
    expect(await stage.service.get(bystander)).toBeDefined();
    expect(readFileSync(kubelet.processes.get('nats').logFile, 'utf8')).toContain('The disk is full');
  });
});
