import { type Counts, type Hold, type ObjectRef, type Outcome, objectKey, type Schedule } from '@kascade/api';
import type { View } from '@kascade/inventory';
import { type Assessment, assess, type SyncStatus } from '@kascade/rules';
import { type Failure, failureOf } from './failure.ts';

/** An object that is not at rest. */
export interface Unsettled {
  object: ObjectRef;
  set: string | undefined;
  status: SyncStatus;
  /** When its source was deleted, unless that has been released for its copy's grace period. */
  deletedAt: string | undefined;
  hold?: Hold;
  copyUid: string | undefined;
  /** For a neighbour, or for the clock. */
  waiting: boolean;
  /** Why policy says that a person has to act. */
  problem?: Failure;
  /** Its last Outcome, if that was a refusal or a failure, and no copy has come or gone since. */
  failure?: Failure;
  /** The SyncRequest under which it was last held. */
  request?: string;
}

/** An object whose copy is marked with its time. */
export interface Scheduled {
  object: ObjectRef;
  set: string | undefined;
  schedule: Schedule;
}

/** How every object stands. Each replica keeps all of it, so that any one can report for the whole agent. */
export class StatusCache {
  readonly unsettled = new Map<string, Unsettled>();
  readonly #scheduled = new Map<string, Scheduled>();
  /** The tally that each object is counted in. */
  readonly #counted = new Map<string, { status: SyncStatus; count: number }>();
  readonly #tallies = new Map<string, { set: string; status: SyncStatus; count: number }>();

  /** Without a view, the object is forgotten. */
  record(key: string, view: View | undefined): Assessment | undefined {
    const assessment = view && assess(view.facts, view.configuration);
    const { status = 'unmanaged', atRest, waiting = false, problem } = assessment ?? {};
    const set = view?.set?.name;

    const earlier = this.#counted.get(key);
    if (earlier) earlier.count--;
    if (set === undefined || status === 'unmanaged') this.#counted.delete(key);
    else {
      const tally = this.#tallies.get(`${set} ${status}`) ?? { set, status, count: 0 };
      tally.count++;
      this.#tallies.set(`${set} ${status}`, tally);
      this.#counted.set(key, tally);
    }

    const schedule = view?.facts.copy?.marks.schedule;
    if (view && schedule) this.#scheduled.set(key, { object: view.facts.object, set, schedule });
    else this.#scheduled.delete(key);

    if (!view || atRest) this.unsettled.delete(key);
    else {
      const { object, source, copy, occupant } = view.facts;
      const before = this.unsettled.get(key);
      this.unsettled.set(key, {
        ...(before?.copyUid === copy?.uid ? before : undefined),
        object,
        set,
        status,
        problem: problem && { code: problem.reason, message: problem.message },
        deletedAt: schedule && !source?.protected ? undefined : source?.deletedAt,
        hold: status === 'held' ? (copy ?? occupant)?.hold : undefined,
        copyUid: copy?.uid,
        waiting,
      });
    }
    return assessment;
  }

  noteOutcome(outcome: Outcome): void {
    const { object, result, request } = outcome;
    const unsettled = this.unsettled.get(objectKey(object));
    if (!unsettled || result === 'stale') return;
    unsettled.failure = result === 'refused' || result === 'failed' ? failureOf(outcome) : undefined;
    unsettled.request = result === 'held' ? request : undefined;
  }

  /** Of every object that is counted in some set. */
  keys(): Iterable<string> {
    return this.#counted.keys();
  }

  statusOf(key: string): SyncStatus | undefined {
    return this.#counted.get(key)?.status;
  }

  tallies(): Iterable<{ set: string; status: SyncStatus; count: number }> {
    return this.#tallies.values();
  }

  unsettledIn(set: string): Unsettled[] {
    return [...this.unsettled.values()].filter((unsettled) => unsettled.set === set);
  }

  scheduledIn(set: string): Scheduled[] {
    return [...this.#scheduled.values()].filter((scheduled) => scheduled.set === set);
  }

  countsIn(set: string): Omit<Counts, 'failing'> & { scheduled: number } {
    const count = (status: SyncStatus) => this.#tallies.get(`${set} ${status}`)?.count ?? 0;
    return {
      synced: count('synced'),
      held: count('held'),
      stray: count('stray'),
      retained: count('retained'),
      scheduled: count('scheduled'),
    };
  }
}
