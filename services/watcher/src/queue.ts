import { randomUUID } from 'node:crypto';
import { digest, type Facts, formatObject, type ObjectRef, type Outcome, objectKey } from '@kascade/api';
import { EventTooLargeError } from '@kascade/bus';
import type { View } from '@kascade/inventory';
import type { Logger } from '@kascade/runtime';
import { FairQueue } from './fair-queue.ts';
import type { Publisher } from './publisher.ts';
import { Repairs } from './repairs.ts';

/** Longer than an executor's deadline and one request's time-out together. */
const FLIGHT_TIMEOUT_MS = 45_000;
const CATCH_UP_TIMEOUT_MS = 5000;
const BUS_PAUSE_MS = 500;
const SLOW_MS = 2000;

interface Item {
  key: string;
  object: ObjectRef;
  /** `resting`: its last Observation is answered, and it waits for a change or for its timer. */
  state: 'queued' | 'in-flight' | 'resting';
  attempt: number;
  /** Of its last Observation. */
  sent?: { id: string; fingerprint: string; copyUid?: string; sourceUid?: string };
  /** What its last step wrote, until the watches have shown it. */
  awaited?: Outcome['left'];
  timer?: NodeJS.Timeout;
}

export interface QueueOptions {
  publisher: Publisher;
  log: Logger;
  maxInFlight: number;
  /** What to observe now, or undefined if this replica has nothing to do for the object. */
  look(object: ObjectRef): View | undefined;
  onCopyDeleted(object: ObjectRef, uid: string): void;
  onUnpublishable(object: ObjectRef, problem: string): void;
}

const fingerprintOf = ({ facts, hash }: View) => digest([facts, hash], 8);

function backOffMs({ result }: Pick<Outcome, 'result'>, attempt: number): number {
  const [first, last] =
    result === 'stale' ? [50, 5000] : result === 'nothing' || result === 'held' ? [2000, 30_000] : [250, 30_000];
  return Math.min(first * 2 ** attempt, last) * (0.8 + Math.random() / 5);
}

function hasCaughtUp({ awaited = {}, sent }: Item, facts: Facts): boolean {
  const shows = (
    left: string | null | undefined,
    seen: { uid: string; resourceVersion: string } | undefined,
    uid?: string,
  ) => {
    if (left === undefined) return true;
    if (left === null) return !seen || seen.uid !== uid;
    return seen ? Number(seen.resourceVersion) >= Number(left) : uid !== undefined;
  };
  return shows(awaited.source, facts.source, sent?.sourceUid) && shows(awaited.copy, facts.copy, sent?.copyUid);
}

/** The work queue: one Observation per object is in flight, changes meanwhile coalesce, and a retry is a fresh one. */
export class Queue {
  readonly #items = new Map<string, Item>();
  readonly #fairQueue = new FairQueue<Item>();
  readonly #repairs = new Repairs();
  #pausedUntil = 0;
  #stopped = false;

  constructor(private readonly options: QueueOptions) {}

