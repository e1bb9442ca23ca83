const NONE: ReadonlySet<never> = new Set();

/** Sets of values by key. */
export class Multimap<Value> {
  readonly #sets = new Map<string, Set<Value>>();

  get(key: string): ReadonlySet<Value> {
    return this.#sets.get(key) ?? NONE;
  }

  add(key: string, value: Value): void {
    this.#sets.set(key, (this.#sets.get(key) ?? new Set<Value>()).add(value));
  }
}
