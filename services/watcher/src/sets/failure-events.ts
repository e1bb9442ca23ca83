import type { FailureGroup } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import { hasCode } from '@kascade/kube';
import { firstObjects } from '../failures.ts';
import type { RaiseOnSet } from './set-events.ts';

/** Half of a server's default time to live for Events. */
const REPEAT_MS = 30 * 60_000;

/** Raises a Warning on a set for each code that its objects fail with, and again every half hour while they do. */
export class FailureEvents {
  #period = 0;
  readonly #raised = new Set<string>();

  constructor(private readonly raiseOnSet: RaiseOnSet) {}

  async raise(sets: readonly SetEntry[], groups: FailureGroup[]): Promise<void> {
    const period = Math.floor(Date.now() / REPEAT_MS);
    if (period !== this.#period) this.#raised.clear();
    this.#period = period;
    for (const group of groups) {
      const set = sets.find(({ name }) => name === group.set);
      if (set) await this.#raiseOn(set, group);
    }
  }

  async #raiseOn(set: SetEntry, group: FailureGroup): Promise<void> {
    // The id leaves the objects out: where the set copies Events, this one may become the next that fails.
    const id = `${set.object.metadata.uid} ${group.code} ${this.#period}`;
    if (this.#raised.has(id)) return;
    const first = firstObjects([group], 1).map(({ object, message }) => `; ${object}: ${message}`);
    const message = `${group.count} failing with ${group.code}${first.join('')}`;
    await this.raiseOnSet(set, { id, type: 'Warning', reason: 'ObjectsFailing', message }).catch((error) => {
      // Whoever lacks the right is told once a period, and the status says the same.
      if (hasCode(error, 403)) this.#raised.add(id);
      if (!hasCode(error, 409)) throw error;
    });
    this.#raised.add(id);
  }
}
