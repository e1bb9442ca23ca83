import { type ObjectRef, objectKey } from '@kascade/api';
import { Inventory, type SetEntry, type Snapshot, Tracker, type View } from '@kascade/inventory';
import type { Connection } from './connection.ts';
import { gapsOf } from './survey.ts';

/** How much of the two APIs a live snapshot shows. */
interface Coverage {
  /** There is something to show: the sets have been read, and so has a kind if they name any. It stays true. */
  ready: boolean;
  /** The kinds whose lists are on their way. */
  listing: string[];
  /** Why something cannot be seen. Each is tried again. */
  problems: string[];
}

/** A report that walks every object is kept for this many times as long as it took to make. */
const REST = 10;
/** Changes are worked off this often even if nobody asks, so that they do not pile up. */
const UPDATE_MS = 60_000;

/** A snapshot that follows both APIs, for a caller that asks again and again. */
export class LiveSnapshot {
  /** Operations that are given this connection read the snapshot, and list nothing. */
  readonly connection: Connection;
  readonly snapshot: Snapshot;
  readonly #tracker: Tracker;
  readonly #listeners: ((object: ObjectRef) => void)[] = [];
  readonly #updates: (() => unknown)[] = [];
  #ready = false;

  constructor(
    connection: Connection,
    inventory = new Inventory(connection, { onKcp: Boolean(connection.endpointSlice) }),
  ) {
    inventory.onChange = (object) => {
      for (const listener of this.#listeners) listener(object);
    };
    this.snapshot = inventory.snapshot;
    this.#tracker = new Tracker(inventory, connection);
    this.connection = { ...connection, live: () => this.snapshot };
  }

  async run(signal: AbortSignal): Promise<void> {
    const timer = setInterval(() => this.#updates.map((update) => update()), UPDATE_MS);
    await this.#tracker.run(signal).finally(() => clearInterval(timer));
  }

  /** Of one set's kinds, or of all. */
  coverage(set?: SetEntry): Coverage {
    const concerns = ({ name }: SetEntry) => !set || name === set.name;
    const listing = this.#tracker.listing.filter((key) => !set || set.kinds.has(key));
    this.#ready ||= this.#tracker.settled || this.snapshot.kinds().some(({ pending }) => !pending);
    return { ready: this.#ready, listing, problems: [...new Set(gapsOf(this.#tracker, { concerns }))] };
  }

  /** Gives a value for each object, in the order of their keys. Only those of changed objects are made anew. */
  perObject<Value>(make: (view: View, snapshot: Snapshot) => Value | undefined): () => Value[] {
    const values = new Map<string, Value>();
    const changed = new Map<string, ObjectRef>();
    let sorted: Value[] | undefined;
    const note = (object: ObjectRef) => {
      changed.set(objectKey(object), object);
      sorted = undefined;
    };
    for (const { facts } of this.snapshot.views()) note(facts.object);
    this.#listeners.push(note);

    const update = () => {
      for (const [key, object] of changed) {
        const view = this.snapshot.view(object);
        const value = view && make(view, this.snapshot);
        if (value) values.set(key, value);
        else values.delete(key);
      }
      changed.clear();
      sorted ??= [...values.keys()].sort().map((key) => values.get(key) as Value);
      return sorted;
    };
    this.#updates.push(update);
    return update;
  }

  /** Wraps a report that walks every object, so that asking for it often takes a small share of the time. */
  throttled<Report>(make: (snapshot: Snapshot) => Report): () => Report {
    let last: { report: Report; until: number } | undefined;
    return () => {
      const start = performance.now();
      if (!last || start > last.until) {
        const report = make(this.snapshot);
        last = { report, until: start + REST * (performance.now() - start) };
      }
      return last.report;
    };
  }
}
