import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';

/** The file that marks a directory as a sandbox's. It says which kind of source that has. */
export const SANDBOX_RECORD = 'source-kind';

/** The absolute path of a program on PATH, or else in one of the `fallbacks` directories. */
export function findOnPath(program: string, ...fallbacks: string[]): string | undefined {
  const directories = [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), ...fallbacks];
  return directories
    .filter((directory) => !holdsWrappers(directory))
    .map((directory) => resolve(directory, program))
    .find(isExecutable);
}

/** A sandbox's `env` puts its `bin` on PATH. A wrapper that is written around one of those could call itself. */
const holdsWrappers = (directory: string): boolean =>
  basename(directory) === 'bin' && existsSync(resolve(directory, '..', SANDBOX_RECORD));

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
