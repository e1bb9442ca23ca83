import { setTimeout as sleep } from 'node:timers/promises';

export interface WaitOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
}

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

const POLL_INTERVAL_MS = 50;

/**
 * Polls until `check` returns a truthy value, and returns it. A throw counts as "not yet".
 * The time-out and the signal also end the wait on a check that hangs.
 */
export async function waitFor<T>(
  description: string,
  check: () => T | Promise<T>,
  { timeoutMs = 30_000, signal }: WaitOptions = {},
): Promise<Truthy<T>> {
  signal?.throwIfAborted();
  let lastError: unknown;
  let waiting = true;

  const poll = async () => {
    while (waiting) {
      try {
        const value = await check();
        if (value) return value;
      } catch (error) {
        lastError = error;
      }
      await sleep(POLL_INTERVAL_MS);
    }
    return undefined;
  };

  let timer: NodeJS.Timeout | undefined;
  let onAbort = () => {};
  const gaveUp = new Promise<never>((_, reject) => {
    onAbort = () => reject(signal?.reason);
    signal?.addEventListener('abort', onAbort);
    timer = setTimeout(() => {
      const detail = lastError ? `. Last error: ${lastError instanceof Error ? lastError.message : lastError}` : '';
      reject(new Error(`Timed out after ${timeoutMs} ms waiting for ${description}${detail}`, { cause: lastError }));
    }, timeoutMs);
  });

  try {
    return (await Promise.race([poll(), gaveUp])) as Truthy<T>;
  } finally {
    waiting = false;
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  }
}
