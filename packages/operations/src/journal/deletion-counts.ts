import { durationMs, type Outcome } from '@kascade/api';
import { decodeEvent, type Reader } from '@kascade/bus';
import { type Period, startOf } from './period.ts';

type Counts = Record<'deleted' | 'held' | 'scheduled', number>;

export interface Interval {
  /** In ms since the epoch. */
  from: number;
  counts: Counts;
}

const intervals: Record<Period, string> = { '1h': '1m', '24h': '30m', '7d': '4h' };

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
  #last = { storedAt: 0, sequence: 0 };

  constructor(private readonly period: Period) {
    this.#intervalMs = durationMs(intervals[period]);
  }

  /** Oldest first, up to the interval that is running. */
  async read(reader: Pick<Reader, 'read'>): Promise<Interval[]> {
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
    return Array.from({ length: durationMs(this.period) / this.#intervalMs }, (_, index) => {
      const from = start + index * this.#intervalMs;
      return { from, counts: this.#counts.get(from) ?? none() };
    });
  }

  #count(outcome: Outcome, at: number): void {
    const name = countedAs(outcome);
    if (!name) return;
    const counts = this.#counts.get(this.#floor(at)) ?? none();
    counts[name]++;
    this.#counts.set(this.#floor(at), counts);
  }

  #floor(time: number): number {
    return time - (time % this.#intervalMs);
  }
}
