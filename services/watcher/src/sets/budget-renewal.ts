import { kindKey, type SetFindings } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import { tenantOf } from '@kascade/rules';
import type { Agreed } from '../summaries/consensus.ts';
import type { ServedView } from '../summaries/served-view.ts';

/**
 * The tenants that have a copy which the budget holds, or undefined while that is not known. It goes by the copies' own
 * marks, since the status cache forgets an object while either side cannot be listed.
 */
function tenantsHeld(served: ServedView, set: SetEntry): Set<string> | undefined {
  const kinds = set.status.kinds ?? [];
  if (kinds.some((kind) => (served.kind(kindKey(kind))?.service.state ?? 'failed') === 'failed')) return undefined;
  const held = kinds
    .flatMap((kind) => served.seen(kind))
    .filter(({ copy }) => copy?.marks.set === set.name && copy.hold?.budget && !copy.deletedAt);
  return new Set(held.map(({ object }) => tenantOf(object)));
}

/** The budgets that have had an approval, and hold no copy in the served shards. */
export function clearBudgets(served: ServedView, set: SetEntry): Pick<SetFindings, 'budgetClear' | 'clearTenants'> {
  const { budget, exhaustedTenants = {} } = set.status;
  const approved = Object.keys(exhaustedTenants).filter(
    (it) => exhaustedTenants[it]?.approved && served.servesTenant(it),
  );
  const held = budget?.approved || approved.length > 0 ? tenantsHeld(served, set) : undefined;
  if (!held) return {};
  return { budgetClear: budget?.approved && held.size === 0, clearTenants: approved.filter((it) => !held.has(it)) };
}

/** The part of a status patch that starts budgets afresh: once a deletion has been approved, and no other is held. */
export function renewalsOf(set: SetEntry, { budgetClear, clearTenants }: Agreed): object | undefined {
  const { budget, exhaustedTenants } = set.status;
  if (set.spec.suspend || (!budget && !exhaustedTenants)) return undefined;
  if (!set.spec.deletionBudget) return { budget: null, exhaustedTenants: null };

  if (budget?.approved && budgetClear) return { budget: null };
  const renewed = clearTenants.filter((tenant) => exhaustedTenants?.[tenant]?.approved);
  return renewed.length > 0
    ? { exhaustedTenants: Object.fromEntries(renewed.map((tenant) => [tenant, null])) }
    : undefined;
}
