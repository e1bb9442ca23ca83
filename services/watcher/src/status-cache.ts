import { type Counts, type ObjectRef, type Outcome, objectKey } from '@kascade/api';
import type { View } from '@kascade/inventory';
import { assess, type Standing } from '@kascade/rules';
import { type Failure, failureOf } from './failure.ts';

/** An object that is not at rest. */
export interface Unsettled {
  object: ObjectRef;
  set: string | undefined;
  standing: Standing;
  deletedAt: string | undefined;
  copyUid: string | undefined;
  copyTerminating: boolean;
  /** Its last Outcome, if that was a refusal or a failure, and no copy has come or gone since. */
  failure?: Failure;
  /** The SyncRequest under which it was last held. */
  request?: string;
}

/** How every object stands. Each replica keeps all of it, so that any one can report for the whole agent. */
export class StatusCache {
  readonly unsettled = new Map<string, Unsettled>();
  /** The tally that each object is counted in. */
  readonly #counted = new Map<string, { standing: Standing; count: number }>();
  readonly #tallies = new Map<string, { set: string; standing: Standing; count: number }>();

  /** Returns whether the object is at rest. Without a view, it is forgotten. */
  record(key: string, view: View | undefined): boolean {
    const { standing, atRest } = view
      ? assess(view.facts, view.configuration)
      : ({ standing: 'unmanaged', atRest: true } as const);
    const set = view?.set?.name;

    const earlier = this.#counted.get(key);
    if (earlier) earlier.count--;
    if (set === undefined || standing === 'unmanaged') this.#counted.delete(key);
    else {
      const tally = this.#tallies.get(`${set} ${standing}`) ?? { set, standing, count: 0 };
      tally.count++;
      this.#tallies.set(`${set} ${standing}`, tally);
      this.#counted.set(key, tally);
    }

    if (!view || atRest) this.unsettled.delete(key);
    else {
      const { object, source, copy } = view.facts;
      const before = this.unsettled.get(key);
      this.unsettled.set(key, {
        ...(before?.copyUid === copy?.uid ? before : undefined),
        object,
        set,
        standing,
        deletedAt: source?.deletedAt,
        copyUid: copy?.uid,
        copyTerminating: copy?.deletedAt !== undefined,
      });
    }
    return atRest;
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

  standingOf(key: string): Standing | undefined {
    return this.#counted.get(key)?.standing;
  }

  tallies(): Iterable<{ set: string; standing: Standing; count: number }> {
    return this.#tallies.values();
  }

  unsettledIn(set: string): Unsettled[] {
    return [...this.unsettled.values()].filter((unsettled) => unsettled.set === set);
  }

  countsIn(set: string): Omit<Counts, 'failing'> {
    const count = (standing: Standing) => this.#tallies.get(`${set} ${standing}`)?.count ?? 0;
    return { synced: count('synced'), held: count('held'), stray: count('stray'), retained: count('retained') };
  }
}
