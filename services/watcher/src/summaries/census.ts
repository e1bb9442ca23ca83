import type { FailureGroup, SetTotals } from '@kascade/api';
import type { SetEntry, Tracker } from '@kascade/inventory';
import { greatest } from '../failures.ts';
import { isListing } from '../listing.ts';
import { coverAllOnce, FULL_MASK, type Mask, sizeOf } from '../shards/mask.ts';
import { basisOf } from './findings.ts';
import type { Summaries } from './summaries.ts';
import { earliest, sumOf } from './totals.ts';

/** A replica that gains an object knows that it fails only once it has tried it. */
const HANDOVER_MS = 10_000;
/** Twice the time that a failover may take. */
const PATIENCE_MS = 30_000;

/** What is known of one set in all shards. */
export interface SetCensus {
  /** From the last time that every shard was counted exactly once. */
  totals: SetTotals | undefined;
  /** That is now, under the set as it is, and with all lists in. */
  current: boolean;
  /** For the Ready condition: what other replicas cannot see, and what none has told for too long. */
  problems: [reason: string, message: string][];
}

interface Entry extends SetCensus {
  staleSince?: number;
  /** The shards of each summary, while they add up. */
  division?: string;
  handover?: { until: number; failures: FailureGroup[] };
}

function unreported(told: Mask[]): [string, string] {
  const missing = sizeOf(told.reduce((rest, mask) => rest & ~mask, FULL_MASK));
  const cause =
    missing > 0
      ? `no watcher has listed and reported ${missing} of ${sizeOf(FULL_MASK)} shards`
      : 'the watchers disagree on their shards';
  return ['ShardsUnreported', `${cause}, so counts are old and draining may wait: see the watchers' logs and Leases`];
}

/** Adds the summaries up. While they leave a shard out, or count one twice, the earlier totals stay. */
export class Census {
  oldestDeletionAt: number | undefined;
  /** By a set's UID. */
  #entries = new Map<string, Entry>();

  constructor(
    private readonly tracker: Tracker,
    private readonly summaries: Summaries,
  ) {}

  /** As of the last {@link count}. */
  of(set: SetEntry): SetCensus {
    return this.#entries.get(set.object.metadata.uid) ?? { totals: undefined, current: false, problems: [] };
  }

  count(): void {
    const own = { ...this.summaries.ownTotals(), shards: this.summaries.ownShards };
    const others = this.summaries.ofOthers();
    const legacyFailures = this.summaries.legacyFailures();
    const all = [own, ...others];
    if (coverAllOnce(all.map(({ shards }) => shards)))
      this.oldestDeletionAt = earliest(...all.map(({ oldestDeletionAt }) => oldestDeletionAt));

    const now = performance.now();
    const entryOf = (set: SetEntry): Entry => {
      const basis = this.summaries.awake && !isListing(this.tracker, set) ? basisOf(set) : undefined;
      const parts = [
        { objects: {}, ...own.sets.get(set.name), shards: own.shards, basis, problem: undefined },
        ...others.flatMap(({ shards, sets }) => {
          const summary = sets.get(set.name);
          return summary ? { ...summary, shards } : [];
        }),
      ].filter(({ shards }) => shards !== 0n);
      const masks = parts.map(({ shards }) => shards);
      const told = parts.filter((part) => part.basis === basisOf(set));
      const entry = { ...(this.of(set) as Entry), current: coverAllOnce(masks) && told.length === parts.length };

      if (coverAllOnce(masks)) {
        const division = masks.toSorted().join();
        if (division !== entry.division)
          entry.handover = { until: now + HANDOVER_MS, failures: entry.totals?.failures ?? [] };
        if (entry.handover && entry.handover.until < now) entry.handover = undefined;
        const { failures = [], ...sum } = sumOf(parts);
        const legacy = legacyFailures.filter((group) => group.set === set.name);
        entry.totals = { ...sum, failures: greatest(failures, legacy, entry.handover?.failures ?? []) };
        entry.division = division;
      } else entry.division = undefined;
      entry.staleSince = entry.current ? undefined : (entry.staleSince ?? now);
      entry.problems = told.flatMap(({ problem }) => (problem ? [['ListFailed', problem]] : []));
      if (now - (entry.staleSince ?? now) > PATIENCE_MS) entry.problems.push(unreported(told.map((it) => it.shards)));
      return entry;
    };
    const { sets } = this.tracker.inventory.snapshot.catalog;
    this.#entries = new Map(sets.map((set) => [set.object.metadata.uid, entryOf(set)]));
  }
}
