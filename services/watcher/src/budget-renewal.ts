import { kindKey } from '@kascade/api';
import type { SetEntry, Snapshot } from '@kascade/inventory';
import { tenantOf } from '@kascade/rules';

/**
 * The tenants that have a copy which the budget holds, or undefined while that is not known. It goes by the copies' own
 * marks, since the status cache forgets an object while either side cannot be listed.
 */
function tenantsHeld(snapshot: Snapshot, set: SetEntry): Set<string> | undefined {
  const kinds = set.status.kinds ?? [];
  if (kinds.some((kind) => (snapshot.kind(kindKey(kind))?.service.state ?? 'failed') === 'failed')) return undefined;
  const held = kinds
    .flatMap((kind) => snapshot.seen(kind))
    .filter(({ copy }) => copy?.marks.set === set.name && copy.hold?.budget && !copy.deletedAt);
  return new Set(held.map(({ object }) => tenantOf(object)));
}

/** The part of a status patch that starts budgets afresh: once a deletion has been approved, and no other is held. */
export function renewalsOf(snapshot: Snapshot, set: SetEntry): object | undefined {
  const { budget, exhaustedTenants } = set.status;
  if (set.spec.suspend || (!budget && !exhaustedTenants)) return undefined;
  if (!set.spec.deletionBudget) return { budget: null, exhaustedTenants: null };

  const approved = Object.entries(exhaustedTenants ?? {}).flatMap(([tenant, it]) => (it.approved ? tenant : []));
  const held = budget?.approved || approved.length > 0 ? tenantsHeld(snapshot, set) : undefined;
  if (!held) return undefined;
  if (budget?.approved && held.size === 0) return { budget: null };
  const renewed = approved.filter((tenant) => !held.has(tenant));
  return renewed.length > 0
    ? { exhaustedTenants: Object.fromEntries(renewed.map((tenant) => [tenant, null])) }
    : undefined;
}
