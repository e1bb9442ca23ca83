import { setTimeout as sleep } from 'node:timers/promises';

/** Sleeps, or returns early once the signal aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});

/** Runs a task again and again, `ms` apart, until the signal aborts. A failure is reported and ends nothing. */
export async function repeat(
  ms: number,
  signal: AbortSignal,
  task: () => Promise<void>,
  onError: (error: Error) => void,
): Promise<void> {
  while (!signal.aborted) {
    await task().catch((error) => signal.aborted || onError(error));
    await pause(ms, signal);
  }
}
