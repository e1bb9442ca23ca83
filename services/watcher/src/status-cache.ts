import { type Hold, type ObjectRef, type Outcome, objectKey, type Schedule } from '@kascade/api';
import { shardOf, type View } from '@kascade/inventory';
import { type Assessment, asksForOrder, assess, type SyncStatus, selectingResource } from '@kascade/rules';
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

interface Tally {
  set: string;
  status: SyncStatus;
  count: number;
}

/** How each object of the served shards stands. */
export class StatusCache {
  readonly unsettled = new Map<string, Unsettled>();
  readonly scheduled = new Map<string, Scheduled>();
  /** The sources that have an annotation for the order, and the set that selects each. */
  readonly #askingForOrder = new Map<string, { object: ObjectRef; set: string }>();
  /** The tally that each object is counted in, and its shard. Objects that have both in common share one value. */
  readonly #counted = new Map<string, { tally: Tally; shard: number }>();
  readonly #tallies = new Map<string, Tally & { byShard: { tally: Tally; shard: number }[] }>();

  /** Without a view, the object is forgotten. */
  record(key: string, view: View | undefined): Assessment | undefined {
    const assessment = view && assess(view.facts, view.configuration);
    const { status = 'unmanaged', atRest, waiting = false, problem } = assessment ?? {};
    const set = view?.set?.name;

    const earlier = this.#counted.get(key);
    if (earlier) earlier.tally.count--;
    if (!view || set === undefined || status === 'unmanaged') this.#counted.delete(key);
    else {
      const tally = this.#tallies.get(`${set} ${status}`) ?? { set, status, count: 0, byShard: [] };
      tally.count++;
      this.#tallies.set(`${set} ${status}`, tally);
      const shard = shardOf(view.facts.object);
      tally.byShard[shard] ??= { tally, shard };
      this.#counted.set(key, tally.byShard[shard]);
    }

    if (view?.set && asksForOrder(view.facts) && selectingResource(view.set.spec, view.facts))
      this.#askingForOrder.set(key, { object: view.facts.object, set: view.set.name });
    else this.#askingForOrder.delete(key);

    const schedule = view?.facts.copy?.marks.schedule;
    if (view && schedule) this.scheduled.set(key, { object: view.facts.object, set, schedule });
    else this.scheduled.delete(key);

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

  /** Forgets the objects of all other shards. */
  keepOnly(shards: ReadonlySet<number>): void {
    for (const [key, { shard }] of this.#counted) if (!shards.has(shard)) this.record(key, undefined);
    for (const some of [this.unsettled, this.scheduled, this.#askingForOrder])
      for (const [key, { object }] of some) if (!shards.has(shardOf(object))) some.delete(key);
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

  shardOf(key: string): number | undefined {
    return this.#counted.get(key)?.shard;
  }

  statusOf(key: string): SyncStatus | undefined {
    return this.#counted.get(key)?.tally.status;
  }

  tallies(): Iterable<Tally> {
    return this.#tallies.values();
  }

  unsettledIn(set: string): Unsettled[] {
    return [...this.unsettled.values()].filter((unsettled) => unsettled.set === set);
  }

  scheduledIn(set: string): Scheduled[] {
    return [...this.scheduled.values()].filter((scheduled) => scheduled.set === set);
  }

  setsAskedForOrder(): Set<string> {
    return new Set(Array.from(this.#askingForOrder.values(), ({ set }) => set));
  }
}
