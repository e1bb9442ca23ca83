import { BUDGET_LABEL, SPENT_ANNOTATION } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import { type KubeObject, leaseKind } from '@kascade/kube';
import { parseSpent, Spending } from '@kascade/rules';
import { z } from 'zod';
import type { Connection } from '../connection.ts';

const Use = z.object({ spent: z.int(), exhausted: z.boolean() });

/** Under `scope: tenant`, `spent` is the sum over `tenants`, and `exhausted` says that some tenant's is. */
export const BudgetReport = Use.extend({
  max: z.int(),
  per: z.string(),
  scope: z.string().optional(),
  /** Those that have spent something, or are exhausted: the worst first. */
  tenants: z.array(Use.extend({ tenant: z.string() })).optional(),
});
export type BudgetReport = z.infer<typeof BudgetReport>;

/** They count each tenant's DELETEs. No snapshot holds them. */
export const listBudgetLeases = ({ service, agentNamespace: namespace }: Connection): Promise<KubeObject[]> =>
  service.list({ ...leaseKind, namespace }, { labelSelector: BUDGET_LABEL }).catch((error: Error) => {
    throw new Error(`the service cluster cannot be read: ${error.message}`);
  });

export function budgetReportOf(
  { spec, status, object }: SetEntry,
  leases: KubeObject[],
  isAskedAbout: (tenant: string) => boolean,
): BudgetReport | undefined {
  const limit = spec.deletionBudget;
  if (!limit) return undefined;
  const countOf = (budget = status.budget) => new Spending(limit, budget).asOf(new Date()).spent.length;
  const exhausted = status.budget?.exhausted === true;
  if (limit.scope !== 'tenant') return { ...limit, spent: countOf(), exhausted };

  const byTenant = new Map<string, z.infer<typeof Use>>();
  for (const { metadata, spec } of leases.filter(
    (it) => it.metadata.ownerReferences?.[0]?.uid === object.metadata.uid,
  )) {
    const spent = countOf({ spent: parseSpent(metadata.annotations?.[SPENT_ANNOTATION]), exhausted: false });
    if (spent > 0) byTenant.set((spec as { holderIdentity: string }).holderIdentity, { spent, exhausted: false });
  }
  for (const tenant of Object.keys(status.exhaustedTenants ?? {}))
    byTenant.set(tenant, { spent: limit.max, exhausted: true });
  const tenants = [...byTenant]
    .flatMap(([tenant, use]) => (isAskedAbout(tenant) ? { tenant, ...use } : []))
    .sort((a, b) => Number(b.exhausted) - Number(a.exhausted) || b.spent - a.spent);
  return {
    ...limit,
    spent: tenants.reduce((sum, { spent }) => sum + spent, 0),
    exhausted: exhausted || tenants.some((it) => it.exhausted),
    tenants,
  };
}
