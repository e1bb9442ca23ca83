import { durationMs, markKeys } from '@kascade/api';
import type { Stored } from '../world/kinds.ts';
import { annotationOf, type StoredSet, type World } from '../world/world.ts';
import { ownerOf } from './terms.ts';

/** Counts the DELETEs that no operator let past a budget. */
export class Budgets {
  /** By the set's UID and the tenant. */
  readonly #accounts = new Map<string, { times: number[]; approved: boolean }>();
  /** By a copy's UID: when its DELETE was first tried, which is when it counts. */
  readonly #tries = new Map<string, number>();

  constructor(private readonly world: World) {}

  noteTry(uid: string): void {
    if (!this.#tries.has(uid)) this.#tries.set(uid, this.world.clock.now);
  }

  noteApproval(copy: Stored): void {
    const account = this.#accountFor(copy);
    if (account) account.approved = true;
  }

  /** A budget that is no longer exhausted starts afresh, but only after an approval. */
  noteSet(before: StoredSet, after: StoredSet): void {
    const exhausted = ({ status }: StoredSet) => [
      ...Object.keys(status?.exhaustedTenants ?? {}),
      ...(status?.budget?.exhausted ? [''] : []),
    ];
    for (const tenant of exhausted(before).filter((it) => !exhausted(after).includes(it))) {
      const key = `${after.metadata.uid} ${tenant}`;
      if (this.#accounts.get(key)?.approved) this.#accounts.delete(key);
    }
  }

  /** Returns the objection to this DELETE, if there is one. */
  spend(copy: Stored, citedSet: string | undefined): string | undefined {
    const { now } = this.world.clock;
    // A Secret can go over to the set of any primary that uses it.
    const cited = this.world.sets().find(({ metadata }) => copy.kind === 'Secret' && metadata.name === citedSet);
    const set = cited ?? ownerOf(this.world, copy);
    const limit = set?.spec.deletionBudget;
    const account = this.#accountFor(copy, set);
    const hold = JSON.parse(annotationOf(copy, markKeys.hold) ?? '{}');
    if (!limit || !account || (hold.budget && hold.id === annotationOf(copy, markKeys.approved))) return undefined;
    const isRecent = (at: number) => at > now - durationMs(limit.per);
    const tried = this.#tries.get(copy.metadata.uid) ?? now;
    account.times = [...account.times.filter(isRecent), isRecent(tried) ? tried : now];
    return account.times.length > limit.max
      ? `it is DELETE ${account.times.length} under a budget of ${limit.max}`
      : undefined;
  }

  #accountFor(copy: Stored, set = ownerOf(this.world, copy)) {
    if (!set?.spec.deletionBudget) return undefined;
    const tenant = set.spec.deletionBudget.scope === 'tenant' ? (copy.metadata.namespace ?? '(cluster)') : '';
    const key = `${set.metadata.uid} ${tenant}`;
    if (!this.#accounts.has(key)) this.#accounts.set(key, { times: [], approved: false });
    return this.#accounts.get(key);
  }
}
