import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { findOnPath } from './find-on-path.ts';
import { condaForge, debian, type Installer } from './installers.ts';
import { withStaging } from './staging.ts';

/** Absolute paths. */
export interface Binaries {
  readonly kubeApiserver: string;
  readonly kubeControllerManager: string;
  readonly etcd: string;
  readonly kubectl: string;
  readonly natsServer: string;
  /** Present if it was asked for. */
  readonly helm?: string;
}

export interface EnsureOptions {
  /** Called only when there is something to install. */
  progress?: (line: string) => void;
  helm?: boolean;
  signal?: AbortSignal;
}

interface Program {
  key: keyof Binaries;
  name: string;
  installer: Installer;
  package: string;
}

const PROGRAMS: Program[] = [
  { key: 'kubeApiserver', name: 'kube-apiserver', installer: condaForge, package: 'kubernetes-server' },
  {
    key: 'kubeControllerManager',
    name: 'kube-controller-manager',
    installer: condaForge,
    package: 'kubernetes-server',
  },
  { key: 'etcd', name: 'etcd', installer: condaForge, package: 'etcd' },
  { key: 'kubectl', name: 'kubectl', installer: condaForge, package: 'kubernetes-client' },
  { key: 'helm', name: 'helm', installer: condaForge, package: 'kubernetes-helm' },
  { key: 'natsServer', name: 'nats-server', installer: debian, package: 'nats-server' },
];

/**
 * Finds each program on PATH or in the cache, and installs the rest there. Concurrent and interrupted calls are safe.
 * If that fails, one error lists everything that is still missing.
 */
export async function ensureServers(options: EnsureOptions = {}): Promise<Binaries> {
  const cache = cacheDirectory();
  const bin = join(cache, 'bin');
  const wanted = PROGRAMS.filter(({ key }) => key !== 'helm' || options.helm);
  const missing = () => wanted.filter(({ name }) => !findOnPath(name, bin));

  if (missing().length > 0) {
    const problems = await withStaging(cache, options, (staging) =>
      Promise.all([condaForge, debian].map((installer) => install(installer, missing(), staging, bin, options))),
    );
    options.signal?.throwIfAborted();
    if (problems.some(Boolean)) {
      const heading = 'The sandbox needs programs that are missing and could not be installed.';
      throw new Error([heading, ...problems.filter(Boolean)].join('\n\n'));
    }
  }
  return Object.fromEntries(wanted.map(({ key, name }) => [key, findOnPath(name, bin)])) as unknown as Binaries;
}

function cacheDirectory(): string {
  const { KASCADE_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return resolve(KASCADE_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'kascade'));
}

/** Installs this installer's share of the missing programs. On failure, returns what to tell the user. */
async function install(
  installer: Installer,
  missing: Program[],
  staging: string,
  bin: string,
  { progress, signal }: EnsureOptions,
): Promise<string | undefined> {
  const programs = missing.filter((program) => program.installer === installer);
  if (programs.length === 0) return undefined;
  const names = programs.map(({ name }) => name).join(', ');
  const packages = [...new Set(programs.map((program) => program.package))];

  try {
    progress?.(`Installing ${names} from ${installer.origin} into ${bin}`);
    const directories = await installer.unpack(packages, await mkdtemp(join(staging, 'packages-')), signal);
    await mkdir(bin, { recursive: true });
    for (const { name } of programs) {
      const unpacked = directories.map((directory) => join(directory, name)).find(existsSync);
      if (!unpacked) throw new Error(`the packages hold no ${name}`);
      // These are self-contained Go programs. The copy cuts any link into the package manager's own cache.
      await copyFile(unpacked, join(staging, name));
      await rename(join(staging, name), join(bin, name));
    }
    progress?.(`Installed ${names}`);
    return undefined;
  } catch (error) {
    return `${names}\n  Cause: ${(error as Error).message}\n  ${installer.advice(packages)}`;
  }
}
