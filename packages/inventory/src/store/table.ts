/**
 * Values by a group and a name, such that a whole group can be walked. Over a `base` it is an overlay: it shows the
 * base's values where it has none of its own, and never changes them.
 */
export class Table<Value> {
  /** In an overlay, undefined hides the base's value. */
  readonly #groups = new Map<string, Map<string, Value | undefined>>();

  constructor(private readonly base?: Table<Value>) {}

  get(group: string, name: string): Value | undefined {
    const rows = this.#groups.get(group);
    return this.base && !rows?.has(name) ? this.base.get(group, name) : rows?.get(name);
  }

  /** Undefined removes the value. One that is replaced keeps its position. */
  set(group: string, name: string, value: Value | undefined): void {
    const rows = this.#groups.get(group);
    if (value !== undefined || this.base) this.#groups.set(group, (rows ?? new Map()).set(name, value));
    else if (rows?.delete(name) && rows.size === 0) this.#groups.delete(group);
  }

  *entries(group: string): Iterable<[name: string, value: Value]> {
    const rows = this.#groups.get(group);
    for (const entry of this.base?.entries(group) ?? []) if (!rows?.has(entry[0])) yield entry;
    for (const [name, value] of rows ?? []) if (value !== undefined) yield [name, value];
  }

  values(group: string): Value[] {
    if (this.base) return Array.from(this.entries(group), ([, value]) => value);
    const rows = this.#groups.get(group);
    return rows ? [...(rows.values() as Iterable<Value>)] : [];
  }

  names(group: string): string[] {
    return Array.from(this.entries(group), ([name]) => name);
  }

  size(group: string): number {
    return this.base ? this.names(group).length : (this.#groups.get(group)?.size ?? 0);
  }

  first(group: string): Value | undefined {
    if (!this.base) return this.#groups.get(group)?.values().next().value;
    const [entry] = this.entries(group);
    return entry?.[1];
  }

  /** In an overlay, some of them may be empty. */
  groups(): Iterable<string> {
    return this.base ? new Set([...this.base.groups(), ...this.#groups.keys()]) : this.#groups.keys();
  }

  all(): Value[] {
    return [...this.groups()].flatMap((group) => this.values(group));
  }
}
