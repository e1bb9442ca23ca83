import type { Facts } from '@kascade/api';

const FREE_REPAIRS = 3;
/** By then the pauses have added up to several seconds. */
const CONTENDED_REPAIRS = 7;
const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 30_000;
const FORGET_MS = 2 * MAX_PAUSE_MS;

const isRepair = ({ source, copy, copyLost }: Facts) =>
  source !== undefined && !source.deletedAt && (copy ? copy.drifted && copy.digest === source.digest : copyLost);

/** Slows down the repairs of a copy that some controller keeps changing or deleting, so that no fight runs at full speed. */
export class Repairs {
  /** By object, the least recently repaired first. */
  readonly #recent = new Map<string, { count: number; at: number }>();

  isContended(key: string): boolean {
    return (this.#recent.get(key)?.count ?? 0) >= CONTENDED_REPAIRS;
  }

  /** How long these facts must wait. At 0, a repair is counted as begun. */
  admit(key: string, facts: Facts): number {
    if (!isRepair(facts)) return 0;
    const now = Date.now();
    for (const [other, { at }] of this.#recent) {
      if (now - at < FORGET_MS) break;
      this.#recent.delete(other);
    }
    const { count, at } = this.#recent.get(key) ?? { count: 0, at: now };
    const pause = count < FREE_REPAIRS ? 0 : Math.min(FIRST_PAUSE_MS * 2 ** (count - FREE_REPAIRS), MAX_PAUSE_MS);
    if (at + pause > now) return at + pause - now;
    this.#recent.delete(key);
    this.#recent.set(key, { count: count + 1, at: now });
    return 0;
  }
}
