export const MAX_STEPS = 1_000_000;
export const MAX_TEXT_BYTES = 4 * 1024 * 1024;
export const MAX_DEPTH = 200;

const BYTES_PER_STEP = 16;

export class LimitError extends Error {}

/**
 * Counts the work of an evaluation, so that the same input passes or fails alike on every machine. A step is about
 * one value visited, one character looked at by a loop of ours, or 16 bytes handled by the runtime.
 */
export class Meter {
  #steps = 0;
  #depth = 0;

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw new LimitError(`the limit of ${MAX_STEPS} steps is exceeded`);
  }

  /** Pays for reading or making a text. Call it before making one that can be far longer than its parts. */
  spendBytes(bytes: number): void {
    if (bytes > MAX_TEXT_BYTES) throw new LimitError(`the limit of ${MAX_TEXT_BYTES} bytes for a text is exceeded`);
    this.spend(bytes / BYTES_PER_STEP);
  }

  /** Pays for a substring search, which at worst compares a long needle at every place. */
  spendSearch(text: string, needle: string): void {
    this.spend((text.length * needle.length) / 256);
  }

  /** Runs one level of a recursion. */
  nested<T>(run: () => T): T {
    if (this.#depth >= MAX_DEPTH) throw new LimitError(`the limit of ${MAX_DEPTH} levels of nesting is exceeded`);
    this.spend(2);
    this.#depth++;
    try {
      return run();
    } finally {
      this.#depth--;
    }
  }
}
