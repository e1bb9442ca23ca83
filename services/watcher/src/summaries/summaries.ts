import { FAILURES_ANNOTATION, type FailureGroup, parseFailureNote, SUMMARY_ANNOTATION } from '@kascade/api';
import type { Tracker } from '@kascade/inventory';
import type { Failures } from '../failures.ts';
import { formatMask, type Mask, maskOf } from '../shards/mask.ts';
import { isLegacy } from '../shards/members.ts';
import type { Shards } from '../shards/shards.ts';
import type { StatusCache } from '../status-cache.ts';
import { Finder } from './findings.ts';
import { type Heard, SummaryReader } from './summary-reader.ts';
import { SummaryWriter } from './summary-writer.ts';
import { ownTotals, type Totals } from './totals.ts';

/** Makes this replica's summary of its shards, and has those of the others. */
export class Summaries {
  readonly finder: Finder;
  readonly #writer = new SummaryWriter();
  readonly #reader = new SummaryReader();
  #news = '';

  constructor(
    private readonly tracker: Tracker,
    private readonly statusCache: StatusCache,
    private readonly failures: Pick<Failures, 'all' | 'note'>,
    private readonly shards: Pick<Shards, 'served' | 'awake' | 'peers'>,
  ) {
    this.finder = new Finder(tracker, shards);
  }

  get ownShards(): Mask {
    return maskOf(this.shards.served);
  }

  get awake(): boolean {
    return this.shards.awake;
  }

  ownTotals(): Totals {
    return ownTotals(this.tracker.inventory.snapshot.catalog.sets, this.statusCache, this.failures.all());
  }

  ofOthers(): Heard[] {
    return this.#reader.read(this.shards.peers);
  }

  /** All that peers of an older release tell. */
  legacyFailures(): FailureGroup[] {
    const notes = this.shards.peers
      .filter(isLegacy)
      .flatMap(({ annotations }) => annotations[FAILURES_ANNOTATION] ?? []);
    return notes.flatMap(parseFailureNote);
  }

  /** Keeps up with both sides, and says whether the shards or the findings have changed since the last call. */
  refresh(): boolean {
    this.ofOthers();
    const earlier = this.#news;
    this.#news = JSON.stringify([formatMask(this.ownShards), ...this.finder.find()]);
    return this.#news !== earlier;
  }

  /** For this replica's Lease. */
  annotations(): Record<string, string> {
    const findings = this.finder.find();
    const { sets, oldestDeletionAt } = this.ownTotals();
    const summary = this.#writer.write({
      shards: formatMask(this.ownShards),
      oldestDeletionAt,
      sets: [...sets].map(([set, totals]) => ({ set, ...totals, ...findings.get(set) })),
    });
    const note = this.shards.peers.some(isLegacy) && this.failures.note();
    return { [SUMMARY_ANNOTATION]: summary, ...(note && { [FAILURES_ANNOTATION]: note }) };
  }
}
