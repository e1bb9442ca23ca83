import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitFor } from '@kascade/sandbox';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { ENTRY, runKascade, runProgram } from '../src/index.ts';
import { processesOf } from '../src/processes.ts';

let root: string;
const sandboxes = () => readdirSync(root).map((name) => join(root, name));

/** Opens a session with a console, and returns the way to ask for its inbox as its pages do. */
async function inboxAt(address) {
  const { origin, hash } = new URL(address);
  const post = async (name, body, headers = {}) =>
    (
      await fetch(`${origin}/api/${name}`, {
        method: 'POST',
        headers: { origin, ...headers },
        body: JSON.stringify(body),
      })
    ).json();
  const { session } = await post('session', { token: hash.replace('#token=', '') });
  return () => post('inbox', {}, { authorization: `Bearer ${session}` });
}

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'kascade-tour-'));
});
afterEach(async () => {
  for (const dir of sandboxes()) await runKascade(['sandbox', 'down', '--dir', dir]);
  rmSync(root, { recursive: true, force: true });
});

test('the demo plays every example, and --keep leaves a sandbox that down removes', { timeout: 300_000 }, async () => {
  const { code, stdout, stderr } = await runKascade(['demo', '--keep'], { env: { TMPDIR: root } });
  expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: '' });
  const text = stdout.replace(/ +/g, ' ');
  for (const line of [
    'job/background gone gone gone',
    'job/foreground terminating terminating terminating',
    'job/orphan gone gone present, no owner',
    'job/report gone gone present, no owner',
    'job/scratch gone gone gone',
    'statefulset/orders terminating held present',
    'statefulset/orders gone gone gone',
    'statefulset/ledger gone scheduled present',
    'statefulset/ledger present present present',
    'the same the same',
    'configmap/release v2 new',
    'configmap/settings v2 the same',
    '3 deletions would have been held',
  ]) {
    expect(text).toContain(line);
  }

  const [dir] = sandboxes();
  expect(text).toContain(`kascade sandbox down --dir ${dir}`);
  expect(stdout).toMatch(/\n {2}http:\/\/127\.0\.0\.1:\d+\/#token=\S+\n$/);
  const inbox = await inboxAt(stdout.trim().split(' ').at(-1));
  await expect.poll(inbox).toMatchObject([
    { object: { name: 'orders' }, status: 'held' },
    { object: { name: 'ledger' }, status: 'scheduled' },
  ]);
  const sets = await runProgram('/bin/sh', ['-c', '. "$0/env" && kubectl get copysets -A -o name', dir]);
  expect(sets.stdout.match(/\w+$/gm)).toEqual(['hold', 'immutable', 'propagation', 'rules', 'undo']);
  await runKascade(['sandbox', 'down', '--dir', dir]);
  expect(sandboxes()).toEqual([]);
});

test('Ctrl-C leaves no server and no directory, even with --keep', async () => {
  const demo = spawn(process.execPath, [ENTRY, 'demo', '--keep'], { env: { ...process.env, TMPDIR: root } });
  const exited = once(demo, 'exit');
  const { running } = await waitFor('a supervisor', () => processesOf(root));
  const servers = async () => (await running()).filter((args) => /etcd|kube-|nats-server/.test(args));
  await waitFor('its servers', async () => (await servers()).length >= 3);
  demo.kill('SIGINT');
  expect(await exited).toEqual([130, null]);
  expect(await servers()).toEqual([]);
  expect(sandboxes()).toEqual([]);
});
