import { setTimeout } from 'node:timers/promises';
import { type JournalEvent, type ObjectRef, objectOf } from '@kascade/api';
import type { MsgRequest, NatsError, StoredMsg, StreamInfo } from 'nats';
import type { Bus } from './bus.ts';
import { decodeEvent } from './codec.ts';
import { lacks } from './errors.ts';
import type { StreamName } from './subjects.ts';

const BATCH = 128;
const POLL_MS = 250;

export interface Stored {
  stream: StreamName;
  sequence: number;
  /** By the server's clock, in ms since the epoch. */
  storedAt: number;
  text: string;
}

export interface Range {
  /** Only this object's subjects are read. A part that is left out matches anything. */
  object?: Partial<ObjectRef> & { name: string };
  since?: number;
  until?: number;
  /** Waits for new events instead of ending. */
  follow?: boolean;
  /** Reads the deletion history alone. */
  onlyDeletions?: boolean;
}

/**
 * Reads an agent's streams. It asks for stored messages by number and makes no consumer, so it needs no right that
 * could change anything, leaves nothing on the server, and fetches only as fast as its caller takes.
 */
export class Reader {
  constructor(private readonly bus: Bus) {}

  /** The events of `journal` and `deletions`, in the order in which they were stored. */
  async *read(range: Range): AsyncGenerator<Stored> {
    const next = { deletions: 0, journal: 0 };
    for (;;) {
      // In this order, so that no Outcome is read without the events that led to it.
      const deletions = await this.#open('deletions', next, range);
      const events = range.onlyDeletions ? deletions : merge(await this.#open('journal', next, range), deletions);
      for await (const stored of events) {
        if (range.until !== undefined && stored.storedAt > range.until) return;
        yield stored;
      }
      if (!range.follow || Date.now() > (range.until ?? Number.POSITIVE_INFINITY)) return;
      await setTimeout(POLL_MS);
    }
  }

  /** A configuration as it is stored, unchecked. */
  async configuration(hash: string): Promise<string | undefined> {
    return (await this.#get('configurations', { last_by_subj: this.bus.subjects.configuration(hash) }))?.string();
  }

  /** When the journal begins, if its retention has dropped anything. */
  async horizon(): Promise<string | undefined> {
    const { first_seq, first_ts, messages } = (await this.#info('journal')).state;
    if (first_seq <= 1) return undefined;
    return (messages > 0 ? new Date(first_ts) : new Date()).toISOString();
  }

  /** The first event of each object with this name, from each stream. Without a namespace, of all. */
  async namesakes(place: { namespace?: string; name: string }): Promise<JournalEvent[]> {
    const events: JournalEvent[] = [];
    for (const stream of ['deletions', 'journal'] as const) {
      const { state } = await this.#info(stream, this.bus.subjects.ofObject(stream, '*', place));
      const anyType = Object.keys(state.subjects ?? {}).map((subject) => subject.split('.').with(3, '*').join('.'));
      const firsts = await Promise.all([...new Set(anyType)].map((subject) => this.#next(stream, 1, subject)));
      events.push(...firsts.flatMap((first) => (first && decodeEvent(first.string()).event) ?? []));
    }
    return events.filter((event) => objectOf(event).name === place.name);
  }

  /** What the stream holds now, from `next` on. Moves `next` past it. */
  async #open(stream: 'journal' | 'deletions', next: Record<typeof stream, number>, { object, since }: Range) {
    const { first_seq, last_seq } = (await this.#info(stream)).state;
    // A stream that was wiped counts from 1 again.
    let from = Math.max(1, first_seq, next[stream] > last_seq + 1 ? 0 : next[stream]);
    if (since !== undefined) from = await this.#seek(stream, from, last_seq, since);
    next[stream] = last_seq + 1;
    return object
      ? this.#matching(stream, from, last_seq, this.bus.subjects.ofObject(stream, '*', object))
      : this.#all(stream, from, last_seq);
  }

  async *#all(stream: StreamName, from: number, to: number): AsyncGenerator<Stored> {
    for (let start = from; start <= to; start += BATCH) {
      const length = Math.min(BATCH, to - start + 1);
      const batch = await Promise.all(Array.from({ length }, (_, index) => this.#get(stream, { seq: start + index })));
      for (const message of batch) {
        if (message && message.subject !== this.bus.subjects.unreadable()) yield storedOf(stream, message);
      }
    }
  }

  async *#matching(stream: StreamName, from: number, to: number, subject: string): AsyncGenerator<Stored> {
    for (let sequence = from; sequence <= to; ) {
      const message = await this.#next(stream, sequence, subject);
      if (!message || message.seq > to) return;
      yield storedOf(stream, message);
      sequence = message.seq + 1;
    }
  }

  /** The first sequence number that was stored at `time` or later, by bisection. */
  async #seek(stream: StreamName, from: number, to: number, time: number): Promise<number> {
    let [low, high] = [from, to + 1];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const message = await this.#get(stream, { seq: middle });
      if (message && message.time.getTime() >= time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  #next(stream: StreamName, seq: number, subject: string): Promise<StoredMsg | undefined> {
    return this.#get(stream, { seq, next_by_subj: subject } as MsgRequest);
  }

  #get(stream: StreamName, request: MsgRequest): Promise<StoredMsg | undefined> {
    const name = this.bus.subjects.stream(stream);
    return this.bus.manager.streams
      .getMessage(name, request)
      .catch((error: NatsError) => (lacks('message', error) ? undefined : fail(name, error)));
  }

  #info(stream: StreamName, subjects?: string): Promise<StreamInfo> {
    const name = this.bus.subjects.stream(stream);
    return this.bus.manager.streams
      .info(name, subjects ? { subjects_filter: subjects } : undefined)
      .catch((error: NatsError) => fail(name, error));
  }
}

function fail(stream: string, error: NatsError): never {
  if (lacks('stream', error)) throw new Error(`NATS has no stream ${stream}: check --agent`);
  throw new Error(`cannot read the stream ${stream}: ${error.code === '503' ? 'JetStream is off' : error.message}`);
}

const storedOf = (stream: StreamName, message: StoredMsg): Stored => ({
  stream,
  sequence: message.seq,
  storedAt: message.time.getTime(),
  text: message.string(),
});

/** Of two that were stored in the same millisecond, the first stream's comes first. */
async function* merge(first: AsyncGenerator<Stored>, second: AsyncGenerator<Stored>): AsyncGenerator<Stored> {
  let other = await second.next();
  for await (const stored of first) {
    for (; !other.done && other.value.storedAt < stored.storedAt; other = await second.next()) yield other.value;
    yield stored;
  }
  for (; !other.done; other = await second.next()) yield other.value;
}
