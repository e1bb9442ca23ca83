import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { ensureServers, startSandbox, waitFor } from '../src/index.ts';

function scratchDirectory(): string {
  const dir = mkdtempSync(join(tmpdir(), 'kascade-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Every server has its sandbox's directory on its command line. */
function processesIn(dir: string): number[] {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => line.includes(dir)).map((line) => Number.parseInt(line, 10));
}

/** The local addresses, as the kernel writes them, of a process's listening TCP sockets. */
function listeningAddresses(pid: number): string[] {
  const descriptors = execFileSync('ls', ['-l', `/proc/${pid}/fd`], { encoding: 'utf8' });
  return ['/proc/net/tcp', '/proc/net/tcp6']
    .filter(existsSync)
    .flatMap((table) => readFileSync(table, 'utf8').split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter((fields) => fields[3] === '0A' && descriptors.includes(`socket:[${fields[9]}]`))
    .map((fields) => String(fields[1]).replace(/:.*/, ''));
}

afterEach(() => {
  vi.unstubAllEnvs();
});

describe('startSandbox', { timeout: 180_000 }, () => {
  beforeAll(async () => {
    await ensureServers({ progress: console.error });
  }, 900_000);

  it.runIf(process.platform === 'linux')('listens on loopback only, and leaves nothing when stopped', async () => {
    const sandbox = await startSandbox();
    onTestFinished(() => sandbox.stop());

    const addresses = processesIn(sandbox.dir).flatMap(listeningAddresses);
    // Two API servers, two etcds with two ports each, and NATS, all on 127.0.0.1.
    expect(addresses).toEqual(Array(7).fill('0100007F'));

    await sandbox.stop();
    expect(processesIn(sandbox.dir)).toEqual([]);
    expect(existsSync(sandbox.dir)).toBe(false);
  });

  it('quotes the log of a server that dies, and leaves no process', async () => {
    const dir = scratchDirectory();
    await expect(startSandbox({ dir, natsConfig: 'no_such_setting: 1' })).rejects.toThrow(
      /nats did not start.*no_such_setting/s,
    );
    expect(processesIn(dir)).toEqual([]);
  });

  it('leaves no process when the start is cancelled', async () => {
    const dir = scratchDirectory();
    const cancel = new AbortController();
    const starting = startSandbox({ dir, signal: cancel.signal });
    await waitFor('an API server to start', () => existsSync(join(dir, 'logs/service-apiserver.log')));
    cancel.abort(new Error('cancelled'));
    await expect(starting).rejects.toThrow('cancelled');
    expect(processesIn(dir)).toEqual([]);
  });
});

describe('ensureServers', () => {
  it('names everything that it cannot install in one message', async () => {
    vi.stubEnv('PATH', scratchDirectory());
    vi.stubEnv('KASCADE_CACHE_DIR', scratchDirectory());
    await expect(ensureServers({ helm: true })).rejects.toThrow(
      /kube-apiserver, kube-controller-manager, etcd, kubectl, helm\n.*install micromamba.*nats-server/s,
    );
  });
});

describe('waitFor', () => {
  it('times out on a check that hangs, naming the last error', async () => {
    const check = vi
      .fn()
      .mockRejectedValueOnce(new Error('refused'))
      .mockReturnValue(new Promise(() => {}));
    await expect(waitFor('the answer', check, { timeoutMs: 200 })).rejects.toThrow(/the answer.*refused/);
  });
});
