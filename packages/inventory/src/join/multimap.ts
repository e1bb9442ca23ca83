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

  delete(key: string, value: Value): void {
    const values = this.#sets.get(key);
    if (values?.delete(value) && values.size === 0) this.#sets.delete(key);
  }

  /** Removes a key, and returns what it held. */
  take(key: string): ReadonlySet<Value> {
    const values = this.get(key);
    this.#sets.delete(key);
    return values;
  }
}
