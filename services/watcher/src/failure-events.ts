import { copySetKind, digest, type FailureGroup } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import { type Client, eventManifest, hasCode } from '@kascade/kube';
import { firstObjects } from './failures.ts';

/** Half of a server's default time to live for Events. */
const REPEAT_MS = 30 * 60_000;

/** Raises a Warning on a set for each code that its objects fail with, and again every half hour while they do. */
export class FailureEvents {
  #period = 0;
  readonly #raised = new Set<string>();

  constructor(
    private readonly service: Client,
    private readonly agent: string,
  ) {}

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
    const { namespace, uid } = set.object.metadata;
    // The name leaves the objects out: where the set copies Events, this one may become the next that fails.
    const name = `kascade.${digest([uid, group.code, this.#period])}`;
    if (this.#raised.has(name)) return;
    const first = firstObjects([group], 1).map(({ object, message }) => `; ${object}: ${message}`);
    const event = eventManifest({
      name,
      about: { ...copySetKind, namespace, name: set.name, uid },
      type: 'Warning',
      reason: 'ObjectsFailing',
      message: `${group.count} failing with ${group.code}${first.join('')}`,
      component: `kascade/${this.agent}`,
    });
    await this.service.create(event).catch((error) => {
      // Whoever lacks the right is told once a period, and the status says the same.
      if (hasCode(error, 403)) this.#raised.add(name);
      if (!hasCode(error, 409)) throw error;
    });
    this.#raised.add(name);
  }
}
