import type { Facts, RemovalCause } from '@kascade/api';
import { planAdoption } from './adoption.ts';
import { type Case, none, type ReasonedStep, type Verdict } from './case.ts';
import { planDeletion } from './deleting.ts';
import { containerLimit, permitDeletion } from './deletion.ts';
import { planScheduled, scheduleOf } from './grace/scheduled.ts';
import { needsSchedule, planScheduling } from './grace/scheduling.ts';
import { mustLeaveOwners } from './graph/owners.ts';
import { usesOf } from './graph/uses.ts';
import { protectContents } from './guards/contents.ts';
import { cycleLimit, protectDependents } from './guards/dependents.ts';
import { awaitLists } from './guards/lists.ts';
import { protectPrimaries } from './guards/primaries.ts';
import { awaitFinalizers } from './guards/source-finalizers.ts';
import { planInheritance } from './inheritance.ts';
import { awaitsTakeover, isHalfAdopted, isHeldFor } from './occupant.ts';
import { type Permission, strictest } from './permission.ts';
import { because } from './reasons.ts';
import { planRelease } from './releasing.ts';
import { selectingResource } from './selection.ts';
import { keep, leave, type Removal } from './staying.ts';
import { awaitTermination } from './termination.ts';

/** The step for an object that should have no copy. */
export function planRemoval(given: Case, cause: RemovalCause): Verdict {
  const inheritance = planInheritance(given);
  if (inheritance) return inheritance;
  const { copy } = given.facts;
  if (!copy) return planWithoutCopy(given, cause);
  const removal = { ...given, copy, cause };
  if (copy.marks.state === 'retained') return { step: planRetained(removal) };
  const schedule = scheduleOf(given.facts);
  if (schedule) return planScheduled(removal, schedule);
  if (!copy.marks.schedule) return planCopy(removal);
  // The mark is that of an earlier source.
  const marks = { ...copy.marks, state: undefined, schedule: undefined };
  return { step: { action: 'mark', ...because('returned'), marks, protect: false } };
}

/** On kcp a source can live on unseen, with the finalizer that only this set would ever take off. */
const mayHideFinalizer = ({ hidden, visibility, copy }: Facts): boolean =>
  hidden === true && visibility !== undefined && visibility !== 'unserved' && !copy?.marks.state;

function planCopy(removal: Removal): Verdict {
  const unasked = planUnasked(removal);
  if (unasked) return { step: unasked };

  const { copy, cause } = removal;
  const permission = permitDeletion(removal);
  if (permission.answer === 'never')
    return { step: keep(removal, 'retained', because('retention', cause, permission.because)) };
  if (copy.deletedAt) return awaitTermination(removal.facts, because('terminating', cause));
  if (permission.answer === 'off') return { step: leave(removal, because('not-requested', cause, permission.because)) };
  return planAllowed(removal, permission);
}

/** Where no deletion is due, so that no option is asked. */
function planUnasked(removal: Removal): ReasonedStep | undefined {
  const { facts, copy, cause } = removal;
  // Guarantee 3: absence is no order to delete.
  if (cause === 'hidden') return none(because('hidden', cause));
  if (mayHideFinalizer(facts)) return none(because('hidden-with-finalizer', cause));
  if (cause === 'kind-deleted') {
    const reason = because('left-as-stray', cause);
    return copy.marks.state ? planRelease(removal, reason) : keep(removal, 'stray', reason);
  }
  const mayBeUsed = cause === 'unreferenced' && !copy.deletedAt;
  return mayBeUsed ? (awaitLists(facts, cause) ?? protectPrimaries(removal)) : undefined;
}

/** The options allow it. What is left is whether anything needs the copy, and whether it goes now or later. */
function planAllowed(removal: Removal, permission: Permission): Verdict {
  const { facts, cause } = removal;
  const needed =
    awaitLists(facts, cause) ?? awaitFinalizers(removal) ?? protectPrimaries(removal) ?? protectContents(removal);
  if (needed) return { step: needed };
  const dependedOn = protectDependents(removal);
  if (dependedOn) return dependedOn;
  const limited = strictest(permission, containerLimit(removal), cycleLimit(facts));
  // Those limits are asked at the scheduled time, but an approval that has been given already is not thrown away.
  if (needsSchedule(removal)) return { step: planScheduling(removal, removal.copy.approved ? limited : permission) };
  return planDeletion(removal, limited);
}

/** No prune touches a retained copy. What is left to do is to leave its owners, end its hold, and release its source. */
function planRetained(removal: Removal): ReasonedStep {
  const { facts, configuration, copy, cause } = removal;
  if (mustLeaveOwners(facts, configuration))
    return keep(removal, 'retained', because('retention', cause, 'the copy is retained, and leaves its owners'));
  return copy.hold && !copy.deletedAt && cause !== 'hidden'
    ? { action: 'mark', ...because('hold-ended', cause), marks: copy.marks, protect: false }
    : planRelease(removal, because('retained', cause));
}

function planWithoutCopy(given: Case, cause: RemovalCause): Verdict {
  const { facts, configuration } = given;
  const { source, occupant } = facts;
  const { set } = configuration;

  // A source that was deleted during a takeover still has api-syncagent's copy. Adopting that lets both go.
  const inTakeover = awaitsTakeover(facts) || isHalfAdopted(facts, configuration);
  if (cause === 'source-deleted' && set && source && occupant && inTakeover) {
    const resource = selectingResource(set.spec, facts);
    const marks = { set: set.name, policy: source.policy, uses: usesOf(resource, source, facts.found) };
    if (!occupant.link) return planAdoption(given, { ...marks, related: true }, occupant);
    if (resource) return planAdoption(given, marks, occupant);
  }
  if (cause !== 'hidden' && isHeldFor(occupant, facts, configuration))
    return { step: { action: 'mark', ...because('hold-ended', cause), protect: false } };
  return { step: planRelease(given, because(source?.protected ? 'release' : 'nothing-to-remove', cause)) };
}
