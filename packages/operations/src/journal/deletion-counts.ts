import { durationMs, type Outcome } from '@kascade/api';
import { decodeEvent, type Reader } from '@kascade/bus';
import { type About, about } from '../names/about.ts';
import { type Period, startOf } from './period.ts';

type Counts = Record<'deleted' | 'held' | 'scheduled', number>;

interface DeletionReport {
  /** Oldest first, up to the one that is running. `from` is in ms since the epoch. */
  intervals: { from: number; counts: Counts }[];
  /** The last few copies that were deleted, latest first. */
  latest: (About & { id: string; at: string })[];
}

const MAX_LATEST = 50;

const intervalOf: Record<Period, string> = { '1h': '1m', '24h': '30m', '7d': '4h' };

const none = (): Counts => ({ deleted: 0, held: 0, scheduled: 0 });

function countedAs({ action, result }: Outcome): keyof Counts | undefined {
  if (result === 'held') return 'held';
  if (result !== 'done') return undefined;
  if (action === 'schedule') return 'scheduled';
  return ['delete', 'recreate', 'withdraw'].includes(action) ? 'deleted' : undefined;
}

/** Counts the deletion history of a period by interval. It remembers what it has read, so asking again is cheap. */
export class DeletionCounts {
  readonly #counts = new Map<number, Counts>();
  readonly #intervalMs: number;
  #latest: DeletionReport['latest'] = [];
  #last = { storedAt: 0, sequence: 0 };

  constructor(private readonly period: Period) {
    this.#intervalMs = durationMs(intervalOf[period]);
  }

  async read(reader: Pick<Reader, 'read'>): Promise<DeletionReport> {
    const start = this.#floor(startOf(this.period)) + this.#intervalMs;
    for await (const stored of reader.read({ since: Math.max(start, this.#last.storedAt), onlyDeletions: true })) {
      const { storedAt, sequence, text } = stored;
      // By time first, since a stream that was wiped counts from 1 again.
      const isNew = (storedAt - this.#last.storedAt || sequence - this.#last.sequence) > 0;
      if (!isNew) continue;
      this.#last = { storedAt, sequence };
      const { event } = decodeEvent(text);
      if (event?.type === 'outcome') this.#count(event, storedAt);
    }
    for (const from of this.#counts.keys()) if (from < start) this.#counts.delete(from);
    this.#latest = this.#latest.filter(({ at }) => Date.parse(at) >= start);
    const intervals = Array.from({ length: durationMs(this.period) / this.#intervalMs }, (_, index) => {
      const from = start + index * this.#intervalMs;
      return { from, counts: this.#counts.get(from) ?? none() };
    });
    return { intervals, latest: this.#latest };
  }

  #count(outcome: Outcome, at: number): void {
    const name = countedAs(outcome);
    if (!name) return;
    const counts = this.#counts.get(this.#floor(at)) ?? none();
    counts[name]++;
    this.#counts.set(this.#floor(at), counts);
    if (name === 'deleted')
      this.#latest = [{ ...about(outcome), id: outcome.id, at: outcome.at }, ...this.#latest].slice(0, MAX_LATEST);
  }

  #floor(time: number): number {
    return time - (time % this.#intervalMs);
  }
}