  /** Objects that wait for their turn or for their Outcome. */
  *active(): Iterable<ObjectRef> {
    for (const item of this.#items.values()) if (item.state !== 'resting') yield item.object;
  }

  /** The object may have changed. Call {@link pump} after a batch of these. */
  offer(key: string, object: ObjectRef, atRest: boolean): void {
    const item = this.#items.get(key);
    if (item?.state === 'resting') this.#review(item);
    else if (!item && !atRest) this.#enqueue({ key, object, state: 'queued', attempt: 0 });
  }

  pump(): void {
    while (!this.#stopped && Date.now() >= this.#pausedUntil && this.#fairQueue.inFlight < this.options.maxInFlight) {
      const item = this.#fairQueue.take();
      if (!item) return;
      const view = this.options.look(item.object);
      const waitMs = view && item.attempt === 0 ? this.#repairs.admit(item.key, view.facts) : 0;
      if (view && waitMs === 0) this.#send(item, view);
      else {
        this.#done(item);
        if (view) this.#after(item, waitMs, () => this.#enqueue(item));
        else this.#items.delete(item.key);
      }
    }
  }

  noteOutcome(outcome: Outcome): void {
    const item = this.#items.get(objectKey(outcome.object));
    if (item?.state !== 'in-flight' || item.sent?.id !== outcome.id) return;
    this.#done(item, Date.parse(outcome.at) - Date.parse(outcome.startedAt) > SLOW_MS ? 'slow' : 'quick');
    const deleted = outcome.result === 'done' && (outcome.action === 'delete' || outcome.action === 'recreate');
    if (deleted && item.sent.copyUid) this.options.onCopyDeleted(item.object, item.sent.copyUid);

    item.awaited = outcome.left;
    // The replica that reports on a request may have missed this Outcome, so it is repeated until the request ends.
    if (outcome.next === 'retry' || (outcome.request && outcome.result === 'nothing')) {
      this.#after(item, backOffMs(outcome, item.attempt++), () => this.#enqueue(item));
    } else {
      item.attempt = 0;
      this.#after(item, CATCH_UP_TIMEOUT_MS, () => {
        // A copy that was made and deleted again leaves the very facts that were sent.
        const view = this.options.look(item.object);
        if (view && !hasCaughtUp(item, view.facts)) return this.#enqueue(item);
        item.awaited = undefined;
        this.#review(item);
      });
    }
    this.#review(item);
    this.pump();
  }

  /** The bus was away, so what is in flight may be lost, and Outcomes may have been missed. */
  resend(): void {
    this.options.publisher.doubtStore();
    for (const item of this.#items.values()) {
      if (item.state !== 'in-flight') continue;
      this.#done(item);
      this.#enqueue(item);
    }
    this.pump();
  }

  stop(): void {
    this.#stopped = true;
    for (const item of this.#items.values()) clearTimeout(item.timer);
  }

  #review(item: Item): void {
    const view = this.options.look(item.object);
    if (!view) {
      clearTimeout(item.timer);
      this.#items.delete(item.key);
    } else if (hasCaughtUp(item, view.facts) && fingerprintOf(view) !== item.sent?.fingerprint) {
      // A copy that has just gone leaves a re-create or a release to finish.
      this.#enqueue(item, { first: item.sent?.copyUid !== undefined && !view.facts.copy });
    }
  }

  #enqueue(item: Item, place: { first?: boolean } = {}): void {
    clearTimeout(item.timer);
    item.state = 'queued';
    this.#items.set(item.key, item);
    this.#fairQueue.add(item, place);
  }

  #send(item: Item, view: View): void {
    const { publisher, log, onUnpublishable } = this.options;
    const id = randomUUID();
    item.state = 'in-flight';
    item.sent = {
      id,
      fingerprint: fingerprintOf(view),
      copyUid: view.facts.copy?.uid,
      sourceUid: view.facts.source?.uid,
    };
    item.awaited = undefined;
    const warn = (message: string, error?: string) =>
      log.warn({ correlationId: id, object: formatObject(item.object), error }, message);

    this.#after(item, FLIGHT_TIMEOUT_MS, () => {
      warn('no Outcome came; observing again');
      publisher.doubtStore();
      this.#done(item, 'slow');
      item.attempt++;
      this.#enqueue(item);
    });
    publisher.publish(id, item.attempt, view).catch((error: Error) => {
      if (item.state !== 'in-flight' || item.sent?.id !== id) return;
      this.#done(item);
      if (error instanceof EventTooLargeError) {
        warn('cannot publish', error.message);
        onUnpublishable(item.object, error.message);
        return this.pump();
      }
      this.#enqueue(item);
      if (Date.now() < this.#pausedUntil) return;
      warn('cannot publish', error.message);
      this.#pausedUntil = Date.now() + BUS_PAUSE_MS;
      setTimeout(() => this.pump(), BUS_PAUSE_MS + 10).unref();
    });
  }

  #done(item: Item, pace?: 'quick' | 'slow'): void {
    clearTimeout(item.timer);
    item.state = 'resting';
    this.#fairQueue.done(item, pace);
  }

  #after(item: Item, ms: number, action: () => void): void {
    item.timer = setTimeout(() => {
      action();
      this.pump();
    }, ms).unref();
  }
}
