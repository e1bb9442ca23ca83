import {
  type Budget,
  type Configuration,
  type CopySetSpec,
  type CopySetStatus,
  durationMs,
  type Facts,
  type ObjectRef,
  type Plan,
  type Step,
} from '@kascade/api';
import type { Subject } from './case.ts';
import { decide } from './decide.ts';

type Limit = { max: number; per: string };

/** A deletion budget as it is spent. Each copy is counted once, and each spend takes constant time. */
export class Spending {
  /** When each copy was counted, by its UID, oldest first. */
  readonly #spent: Map<string, number>;
  readonly #windowMs: number;
  #exhausted: boolean;

  constructor(
    private readonly limit: Limit,
    private readonly earlier?: Budget,
  ) {
    this.#spent = new Map(earlier?.spent.map(({ uid, at }) => [uid, Date.parse(at)]));
    this.#windowMs = durationMs(limit.per);
    this.#exhausted = earlier?.exhausted === true;
  }

  /** Counts a copy's DELETE, and says whether the budget allows it. The first past the limit exhausts the budget. */
  spend(uid: string, now: Date): boolean {
    this.#expire(now);
    if (this.#spent.has(uid)) return true;
    this.#exhausted ||= this.#spent.size >= this.limit.max;
    if (!this.#exhausted) this.#spent.set(uid, now.getTime());
    return !this.#exhausted;
  }

  /** As it is stored. */
  asOf(now: Date): Budget {
    this.#expire(now);
    const spent = [...this.#spent].map(([uid, at]) => ({ uid, at: new Date(at).toISOString() }));
    return { spent, exhausted: this.#exhausted, approved: this.earlier?.approved };
  }

  /** Time does not clear a budget that is exhausted. */
  #expire(now: Date): void {
    for (const [uid, at] of this.#exhausted ? [] : this.#spent) {
      if (at > now.getTime() - this.#windowMs) return;
      this.#spent.delete(uid);
    }
  }
}

/** What a tenant's Lease has counted, as `ID@MILLISECONDS` entries. */
export const parseSpent = (text = ''): Budget['spent'] =>
  Array.from(text.matchAll(/(\w+)@(\d{1,13})/g), ([, uid = '', ms]) => ({
    uid,
    at: new Date(Number(ms)).toISOString(),
  }));

/** A workspace on kcp, and a namespace elsewhere, where the cluster-scoped objects are one tenant more. */
export const tenantOf = ({ workspace, namespace }: ObjectRef): string => workspace || namespace || '(cluster)';

/** Whether a budget holds this copy's DELETE. One that the set's has counted already may still go. */
export function isExhaustedFor({ budget, exhaustedTenants }: CopySetStatus, { object, copy }: Subject): boolean {
  if (exhaustedTenants && Object.hasOwn(exhaustedTenants, tenantOf(object))) return true;
  return budget?.exhausted === true && !budget.spent.some(({ uid }) => uid === copy?.uid);
}

/** The budgets of a set as they are spent in a what-if: one, or one for each tenant. */
export class Budgets {
  readonly #byTenant = new Map<string, Spending>();

  /** `earlier` is what the set's own has counted so far. */
  constructor(
    private readonly limit: NonNullable<CopySetSpec['deletionBudget']>,
    private readonly earlier?: Budget,
  ) {}

  of(object: ObjectRef): Spending {
    const tenant = this.limit.scope === 'tenant' ? tenantOf(object) : '';
    const spending = this.#byTenant.get(tenant) ?? new Spending(this.limit, tenant ? undefined : this.earlier);
    this.#byTenant.set(tenant, spending);
    return spending;
  }
}

const firstWayOf = ({ step }: Plan): object => (step.action === 'update' ? step.first : step);

/** The plan as the executor would come to it: a DELETE is counted, and one that is past the limit is decided again. */
export function decideAndSpend(
  facts: Facts,
  configuration: Configuration,
  { budgets, now, wayOf = firstWayOf }: { budgets: Budgets; now: Date; wayOf?: (plan: Plan) => object },
): Plan {
  const plan = decide(facts, configuration);
  const { deletion } = wayOf(plan) as Partial<Extract<Step, { action: 'delete' }>>;
  if (!facts.copy || deletion?.budget !== 'spend' || budgets.of(facts.object).spend(facts.copy.uid, now)) return plan;
  return decide({ ...facts, budgetExhausted: true }, configuration);
}
