import { type Copy, formatPlace, type Step, sameJson } from '@kascade/api';
import { planAdoption, refuse } from './adoption.ts';
import type { Case, Verdict } from './case.ts';
import { isInSync, type Wanted } from './fate.ts';
import { isReserved, placeOf } from './naming.ts';
import { planUpdate } from './update.ts';

/** The step for an object that should have a copy. */
export function planKeeping(given: Case, wanted: Wanted): Verdict {
  const { facts, configuration } = given;
  const { copy, occupant, object } = facts;
  const { source, marks } = wanted;

  if (copy?.deletedAt)
    return { step: { action: 'none', reason: 'the copy is terminating, and is made again once it has gone' } };
  if (copy?.marks.state === 'retained') return planAdoption(given, marks, copy);
  if (copy) return { step: planSync(given, wanted, copy) };

  const place = occupant?.place ?? placeOf(configuration, object, marks.related === true);
  if (isReserved(configuration, object, place)) {
    return refuse(given, 'ReservedNamespace', `no copy may go to ${formatPlace(place)}: that namespace is reserved`);
  }
  if (occupant) return planAdoption(given, marks, occupant);
  if (!facts.copyLost || !source.protected)
    return { step: { action: 'create', reason: 'the source has no copy', place, marks } };
  const reason = 'the copy was deleted from outside, and is made again';
  return { step: { action: 'create', reason, place, marks }, warning: { reason: 'CopyLost', message: reason } };
}

function planSync(given: Case, { source, marks }: Wanted, copy: Copy): Step {
  if (isInSync(source, given.facts)) {
    return source.protected && !copy.hold && !copy.approved && sameJson(marks, copy.marks)
      ? { action: 'none', reason: 'the copy is in sync' }
      : { action: 'mark', reason: "the copy's marks are out of date", marks, protect: true };
  }
  // Until its content is written, the copy goes on referring to what it did.
  const meanwhile = { ...marks, uses: copy.marks.uses };
  const reason = copy.digest === source.digest ? 'the copy has drifted' : "the source's content has changed";
  const ways = planUpdate(given, source, copy);
  return 'hold' in ways
    ? { action: 'hold', reason, hold: ways.hold, marks: meanwhile, protect: true }
    : { action: 'update', reason, ...ways, marks: meanwhile, uses: marks.uses };
}
