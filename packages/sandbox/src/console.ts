import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Process, startProcess } from './process.ts';
import { waitFor } from './wait-for.ts';

interface ConsoleOptions {
  /** The `kascade` script. */
  entry: string;
  dir: string;
  /** `KASCADE_…` variables. */
  env: Record<string, string>;
  flags?: string[];
}

export const consoleLog = (dir: string): string => join(dir, 'logs', 'console.log');

/** The latest address that the console of this directory has printed: the one that has not been used. */
export const consoleAddress = (dir: string): string | undefined =>
  readFileSync(consoleLog(dir), 'utf8')
    .match(/^http:\S+(?=\n)/gm)
    ?.at(-1);

/** Starts `kascade console`, and waits until it listens. Its log holds its token, so `dir` must be private. */
export async function startConsole({ entry, dir, env, flags = [] }: ConsoleOptions): Promise<Process> {
  const logFile = consoleLog(dir);
  const args = [entry, 'console', ...flags];
  const started = startProcess({ name: 'console', command: process.execPath, args, env, logFile });
  await waitFor(`the console (see ${logFile})`, async () => !started.running || consoleAddress(dir), {
    timeoutMs: 120_000,
  });
  if (!started.running) throw new Error(`the console has exited: ${readFileSync(logFile, 'utf8')}`);
  return started;
}
