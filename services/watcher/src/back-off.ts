import type { Result } from '@kascade/api';
import type { Failure } from './failure.ts';

/** Retries are routine. They count as a failure once they have gone on this often and this long. */
const FAILING_ATTEMPTS = 3;
const FAILING_AFTER_MS = 10_000;

type Range = [firstMs: number, lastMs: number];

const afterResult: Record<Result, Range> = {
  stale: [50, 5000],
  nothing: [2000, 30_000],
  held: [2000, 30_000],
  done: [250, 30_000],
  refused: [250, 30_000],
  failed: [250, 30_000],
};
/** A change may be the cure, so it shortens the wait. It does not end it, since some objects change all the time. */
const afterChange: Range = [10, 2000];

/** One object's run of passes that have ended in a retry. */
export class BackOff {
  attempt = 0;
  #retryAt = 0;
  #retryOnChangeAt = 0;
  #trouble: { failure: Failure; since: number; lasting: boolean } | undefined;

  /** Without a `failure`, the retry is part of normal work. A `lasting` one counts at once. */
  note(result: Result, failure?: Failure, { lasting = false } = {}): void {
    const now = Date.now();
    const waitIn = ([first, last]: Range) => Math.min(first * 2 ** this.attempt, last) * (0.8 + Math.random() / 5);
    this.#retryAt = now + waitIn(afterResult[result]);
    this.#retryOnChangeAt = now + waitIn(afterChange);
    this.#trouble = failure && { failure, since: this.#trouble?.since ?? now, lasting };
    this.attempt++;
  }

  reset(): void {
    this.attempt = 0;
    this.#trouble = undefined;
  }

  remainingMs({ changed }: { changed: boolean }): number {
    return Math.max(0, (changed ? this.#retryOnChangeAt : this.#retryAt) - Date.now());
  }

  get failure(): Failure | undefined {
    if (!this.#trouble) return undefined;
    const { failure, since, lasting } = this.#trouble;
    const persists = this.attempt >= FAILING_ATTEMPTS && Date.now() - since >= FAILING_AFTER_MS;
    return lasting || persists ? failure : undefined;
  }
}
