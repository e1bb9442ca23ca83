import { type Copy, type Deletion, digest, type Hold, type Occupant } from '@kascade/api';
import type { Case } from './case.ts';
import { disowning } from './graph/owners.ts';
import type { Permission } from './permission.ts';

export type Clearance<Cleared> = { cleared: Cleared; hold?: undefined } | { hold: Hold };

/** Any change of the copy's identity, the source's, the step, its propagation or its content gives another id. */
function holdOf({ facts: { source, mapped } }: Case, target: Copy | Occupant, hold: Omit<Hold, 'id'>): Hold {
  const written = mapped?.content ? [source?.digest, mapped.content, mapped.as] : source?.digest;
  const content = hold.step === 'prune' || hold.step === 'delete' ? undefined : written;
  return { id: digest([target.uid, source?.uid, hold.step, content, hold.propagation, hold.budget], 8), ...hold };
}

/** Lets an allowed step go, or holds it until an operator has written the hold's id on the object. */
export function clearStep(
  given: Case,
  target: Copy | Occupant,
  permission: Permission,
  what: Pick<Hold, 'step' | 'claimant'>,
): Clearance<{ approval?: string }> {
  if (permission.answer === 'on') return { cleared: {} };
  const hold = holdOf(given, target, { ...what, reason: permission.because });
  return target.approved === hold.id ? { cleared: { approval: hold.id } } : { hold };
}

/** As {@link clearStep}, for a step that sends a DELETE, which the deletion budget can hold too. */
export function clearDeletion(
  given: Case,
  copy: Copy,
  permission: Permission,
  step: Hold['step'],
  { budgeted = true } = {},
): Clearance<Deletion> {
  const propagation = given.settings.Propagation.value;
  const limit = budgeted ? given.configuration.set?.spec.deletionBudget : undefined;
  const how = { propagation, ...disowning(given.facts, propagation) };
  const confirm = permission.answer !== 'on';

  if (limit) {
    const spent = `the ${limit.scope === 'tenant' ? "tenant's " : ''}deletion budget of ${limit.max} per ${limit.per} is spent`;
    const reason = confirm ? `${permission.because}, and ${spent}` : spent;
    const hold = holdOf(given, copy, { step, reason, propagation, budget: true });
    if (copy.approved === hold.id) return { cleared: { ...how, budget: 'approved', approval: hold.id } };
    if (given.facts.budgetExhausted) return { hold };
  }
  const deletion: Deletion = limit ? { ...how, budget: 'spend' } : how;
  if (!confirm) return { cleared: deletion };
  const hold = holdOf(given, copy, { step, reason: permission.because, propagation });
  return copy.approved === hold.id ? { cleared: { ...deletion, approval: hold.id } } : { hold };
}
