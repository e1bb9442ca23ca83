import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findKcp, waitFor } from '@kascade/sandbox';
import { afterAll, expect, test } from 'vitest';
import { Cluster, configMap, database, databaseKind, runKascade, runProgram } from '../src/index.ts';
import { processesOf } from '../src/processes.ts';

const root = mkdtempSync(join(tmpdir(), 'kascade-up-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

const sandbox = (verb: string, dir: string, ...flags: string[]) =>
  runKascade(['sandbox', verb, '--dir', dir, ...flags], { env: { KASCADE_ENDPOINT_SLICE: 'of-another-agent' } });
const inShell = (dir: string, line: string, input?: string) =>
  runProgram('/bin/sh', ['-c', `. "$0/env" && ${line}`, dir], { input });
const setOf = (resource: object) =>
  JSON.stringify({
    apiVersion: 'kascade.dev/v1alpha1',
    kind: 'CopySet',
    metadata: { name: 'all', namespace: 'kascade-system' },
    spec: { resources: [resource] },
  });

test('up, up again, a killed supervisor, up on the same data, and down', { timeout: 300_000 }, async (context) => {
  // Longer than a socket's path may be.
  const dir = join(root, `it's $HOME ${'long '.repeat(20)}`);
  context.onTestFinished(async () => void (await sandbox('down', dir)));
  expect(await sandbox('up', dir)).toMatchObject({ code: 0 });

  const set = setOf({ apiVersion: 'v1', kind: 'ConfigMap', namespaces: ['default'] });
  expect(await inShell(dir, 'kubectl apply -f -', set)).toMatchObject({ code: 0 });
  const settings = configMap({ name: 'settings', namespace: 'default' });
  await Cluster.from(join(dir, 'source.kubeconfig')).apply(settings);
  const { metadata } = await Cluster.from(join(dir, 'service.kubeconfig')).until(settings);
  expect(metadata.labels?.['syncagent.kcp.io/agent-name']).toBe('sandbox');

  expect((await sandbox('up', dir)).stdout).toContain('already up');
  expect((await sandbox('up', dir, '--no-services')).stderr).toContain('is up with its services');
  expect((await sandbox('up', dir, '--kcp')).stderr).toContain('was made without --kcp');

  const first = await processesOf(root);
  expect(await first.running()).toContainEqual(expect.stringContaining('run watcher'));
  process.kill(first.supervisor, 'SIGKILL');
  await waitFor('its children to end', async () => (await first.running()).length === 0);
  expect((await sandbox('down', dir)).stdout).toContain('No sandbox is running');

  expect(await inShell(dir, 'kascade sandbox up --dir "$0" --no-services')).toMatchObject({ code: 0 });
  expect(readFileSync(join(dir, 'bin/kubectl'), 'utf8')).not.toContain(root);
  const second = await processesOf(root);
  expect(await second.running()).not.toContainEqual(expect.stringContaining('run watcher'));
  expect((await inShell(dir, "kubectl get configmap settings -o 'jsonpath={.metadata.uid}'")).stdout).toBe(
    metadata.uid,
  );

  expect((await sandbox('down', dir)).stdout).toContain('Stopped');
  expect(await second.running()).not.toContainEqual(expect.stringMatching(/etcd|kube-|nats-server/));
});

test("up overwrites nobody's files, and down makes no directory", async () => {
  const dir = join(root, 'project');
  mkdirSync(dir);
  writeFileSync(join(dir, 'env'), 'mine');
  expect(await sandbox('up', dir)).toMatchObject({ code: 1, stderr: expect.stringContaining('would be overwritten') });
  expect(readFileSync(join(dir, 'env'), 'utf8')).toBe('mine');
  expect(await sandbox('down', join(root, 'absent'))).toMatchObject({ code: 0 });
  expect(existsSync(join(root, 'absent'))).toBe(false);
});

test.skipIf(!findKcp())(
  'with --kcp, two tenants get a copy each, and it comes up again while one is being deleted (needs kcp)',
  { timeout: 400_000 },
  async (context) => {
    const dir = join(root, 'with kcp');
    context.onTestFinished(async () => void (await sandbox('down', dir)));
    expect(await sandbox('up', dir, '--kcp')).toMatchObject({ code: 0 });
    expect(await inShell(dir, 'kubectl apply -f -', setOf(databaseKind))).toMatchObject({ code: 0 });
    for (const tenant of ['team-a', 'team-b']) {
      await Cluster.from(join(dir, `${tenant}.kubeconfig`)).apply(database({ name: 'orders', namespace: 'default' }));
    }
    const { client } = Cluster.from(join(dir, 'service.kubeconfig'));
    await waitFor('two copies', async () => (await client.list(databaseKind)).length === 2);

    const held = database({ name: 'held', namespace: 'default', finalizers: ['example.com/slow'] });
    await Cluster.from(join(dir, 'team-a.kubeconfig')).apply(held);
    await Cluster.from(join(dir, 'source.kubeconfig')).delete({
      apiVersion: 'tenancy.kcp.io/v1alpha1',
      kind: 'Workspace',
      name: 'team-a',
    });
    await sandbox('down', dir);
    expect(await sandbox('up', dir, '--kcp')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('team-a is being deleted'),
    });
    await Cluster.from(join(dir, 'team-b.kubeconfig')).apply(database({ name: 'later', namespace: 'default' }));
    const restarted = Cluster.from(join(dir, 'service.kubeconfig')).client;
    await waitFor('a new copy', async () =>
      (await restarted.list(databaseKind)).some(({ metadata }) => metadata.name === 'later'),
    );
  },
);
