import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface SmallDisk {
  path: string;
  /** Takes all the space that is left, as a neighbour on a shared disk would. */
  fill(): void;
  close(): void;
}

const OWN_MOUNTS = ['--map-root-user', '--mount'];

/** It takes Linux, with user namespaces allowed. */
export const canMountDisks = (): boolean =>
  spawnSync('unshare', [...OWN_MOUNTS, 'mount', '-t', 'tmpfs', 'none', tmpdir()]).status === 0;

/** A file system of that size. It is mounted only for a process that holds it, and is reached through that one's root. */
export async function mountSmallDisk(dir: string, mib: number): Promise<SmallDisk> {
  mkdirSync(dir, { recursive: true });
  const script = `mount -t tmpfs -o size=${mib}m none "$0" && echo mounted && exec cat`;
  const holder = spawn('unshare', [...OWN_MOUNTS, 'sh', '-c', script, dir], { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(holder.stdout, 'data');
  const path = join(`/proc/${holder.pid}/root`, dir);
  return {
    path,
    fill() {
      try {
        writeFileSync(join(path, 'neighbour'), Buffer.alloc(mib * 2 ** 20));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
    close: () => void holder.kill(),
  };
}
