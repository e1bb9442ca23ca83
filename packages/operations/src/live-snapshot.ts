import { Inventory, type SetEntry, type Snapshot, Tracker } from '@kascade/inventory';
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

/** However much changes, a report is made anew no more often than this. */
const MIN_AGE_MS = 1000;
/** Reports also depend on the time, as a budget's window does. */
const MAX_AGE_MS = 10_000;

/** A snapshot that follows both APIs, for a caller that asks again and again. */
export class LiveSnapshot {
  /** Operations that are given this connection read the snapshot, and list nothing. */
  readonly connection: Connection;
  readonly snapshot: Snapshot;
  readonly #tracker: Tracker;
  #changes = 0;
  #ready = false;

  constructor(
    connection: Connection,
    inventory = new Inventory(connection, { onKcp: Boolean(connection.endpointSlice) }),
  ) {
    inventory.onChange = () => this.#changes++;
    this.snapshot = inventory.snapshot;
    this.#tracker = new Tracker(inventory, connection);
    this.connection = { ...connection, live: () => this.snapshot };
  }

  run(signal: AbortSignal): Promise<void> {
    return this.#tracker.run(signal);
  }

  /** Of one set's kinds, or of all. */
  coverage(set?: SetEntry): Coverage {
    const concerns = ({ name }: SetEntry) => !set || name === set.name;
    const listing = this.#tracker.listing.filter((key) => !set || set.kinds.has(key));
    this.#ready ||= this.#tracker.settled || this.snapshot.kinds().some(({ pending }) => !pending);
    return { ready: this.#ready, listing, problems: [...new Set(gapsOf(this.#tracker, { concerns }))] };
  }

  /** Wraps a report that walks every object, so that it is made only when it is asked for and may have changed. */
  cached<Report>(make: (snapshot: Snapshot) => Report): () => Report {
    let last: { report: Report; at: number; changes: number; catalog: unknown } | undefined;
    return () => {
      const { snapshot } = this;
      const changed = last?.changes !== this.#changes || last.catalog !== snapshot.catalog;
      if (!last || performance.now() - last.at > (changed ? MIN_AGE_MS : MAX_AGE_MS)) {
        last = { report: make(snapshot), at: performance.now(), changes: this.#changes, catalog: snapshot.catalog };
      }
      return last.report;
    };
  }
}
