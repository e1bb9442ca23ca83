import { randomUUID } from 'node:crypto';
import { formatObject, type ObjectRef, type Outcome, objectKey } from '@kascade/api';
import { EventTooLargeError } from '@kascade/bus';
import type { View } from '@kascade/inventory';
import type { Logger } from '@kascade/runtime';
import { Alarms } from './alarms.ts';
import { BackOff } from './back-off.ts';
import { type Fingerprint, fingerprintOf, hasCaughtUp } from './catch-up.ts';
import { type Failure, failureOf, noOutcome, undone, unpublished } from './failure.ts';
import { FairQueue } from './fair-queue.ts';
import type { Publisher } from './publisher.ts';
import { Repairs } from './repairs.ts';
import { StatusFights } from './status-fights.ts';

/** Longer than an executor's deadline and one request's time-out together. */
const FLIGHT_TIMEOUT_MS = 45_000;
const CATCH_UP_TIMEOUT_MS = 5000;
const BUS_PAUSE_MS = 500;
const SLOW_MS = 2000;

type State =
  /** Waits for its turn. */
  | { is: 'queued' }
  /** Waits for the Outcome of its Observation. */
  | { is: 'in-flight'; id: string; sent: Fingerprint }
  /** Waits for a change, which may be that of its own step. */
  | { is: 'answered'; outcome: Outcome; sent: Fingerprint }
  /** Waits for its retry. */
  | { is: 'backing-off'; left: Outcome['left']; sent: Fingerprint }
  /** Waits until a write that something keeps undoing is allowed again. */
  | { is: 'paced' };
type StateOf<Is extends State['is']> = Extract<State, { is: Is }>;

interface Item {
  key: string;
  object: ObjectRef;
  state: State;
  backOff: BackOff;
  /** Ends the present state. */
  timer?: NodeJS.Timeout;
  /** The time has come that policy named, so the same facts may get another answer. */
  due?: boolean;
  /** Why policy has no step for the object as it is. */
  idleReason?: string;
}

export interface QueueOptions {
  publisher: Publisher;
  log: Logger;
  maxInFlight: number;
  /** What to observe now, or undefined if this replica has nothing to do for the object. */
  look(object: ObjectRef): View | undefined;
  onCopyDeleted(object: ObjectRef, uid: string): void;
  /** The time given to {@link Queue.recheckAt} has come. The object should be assessed and offered again. */
  onDue(object: ObjectRef): void;
}

const isActive = ({ state }: Item) => state.is === 'queued' || state.is === 'in-flight';

/** A step after which the object must look different. A status that is sent back may be pruned by the source's schema. */
const mustShow = ({ result, action }: Outcome) => result === 'done' && action !== 'status';

/** The work queue: one Observation per object is in flight, changes meanwhile coalesce, and a retry is a fresh one. */
export class Queue {
  readonly #items = new Map<string, Item>();
  readonly #turns = new FairQueue<Item>();
  readonly #repairs = new Repairs();
  readonly #statusFights = new StatusFights();
  readonly #alarms = new Alarms();
  /** Since when Observations have been sent, or could not be, without any Outcome. */
  #silence: { since: number; failure: Failure } | undefined;
  #paused = false;
  #stopped = false;

  constructor(private readonly options: QueueOptions) {}

