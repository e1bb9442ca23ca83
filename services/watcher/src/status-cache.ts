import { type Counts, formatObject, type ObjectRef, type Outcome, objectKey } from '@kascade/api';
import type { View } from '@kascade/inventory';
import { assess, type Standing } from '@kascade/rules';

/** An object that is not at rest. */
export interface Unsettled {
  object: ObjectRef;
  set: string | undefined;
  standing: Standing;
  deletedAt: string | undefined;
  copyUid: string | undefined;
  /** The message of its last Outcome, if that was a refusal or a failure, and no copy has come or gone since. */
  failure?: string;
  /** The SyncRequest under which it was last held. */
  request?: string;
}

/** How every object stands. Each replica keeps all of it, so that any one can report for the whole agent. */
export class StatusCache {
  readonly unsettled = new Map<string, Unsettled>();
  /** The tally that each object is counted in. */
  readonly #counted = new Map<string, { count: number }>();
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
      });
    }
    return atRest;
  }

  noteOutcome({ object, result, message, request }: Outcome): void {
    const unsettled = this.unsettled.get(objectKey(object));
    if (!unsettled || result === 'stale') return;
    unsettled.failure = result === 'refused' || result === 'failed' ? message : undefined;
    unsettled.request = result === 'held' ? request : undefined;
  }

  noteFailure(object: ObjectRef, message: string): void {
    const unsettled = this.unsettled.get(objectKey(object));
    if (unsettled) unsettled.failure = message;
  }

  tallies(): Iterable<{ set: string; standing: Standing; count: number }> {
    return this.#tallies.values();
  }

  unsettledIn(set: string): Unsettled[] {
    return [...this.unsettled.values()].filter((unsettled) => unsettled.set === set);
  }

  failuresIn(set: string): { object: string; message: string }[] {
    return this.unsettledIn(set).flatMap(({ object, standing, failure }) => {
      const message =
        failure ?? (standing === 'conflict' ? 'it cannot be copied: the Events of its source say why' : undefined);
      return message ? [{ object: formatObject(object), message }] : [];
    });
  }

  countsIn(set: string): Omit<Counts, 'failing'> {
    const count = (standing: Standing) => this.#tallies.get(`${set} ${standing}`)?.count ?? 0;
    return { synced: count('synced'), held: count('held'), stray: count('stray'), retained: count('retained') };
  }
}
