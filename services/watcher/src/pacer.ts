const FREE_TURNS = 3;
/** By then the pauses have added up to several seconds. */
const CONTENDED_TURNS = 7;
const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 30_000;
const FORGET_MS = 2 * MAX_PAUSE_MS;

/** Puts ever longer pauses between writes that something keeps undoing, so that no fight runs at full speed. */
export class Pacer {
  /** By object, the least recently written first. */
  readonly #recent = new Map<string, { count: number; at: number }>();

  isContended(key: string): boolean {
    const { count = 0, at = 0 } = this.#recent.get(key) ?? {};
    return count >= CONTENDED_TURNS && Date.now() - at < FORGET_MS;
  }

  /** How long the next write must wait. At 0, it is counted as begun. */
  takeTurn(key: string): number {
    const now = Date.now();
    forgetOld(this.#recent);
    const { count, at } = this.#recent.get(key) ?? { count: 0, at: now };
    const pause = count < FREE_TURNS ? 0 : Math.min(FIRST_PAUSE_MS * 2 ** (count - FREE_TURNS), MAX_PAUSE_MS);
    if (at + pause > now) return at + pause - now;
    this.#recent.delete(key);
    this.#recent.set(key, { count: count + 1, at: now });
    return 0;
  }
}

/** For a map that has its oldest entries first. */
export function forgetOld(entries: Map<string, { at: number }>): void {
  for (const [key, { at }] of entries) {
    if (Date.now() - at < FORGET_MS) break;
    entries.delete(key);
  }
}
