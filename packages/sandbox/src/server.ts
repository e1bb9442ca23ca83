import { readFile } from 'node:fs/promises';
import { type Process, type ProcessOptions, startProcess } from './process.ts';
import { waitFor } from './wait-for.ts';

export interface ServerOptions extends ProcessOptions {
  /** Polled after each start until it returns a truthy value. */
  ready(): Promise<unknown>;
  /** Default SIGTERM. */
  stopSignal?: NodeJS.Signals;
}

/** A process that can be stopped and started again. Both are no-ops when it is already in that state. */
export interface Server {
  /** Resolves when the server is ready. A failure quotes its log, and leaves it stopped. */
  start(signal?: AbortSignal): Promise<void>;
  stop(): Promise<void>;
}

const START_TIMEOUT_MS = 180_000;
const LOG_TAIL_LINES = 15;

export function defineServer(options: ServerOptions): Server {
  let current: Process | undefined;
  return {
    async start(signal) {
      signal?.throwIfAborted();
      if (!current?.running) current = startProcess(options);
      await untilReady(current, options.ready, signal);
    },
    async stop() {
      await current?.stop(options.stopSignal);
    },
  };
}

/** Servers that depend on each other: started in order, stopped in reverse, and all stopped if one fails to start. */
export function inSequence(...servers: Server[]): Server {
  const stop = async () => {
    for (const server of servers.toReversed()) await server.stop();
  };
  return {
    stop,
    async start(signal) {
      try {
        for (const server of servers) await server.start(signal);
      } catch (error) {
        await stop();
        throw error;
      }
    },
  };
}

async function untilReady(child: Process, ready: () => Promise<unknown>, signal?: AbortSignal): Promise<void> {
  const died = new AbortController();
  void child.exited.then((code) => died.abort(new Error(code === null ? 'Killed' : `Exited with code ${code}`)));
  try {
    await waitFor('it to be ready', ready, {
      timeoutMs: START_TIMEOUT_MS,
      signal: signal ? AbortSignal.any([signal, died.signal]) : died.signal,
    });
  } catch (error) {
    await child.stop('SIGKILL');
    signal?.throwIfAborted();
    const tail = (await readFile(child.logFile, 'utf8')).trimEnd().split('\n').slice(-LOG_TAIL_LINES).join('\n');
    throw new Error(`${child.name} did not start. ${(error as Error).message}. The end of ${child.logFile}:\n${tail}`);
  }
}
