import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { atExit } from './at-exit.ts';

export interface ProcessOptions {
  name: string;
  command: string;
  args: readonly string[];
  /** Laid over this process's environment; `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** Standard output and standard error are appended to it. */
  logFile: string;
}

export interface Process {
  readonly name: string;
  readonly logFile: string;
  readonly pid: number;
  /** The exit code, or null if a signal ended the process. Never rejects. */
  readonly exited: Promise<number | null>;
  readonly running: boolean;
  signal(signal: NodeJS.Signals): void;
  /** Signals the process, even a paused one, and waits for it. Kills it if it is still there after 30 s. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

const STOP_GRACE_MS = 30_000;

const children = new Set<Process>();

/** Kills every child that was started here and still runs, and waits for them. */
export async function stopProcesses(): Promise<void> {
  await Promise.all([...children].map((child) => child.stop('SIGKILL')));
}

/** Starts a child that is killed when this process ends, unless that end is a SIGKILL. */
export function startProcess({ name, command, args, env, logFile }: ProcessOptions): Process {
  mkdirSync(dirname(logFile), { recursive: true });
  const log = openSync(logFile, 'a');
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', log, log] });
  closeSync(log);
  if (child.pid === undefined) {
    child.on('error', () => {}); // Node reports the same failure again, as an event.
    throw new Error(`Cannot start ${name}: ${command} is missing or not executable`);
  }

  let running = true;
  const cancelKill = atExit(() => child.kill('SIGKILL'));
  const exited = new Promise<number | null>((resolve) => {
    child.once('exit', (code) => {
      running = false;
      cancelKill();
      resolve(code);
    });
  });

  const started: Process = {
    name,
    logFile,
    pid: child.pid,
    exited,
    get running() {
      return running;
    },
    signal(signal) {
      child.kill(signal);
    },
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      child.kill('SIGCONT');
      const deadline = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
      return exited.finally(() => clearTimeout(deadline));
    },
  };
  children.add(started);
  void exited.then(() => children.delete(started));
  return started;
}
