import type { Change, Cluster } from '../world/cluster.ts';
import type { Kind, Stored } from '../world/kinds.ts';
import type { World } from '../world/world.ts';

const LATENCY_MS = 2;

/** What a list-and-watch tells its reader. */
export interface Reader {
  /** `version` is undefined if the kind is served in none. */
  onList(all: Stored[], version: string | undefined): void;
  onChange(change: Change): void;
  onFailure?(): void;
}

/** One list-and-watch. Its events come in order, and may be late. */
export class Watch {
  #state: 'listing' | 'watching' | 'stopped' = 'listing';
  #version: string | undefined;
  /** The kind has objects, and is served in no version. */
  #hidesObjects = false;
  #pausedUntil = 0;
  readonly #backlog: { change: Change; revision: number }[] = [];

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
    private readonly kind: { kind: Kind; apiVersion: string },
    private readonly reader: Reader,
  ) {}

  /** Its reader has heard of every write up to this revision. */
  get heardUpTo(): number {
    return this.#state === 'watching' && !this.#hidesObjects ? (this.#backlog[0]?.revision ?? Infinity) - 1 : 0;
  }

  start(): void {
    this.cluster.listeners.add(this.#hear);
    this.#proceedIn(this.world.random.pick(LATENCY_MS, 20, 300));
  }

  stop(): void {
    this.#state = 'stopped';
    this.cluster.listeners.delete(this.#hear);
  }

  lag(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, this.world.clock.now + ms);
    this.#proceedIn(ms);
  }

  /** The events of that time are lost, and a new list follows. */
  fail(ms: number): void {
    this.#state = 'listing';
    this.reader.onFailure?.();
    this.lag(ms);
  }

  /** A watch ends when its version is no longer served, or a better one is. */
  followVersion(): void {
    if (this.#state === 'watching' && this.#version !== this.#servedVersion()) this.fail(200);
  }

  #servedVersion(): string | undefined {
    const versions = this.cluster.versionsOf(this.kind.kind);
    return versions.includes(this.kind.apiVersion) ? this.kind.apiVersion : versions[0];
  }

  readonly #hear = (change: Change): void => {
    const { kind } = (change.after ?? change.before) as Stored;
    if (kind === 'CustomResourceDefinition') this.world.clock.after(LATENCY_MS, () => this.followVersion());
    if (kind !== this.kind.kind || this.#state !== 'watching' || !this.#version) return;
    if (this.#backlog.push({ change, revision: this.world.revision }) === 1) this.#proceedIn(LATENCY_MS);
  };

  #proceedIn(ms: number): void {
    this.world.clock.after(ms, () => {
      if (this.#state === 'stopped' || this.world.clock.now < this.#pausedUntil) return;
      const events = this.#backlog.splice(0);
      if (this.#state === 'listing') this.#list();
      else for (const { change } of events) this.reader.onChange(change);
    });
  }

  #list(): void {
    this.#state = 'watching';
    this.#version = this.#servedVersion();
    const all = this.cluster.all(this.kind.kind);
    this.#hidesObjects = !this.#version && all.length > 0;
    this.reader.onList(this.#version ? all : [], this.#version);
  }
}
