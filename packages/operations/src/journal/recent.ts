/** More than all the Observations that a watcher can have in flight. */
const CAPACITY = 10_000;

/** A map that forgets the keys that were set longest ago, so that its memory does not grow with the journal. */
export class Recent<Value> {
  /** Whether it has forgotten anything. */
  overflowed = false;
  #young = new Map<string, Value>();
  #old = new Map<string, Value>();

  get(key: string): Value | undefined {
    return this.#young.get(key) ?? this.#old.get(key);
  }

  set(key: string, value: Value): void {
    this.#young.set(key, value);
    if (this.#young.size < CAPACITY) return;
    this.overflowed ||= this.#old.size > 0;
    this.#old = this.#young;
    this.#young = new Map();
  }

  delete(key: string): void {
    this.#young.delete(key);
    this.#old.delete(key);
  }
}
