import { setTimeout as sleep } from 'node:timers/promises';

export const GIVE_UP_MS = 600_000;

export async function timeMs(task: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await task();
  return performance.now() - started;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** Waits until nothing is left. It asks rarely while the end is far, so that asking is no load. */
export async function untilNoneLeft(left: () => Promise<number>): Promise<void> {
  const started = performance.now();
  for (let count = await left(); count > 0; count = await left()) {
    if (performance.now() - started > GIVE_UP_MS) throw new Error(`${count} objects are still left`);
    await sleep(Math.min(Math.max(count / 2, 20), 2000));
  }
}
