/** Since when each of some conditions has held, in every round. One that a round does not name has ended. */
export class Spells {
  #earlier = new Map<string, number>();
  #current = new Map<string, number>();

  beginRound(): void {
    this.#earlier = this.#current;
    this.#current = new Map();
  }

  /** Notes that the condition holds now, and returns since when it has. */
  since(key: string, now: number): number {
    const since = this.#current.get(key) ?? this.#earlier.get(key) ?? now;
    this.#current.set(key, since);
    return since;
  }
}
