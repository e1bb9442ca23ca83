import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ControlPlane } from './api-server.ts';
import { atExit } from './at-exit.ts';
import { startControlPlane } from './control-plane.ts';
import { type Binaries, ensureServers } from './install/ensure-servers.ts';
import { findKcp, startKcp } from './kcp.ts';
import { type Nats, startNats } from './nats.ts';

export interface SandboxOptions {
  /** Where state and logs go; state that is already there is used. Default: a temporary directory. */
  dir?: string;
  /** Makes the source a kcp. */
  kcp?: boolean;
  audit?: boolean;
  /** More text for the NATS server's configuration file. */
  natsConfig?: string;
  progress?: (line: string) => void;
  /** Cancels the start. It has no effect on a sandbox that is up. */
  signal?: AbortSignal;
}

export interface Sandbox {
  readonly dir: string;
  readonly binaries: Binaries;
  readonly source: ControlPlane;
  readonly service: ControlPlane;
  readonly nats: Nats;
  /** Stops the servers, and removes the directory if it is a temporary one. */
  stop(): Promise<void>;
}

/** Starts a source, a service cluster and NATS on loopback. If one fails, none is left running. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { audit, progress } = options;
  const kcp = options.kcp ? findKcp() : undefined;
  if (options.kcp && !kcp) throw new Error('Cannot find kcp. Put it on PATH, or set KCP_BIN to its path.');
  const binaries = await ensureServers({ progress, signal: options.signal });
  const { dir, release } = options.dir ? { dir: resolve(options.dir), release() {} } : temporaryDirectory();

  progress?.(`Starting ${kcp ? 'kcp' : 'a source cluster'}, a service cluster and NATS`);
  const failed = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, failed.signal]) : failed.signal;
  const starts = [
    kcp
      ? startKcp({ dir, name: 'source', binary: kcp, audit, signal })
      : startControlPlane({ dir, name: 'source', binaries, audit, signal }),
    startControlPlane({ dir, name: 'service', binaries, audit, signal }),
    startNats({ dir, binaries, config: options.natsConfig, signal }),
  ] as const;

  const stop = async () => {
    await Promise.allSettled(starts.map(async (start) => (await start).stop()));
    release();
  };
  try {
    const [source, service, nats] = await Promise.all(starts);
    return { dir, binaries, source, service, nats, stop };
  } catch (error) {
    failed.abort(error);
    await stop();
    throw error;
  }
}

function temporaryDirectory(): { dir: string; release(): void } {
  const dir = mkdtempSync(join(tmpdir(), 'kascade-'));
  const remove = () => rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  const cancelRemoval = atExit(remove);
  return {
    dir,
    release() {
      cancelRemoval();
      remove();
    },
  };
}
