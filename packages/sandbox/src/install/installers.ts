import { execFile } from 'node:child_process';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { atExit } from '../at-exit.ts';
import { findOnPath } from './find-on-path.ts';

/** A way to get programs without root. */
export interface Installer {
  readonly origin: string;
  /** Unpacks packages under the empty directory `into`, and returns the directories that hold their programs. */
  unpack(packages: string[], into: string, signal?: AbortSignal): Promise<string[]>;
  /** What the user can do instead. */
  advice(packages: string[]): string;
}

export const condaForge: Installer = {
  origin: 'conda-forge',
  async unpack(packages, into, signal) {
    const conda = findOnPath('micromamba') ?? findOnPath('mamba') ?? findOnPath('conda');
    if (!conda) throw new Error('micromamba, mamba and conda are not on PATH');
    const prefix = join(into, 'env');
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    await run(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages], into, signal);
    return [join(prefix, 'bin')];
  },
  advice: (packages) =>
    `Install them on PATH (conda-forge has them in ${packages.join(', ')}), or install micromamba and run this again.`,
};

export const debian: Installer = {
  origin: "the system's apt sources",
  async unpack(packages, into, signal) {
    const apt = findOnPath('apt-get');
    const dpkg = findOnPath('dpkg');
    if (!apt || !dpkg) throw new Error('apt-get and dpkg are not on PATH');

    const config = await privateAptConfig(into);
    // One unreachable source fails the update, although another may well have the package.
    const updateFailure = await run(apt, ['-c', config, 'update'], into, signal).catch((error: Error) => error);
    await run(apt, ['-c', config, 'download', ...packages], into, signal).catch((error) => {
      throw updateFailure ?? error;
    });

    const root = join(into, 'root');
    for (const file of await readdir(into)) {
      if (file.endsWith('.deb')) await run(dpkg, ['-x', file, root], into, signal);
    }
    return [join(root, 'usr/sbin'), join(root, 'usr/bin')];
  },
  advice: (packages) => `Install it on PATH: apt, Homebrew and others have it as ${packages.join(', ')}.`,
};

/** Gives apt lists and a cache of its own, and takes away the hooks that would touch the system's. */
async function privateAptConfig(directory: string): Promise<string> {
  await mkdir(join(directory, 'lists/partial'), { recursive: true });
  await mkdir(join(directory, 'cache/archives/partial'), { recursive: true });
  const path = join(directory, 'apt.conf');
  const lines = [
    `Dir::State::Lists "${join(directory, 'lists')}";`,
    `Dir::Cache "${join(directory, 'cache')}";`,
    'Acquire::Languages "none";',
    '#clear APT::Update::Pre-Invoke;',
    '#clear APT::Update::Post-Invoke;',
    '#clear APT::Update::Post-Invoke-Success;',
  ];
  await writeFile(path, `${lines.join('\n')}\n`);
  return path;
}

async function run(command: string, args: string[], cwd: string, signal?: AbortSignal): Promise<undefined> {
  const running = promisify(execFile)(command, args, { cwd, signal, maxBuffer: Number.POSITIVE_INFINITY });
  const cancelKill = atExit(() => running.child.kill());
  try {
    await running;
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new Error(`${basename(command)} failed: ${(stderr || message).trim().split('\n').slice(-5).join('\n')}`);
  } finally {
    cancelKill();
  }
}
