import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** The built CLI. `npm test` builds it first. */
export const ENTRY = fileURLToPath(new URL('../../cli/dist/kascade.js', import.meta.url));

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  env?: Record<string, string>;
  input?: string;
}

/** Runs a program to its end. A non-zero exit is a result, not an error. */
export function runProgram(program: string, args: string[], { env, input = '' }: RunOptions = {}): Promise<Finished> {
  return new Promise((resolve) => {
    const child = execFile(
      program,
      args,
      { env: { ...process.env, ...env }, maxBuffer: 2 ** 28 },
      (_, stdout, stderr) => resolve({ code: child.exitCode ?? -1, stdout, stderr }),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}

export const runKascade = (args: string[], options?: RunOptions): Promise<Finished> =>
  runProgram(process.execPath, [ENTRY, ...args], options);
