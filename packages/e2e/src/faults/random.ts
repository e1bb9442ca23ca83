import { digest } from '@kascade/api';

/** A repeatable stream of choices. Streams with different labels do not affect each other. */
export class Random {
  #drawn = 0;

  constructor(
    private readonly seed: number,
    private readonly label: string,
  ) {}

  between(min: number, max: number): number {
    return min + ((max - min) * Number.parseInt(digest([this.seed, this.label, this.#drawn++], 4), 16)) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.between(0, items.length))] as Item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const ranked = items.map((item) => ({ item, rank: this.between(0, 1) }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}
