import { type Budget, CopySetSpec, CopySetStatus, copySetKind } from '@kascade/api';
import { type Client, hasCode } from '@kascade/kube';
import { Spending } from '@kascade/rules';
import { sharedRead } from '../shared-read.ts';

const MAX_TRIES = 20;

/** Counts DELETEs in each set's status by compare-and-swap, so that the limit holds across replicas and restarts. */
export class Budgets {
  /** By set. Copies that ask while a write is under way share the next one. */
  readonly #rounds = new Map<string, { uids: string[]; write: () => Promise<Budget | undefined> }>();

  constructor(
    private readonly service: Client,
    private readonly namespace: string,
  ) {}

  async spend(set: string, uid: string): Promise<boolean> {
    const uids: string[] = [];
    const round = this.#rounds.get(set) ?? { uids, write: sharedRead(() => this.#write(set, uids.splice(0))) };
    this.#rounds.set(set, round);
    round.uids.push(uid);
    return (await round.write())?.spent.some((entry) => entry.uid === uid) === true;
  }

  async #write(name: string, uids: string[]): Promise<Budget | undefined> {
    const target = { ...copySetKind, namespace: this.namespace, name };
    for (let tries = 1; ; tries++) {
      const set = await this.service.get(target);
      const limit = CopySetSpec.safeParse(set?.spec).data?.deletionBudget;
      if (!set || !limit) return undefined;
      const spending = new Spending(limit, CopySetStatus.parse(set.status ?? {}).budget);
      const now = new Date();
      for (const uid of uids) spending.spend(uid, now);
      const budget = spending.asOf(now);
      try {
        const patch = { metadata: { resourceVersion: set.metadata.resourceVersion }, status: { budget } };
        await this.service.patch(target, patch, { subresource: 'status', fieldManager: 'kascade' });
        return budget;
      } catch (error) {
        if (!hasCode(error, 409) || tries === MAX_TRIES) throw error;
      }
    }
  }
}