  /** How many objects wait for their turn or for their Outcome. */
  get backlog(): number {
    return [...this.#items.values()].filter(isActive).length;
  }

  /** The object may have changed. Call {@link pump} after a batch of these. */
  offer(key: string, object: ObjectRef, atRest: boolean): void {
    const item = this.#items.get(key);
    if (!item) {
      if (!atRest) this.#enqueue({ key, object, state: { is: 'queued' }, backOff: new BackOff() });
    } else if (atRest && !isActive(item)) this.#forget(item);
    else this.#review(item);
  }

  /**
   * Has the object looked at again at an ISO time, though nothing changes and whether or not it is at rest.
   * It replaces an earlier time, and undefined cancels that.
   */
  recheckAt(object: ObjectRef, time: string | undefined): void {
    const key = objectKey(object);
    const ring = () => {
      const item = this.#items.get(key);
      if (item) item.due = true;
      this.options.onDue(object);
    };
    if (time === undefined) this.#alarms.clear(key);
    else this.#alarms.set(key, Date.parse(time), ring);
  }

  /** Sends as many Observations as there is room for. */
  pump(): void {
    while (!this.#stopped && !this.#paused && this.#turns.inFlight < this.options.maxInFlight) {
      const item = this.#turns.take();
      if (item) this.#begin(item);
      else {
        if (this.#turns.inFlight === 0) this.#silence = undefined;
        return;
      }
    }
  }

  noteOutcome(outcome: Outcome): void {
    const item = this.#items.get(objectKey(outcome.object));
    if (item?.state.is !== 'in-flight' || item.state.id !== outcome.id) return;
    const { result, action, left } = outcome;
    const { sent } = item.state;
    this.#silence = undefined;
    this.#turns.done(item, Date.parse(outcome.at) - Date.parse(outcome.startedAt) > SLOW_MS ? 'slow' : 'quick');
    const deleted = result === 'done' && (action === 'delete' || action === 'recreate');
    if (deleted && sent.copyUid) this.options.onCopyDeleted(item.object, sent.copyUid);
    this.#statusFights.note(item.key, sent, outcome);
    item.idleReason = result === 'nothing' ? outcome.message : undefined;

    // The replica that reports on a request may have missed this Outcome, so it is repeated until the request ends.
    if (outcome.next === 'retry' || (outcome.request && result === 'nothing')) {
      const routine = (result === 'nothing' || result === 'held') && !outcome.unfinished;
      item.backOff.note(result, routine ? undefined : failureOf(outcome));
      this.#backOff(item, sent, left);
    } else {
      if (!mustShow(outcome)) item.backOff.reset();
      const answered = { is: 'answered', outcome, sent } as const;
      this.#enter(item, answered, CATCH_UP_TIMEOUT_MS, () => this.#stopAwaiting(item, answered));
    }
    this.#review(item);
    this.pump();
  }

  /** The bus was away, so what is in flight may be lost, and Outcomes may have been missed. */
  resend(): void {
    this.options.publisher.doubtStore();
    for (const item of this.#items.values()) {
      if (item.state.is !== 'in-flight') continue;
      this.#turns.done(item);
      this.#enqueue(item);
    }
    this.pump();
  }

  stop(): void {
    this.#stopped = true;
  }

  /** Guarantee 9: why the object does not converge, once that has lasted. */
  failureOf(key: string): Failure | undefined {
    const item = this.#items.get(key);
    if (!item) return undefined;
    if (item.state.is === 'paced' && this.#repairs.isContended(key)) return undone;
    const fight = this.#statusFights.failureOf(key);
    if (fight) return fight;
    const silence = this.#silence;
    const unheard = silence && isActive(item) && Date.now() - silence.since >= FLIGHT_TIMEOUT_MS;
    return unheard ? silence.failure : item.backOff.failure;
  }

  idleReasonOf(key: string): string | undefined {
    return this.#items.get(key)?.idleReason;
  }

  #begin(item: Item): void {
    const view = this.options.look(item.object);
    if (!view) {
      this.#turns.done(item);
      this.#forget(item);
      return;
    }
    const sent = fingerprintOf(view);
    const waitMs = this.#pauseFor(item, view, sent);
    if (waitMs === 0) this.#send(item, view, sent);
    else {
      this.#turns.done(item);
      this.#enter(item, { is: 'paced' }, waitMs, () => this.#enqueue(item));
    }
  }

  #pauseFor({ key, backOff }: Item, view: View, sent: Fingerprint): number {
    const forRepair = backOff.attempt === 0 ? this.#repairs.admit(key, view.facts) : 0;
    return forRepair || this.#statusFights.admit(key, sent);
  }

  #send(item: Item, view: View, sent: Fingerprint): void {
    const flight = { is: 'in-flight', id: randomUUID(), sent } as const;
    item.due = false;
    this.#silence ??= { since: Date.now(), failure: noOutcome };
    this.#enter(item, flight, FLIGHT_TIMEOUT_MS, () => {
      this.#warn(item, flight, 'no Outcome came; observing again');
      this.options.publisher.doubtStore();
      this.#turns.done(item, 'slow');
      item.backOff.note('failed', noOutcome, { lasting: true });
      this.#enqueue(item);
    });
    this.options.publisher.publish(flight.id, item.backOff.attempt, view).then(
      () => this.#blameSilenceOn(noOutcome),
      (error: Error) => item.state === flight && this.#notPublished(item, flight, error),
    );
  }

  #notPublished(item: Item, flight: StateOf<'in-flight'>, error: Error): void {
    this.#turns.done(item);
    if (error instanceof EventTooLargeError) {
      this.#warn(item, flight, 'cannot publish', error);
      item.backOff.note('failed', unpublished(error), { lasting: true });
      this.#backOff(item, flight.sent, {});
      this.pump();
      return;
    }
    // The fault is the bus's, so all objects wait, and none loses its turn.
    this.#blameSilenceOn(unpublished(error));
    this.#enqueue(item);
    if (this.#paused) return;
    this.#warn(item, flight, 'cannot publish', error);
    this.#paused = true;
    setTimeout(() => {
      this.#paused = false;
      this.pump();
    }, BUS_PAUSE_MS).unref();
  }

  #blameSilenceOn(failure: Failure): void {
    if (this.#silence) this.#silence.failure = failure;
  }

  /** Looks whether an object that waits has changed. */
  #review(item: Item): void {
    const { state } = item;
    if (state.is === 'queued' || state.is === 'in-flight') return;
    const view = this.options.look(item.object);
    if (!view) this.#forget(item);
    else if (state.is === 'paced') this.#enqueue(item);
    else this.#requeueIfChanged(item, state, view);
  }

  #requeueIfChanged(item: Item, state: StateOf<'answered' | 'backing-off'>, view: View): void {
    const { sent } = state;
    const left = state.is === 'answered' ? state.outcome.left : state.left;
    if (!hasCaughtUp(view.facts, sent, left)) return;
    const now = fingerprintOf(view);
    if (now.whole === sent.whole && !item.due) return;
    const progressed = now.essence !== sent.essence || item.due;
    if (progressed) item.idleReason = undefined;

    // A copy that has just gone leaves a re-create or a release to finish.
    const place = { first: sent.copyUid !== undefined && !view.facts.copy };
    if (state.is === 'backing-off') {
      this.#enter(item, state, item.backOff.remainingMs({ changed: true }), () => this.#enqueue(item, place));
    } else if (progressed || !mustShow(state.outcome)) {
      item.backOff.reset();
      this.#enqueue(item, place);
    } else this.#retryUndone(item, sent);
  }

  /** The watches have had their time, and the facts are still those that were sent, or older than the step. */
  #stopAwaiting(item: Item, { outcome, sent }: StateOf<'answered'>): void {
    const view = this.options.look(item.object);
    if (!view) this.#forget(item);
    // A copy that was made and deleted again leaves the very facts that were sent.
    else if (mustShow(outcome) || !hasCaughtUp(view.facts, sent, outcome.left)) this.#retryUndone(item, sent);
  }

  #retryUndone(item: Item, sent: Fingerprint): void {
    item.backOff.note('done', undone);
    this.#backOff(item, sent, {});
  }

  #backOff(item: Item, sent: Fingerprint, left: Outcome['left']): void {
    const waitMs = item.backOff.remainingMs({ changed: false });
    this.#enter(item, { is: 'backing-off', sent, left }, waitMs, () => this.#enqueue(item));
  }

  #enqueue(item: Item, place: { first?: boolean } = {}): void {
    clearTimeout(item.timer);
    item.state = { is: 'queued' };
    this.#items.set(item.key, item);
    this.#turns.add(item, place);
  }

  #enter(item: Item, state: State, timeoutMs: number, onTimeout: () => void): void {
    clearTimeout(item.timer);
    item.state = state;
    item.timer = setTimeout(() => {
      onTimeout();
      this.pump();
    }, timeoutMs).unref();
  }

  #forget(item: Item): void {
    clearTimeout(item.timer);
    this.#items.delete(item.key);
  }

  #warn({ object }: Item, { id }: StateOf<'in-flight'>, message: string, error?: Error): void {
    this.options.log.warn({ correlationId: id, object: formatObject(object), error: error?.message }, message);
  }
}
