import { digest } from '@kascade/api';

/** A repeatable stream of choices, from a linear congruential generator. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Number.parseInt(digest(seed, 4), 16);
  }

  /** A whole number below `limit`. */
  below(limit: number): number {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  chance(probability: number): boolean {
    return this.below(1000) < probability * 1000;
  }

  /** Undefined if there are none. */
  any<Item>(items: readonly Item[]): Item | undefined {
    return items[this.below(items.length)];
  }

  pick<Item>(...items: [Item, ...Item[]]): Item {
    return this.any(items) as Item;
  }

  maybe<Value>(probability: number, value: Value): Value | undefined {
    return this.chance(probability) ? value : undefined;
  }
}
