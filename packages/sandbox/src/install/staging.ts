import { lstat, mkdir, mkdtemp, readdir, readlink, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Process ids are reused, so a lock this old is abandoned even if its holder seems alive. */
const LOCK_LIFETIME_MS = 20 * 60_000;

/**
 * Runs `work` with an empty directory on the cache's file system, one process at a time.
 * The lock only saves downloads: two waiters may both take over an abandoned one, so `work` must publish by rename.
 */
export async function withStaging<T>(
  cache: string,
  { progress, signal }: { progress?: (line: string) => void; signal?: AbortSignal },
  work: (staging: string) => Promise<T>,
): Promise<T> {
  const root = join(cache, 'staging');
  const lock = join(cache, 'install.lock');
  await mkdir(root, { recursive: true });
  if (!(await tryLock(lock))) {
    progress?.(`Waiting for another process to install the servers (${lock})`);
    while (!(await tryLock(lock))) await sleep(200, undefined, { signal });
  }

  try {
    for (const leftover of await readdir(root)) {
      if (!isAlive(Number.parseInt(leftover, 10))) await remove(join(root, leftover));
    }
    const staging = await mkdtemp(join(root, `${process.pid}-`));
    return await work(staging).finally(() => remove(staging));
  } finally {
    await remove(lock);
  }
}

/** The lock is a symbolic link to its holder's process id, which makes the two appear in one step. */
async function tryLock(lock: string): Promise<boolean> {
  if (await isAbandoned(lock).catch(() => false)) await remove(lock);
  try {
    await symlink(String(process.pid), lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

async function isAbandoned(lock: string): Promise<boolean> {
  return Date.now() - (await lstat(lock)).mtimeMs > LOCK_LIFETIME_MS || !isAlive(Number(await readlink(lock)));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}
