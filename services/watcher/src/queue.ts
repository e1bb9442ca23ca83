import { randomUUID } from 'node:crypto';
import { digest, type Facts, formatObject, type ObjectRef, type Outcome, objectKey } from '@kascade/api';
import { EventTooLargeError } from '@kascade/bus';
import type { View } from '@kascade/inventory';
import type { Logger } from '@kascade/runtime';
import { Lanes } from './lanes.ts';
import type { Publisher } from './publisher.ts';
import { Repairs } from './repairs.ts';

/** Longer than an executor's deadline and one request's time-out together. */
const FLIGHT_TIMEOUT_MS = 45_000;
const CATCH_UP_TIMEOUT_MS = 5000;
const BUS_PAUSE_MS = 500;
const SLOW_MS = 2000;

interface Job {
  key: string;
  object: ObjectRef;
  /** `resting`: its last Observation is answered, and it waits for a change or for its timer. */
  state: 'queued' | 'flying' | 'resting';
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

function hasCaughtUp({ awaited = {}, sent }: Job, facts: Facts): boolean {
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
  readonly #jobs = new Map<string, Job>();
  readonly #lanes = new Lanes<Job>();
  readonly #repairs = new Repairs();
  #pausedUntil = 0;
  #stopped = false;

  constructor(private readonly options: QueueOptions) {}

  /** Objects that wait for their turn or for their Outcome. */
  *active(): Iterable<ObjectRef> {
    for (const job of this.#jobs.values()) if (job.state !== 'resting') yield job.object;
  }

  /** The object may have changed. Call {@link pump} after a batch of these. */
  offer(key: string, object: ObjectRef, atRest: boolean): void {
    const job = this.#jobs.get(key);
    if (job?.state === 'resting') this.#review(job);
    else if (!job && !atRest) this.#enqueue({ key, object, state: 'queued', attempt: 0 });
  }

  pump(): void {
    while (!this.#stopped && Date.now() >= this.#pausedUntil && this.#lanes.flying < this.options.maxInFlight) {
      const job = this.#lanes.take();
      if (!job) return;
      const view = this.options.look(job.object);
      const waitMs = view && job.attempt === 0 ? this.#repairs.admit(job.key, view.facts) : 0;
      if (view && waitMs === 0) this.#send(job, view);
      else {
        this.#land(job);
        if (view) this.#after(job, waitMs, () => this.#enqueue(job));
        else this.#jobs.delete(job.key);
      }
    }
  }

  noteOutcome(outcome: Outcome): void {
    const job = this.#jobs.get(objectKey(outcome.object));
    if (job?.state !== 'flying' || job.sent?.id !== outcome.id) return;
    this.#land(job, Date.parse(outcome.at) - Date.parse(outcome.startedAt) > SLOW_MS ? 'slow' : 'quick');
    const deleted = outcome.result === 'done' && (outcome.action === 'delete' || outcome.action === 'recreate');
    if (deleted && job.sent.copyUid) this.options.onCopyDeleted(job.object, job.sent.copyUid);

    job.awaited = outcome.left;
    // The replica that reports on a request may have missed this Outcome, so it is repeated until the request ends.
    if (outcome.next === 'retry' || (outcome.request && outcome.result === 'nothing')) {
      this.#after(job, backOffMs(outcome, job.attempt++), () => this.#enqueue(job));
    } else {
      job.attempt = 0;
      this.#after(job, CATCH_UP_TIMEOUT_MS, () => {
        // A copy that was made and deleted again leaves the very facts that were sent.
        const view = this.options.look(job.object);
        if (view && !hasCaughtUp(job, view.facts)) return this.#enqueue(job);
        job.awaited = undefined;
        this.#review(job);
      });
    }
    this.#review(job);
    this.pump();
  }

  /** The bus was away, so what is in flight may be lost, and Outcomes may have been missed. */
  resend(): void {
    this.options.publisher.doubtStore();
    for (const job of this.#jobs.values()) {
      if (job.state !== 'flying') continue;
      this.#land(job);
      this.#enqueue(job);
    }
    this.pump();
  }

  stop(): void {
    this.#stopped = true;
    for (const job of this.#jobs.values()) clearTimeout(job.timer);
  }

  #review(job: Job): void {
    const view = this.options.look(job.object);
    if (!view) {
      clearTimeout(job.timer);
      this.#jobs.delete(job.key);
    } else if (hasCaughtUp(job, view.facts) && fingerprintOf(view) !== job.sent?.fingerprint) {
      // A copy that has just gone leaves a re-create or a release to finish.
      this.#enqueue(job, { first: job.sent?.copyUid !== undefined && !view.facts.copy });
    }
  }

  #enqueue(job: Job, place: { first?: boolean } = {}): void {
    clearTimeout(job.timer);
    job.state = 'queued';
    this.#jobs.set(job.key, job);
    this.#lanes.add(job, place);
  }

  #send(job: Job, view: View): void {
    const { publisher, log, onUnpublishable } = this.options;
    const id = randomUUID();
    job.state = 'flying';
    job.sent = {
      id,
      fingerprint: fingerprintOf(view),
      copyUid: view.facts.copy?.uid,
      sourceUid: view.facts.source?.uid,
    };
    job.awaited = undefined;
    const warn = (message: string, error?: string) =>
      log.warn({ correlationId: id, object: formatObject(job.object), error }, message);

    this.#after(job, FLIGHT_TIMEOUT_MS, () => {
      warn('no Outcome came; observing again');
      publisher.doubtStore();
      this.#land(job, 'slow');
      job.attempt++;
      this.#enqueue(job);
    });
    publisher.publish(id, job.attempt, view).catch((error: Error) => {
      if (job.state !== 'flying' || job.sent?.id !== id) return;
      this.#land(job);
      if (error instanceof EventTooLargeError) {
        warn('cannot publish', error.message);
        onUnpublishable(job.object, error.message);
        return this.pump();
      }
      this.#enqueue(job);
      if (Date.now() < this.#pausedUntil) return;
      warn('cannot publish', error.message);
      this.#pausedUntil = Date.now() + BUS_PAUSE_MS;
      setTimeout(() => this.pump(), BUS_PAUSE_MS + 10).unref();
    });
  }

  #land(job: Job, pace?: 'quick' | 'slow'): void {
    clearTimeout(job.timer);
    job.state = 'resting';
    this.#lanes.land(job, pace);
  }

  #after(job: Job, ms: number, action: () => void): void {
    job.timer = setTimeout(() => {
      action();
      this.pump();
    }, ms).unref();
  }
}
