import type { Facts, RemovalCause } from '@kascade/api';
import { planAdoption } from './adoption.ts';
import { clearDeletion } from './approval.ts';
import { type Case, none, type ReasonedStep, type Verdict } from './case.ts';
import { permitDeletion } from './deletion.ts';
import { isContainer } from './graph/containers.ts';
import { usesOf } from './graph/uses.ts';
import { awaitContents, protectContents } from './guards/contents.ts';
import { awaitLists } from './guards/lists.ts';
import { protectPrimaries } from './guards/primaries.ts';
import { awaitsTakeover, isHalfAdopted, isHeldFor } from './occupant.ts';
import type { Permission } from './permission.ts';
import { because } from './reasons.ts';
import { mayRelease, planRelease } from './releasing.ts';
import { selectingResource } from './selection.ts';
import { keep, leave, marksOf, type Removal } from './staying.ts';

/** The step for an object that should have no copy. */
export function planRemoval(given: Case, cause: RemovalCause): Verdict {
  const { copy } = given.facts;
  if (!copy) return planWithoutCopy(given, cause);
  const removal = { ...given, copy, cause };
  return { step: copy.marks.state === 'retained' ? planRetained(removal) : planCopy(removal) };
}

/** On kcp a source can live on unseen, with the finalizer that only this set would ever take off. */
const mayHideFinalizer = ({ hidden, visibility, copy }: Facts): boolean =>
  hidden === true && visibility !== undefined && visibility !== 'unserved' && !copy?.marks.state;

function planCopy(removal: Removal): ReasonedStep {
  const { facts, copy, cause } = removal;

  // Guarantee 3: absence is no order to delete.
  if (cause === 'hidden') return none(because('hidden', cause));
  if (mayHideFinalizer(facts)) return none(because('hidden-with-finalizer', cause));
  if (cause === 'kind-deleted') {
    const reason = because('left-as-stray', cause);
    return copy.marks.state ? planRelease(removal, reason) : keep(removal, 'stray', reason);
  }
  // No prune is due yet, so no option is asked.
  const stillUsed =
    cause === 'unreferenced' && !copy.deletedAt && (awaitLists(facts, cause) ?? protectPrimaries(removal));
  if (stillUsed) return stillUsed;

  const permission = permitDeletion(removal);
  if (permission.answer === 'never') return keep(removal, 'retained', because('retention', cause, permission.because));
  if (copy.deletedAt) return none(because('terminating', cause));
  if (permission.answer === 'off') return leave(removal, because('not-requested', cause, permission.because));
  return (
    awaitLists(facts, cause) ??
    protectPrimaries(removal) ??
    protectContents(removal) ??
    planDeletion(removal, permission)
  );
}

function planDeletion(removal: Removal, permission: Permission): ReasonedStep {
  const { facts, copy, cause } = removal;
  const clearance = clearDeletion(removal, copy, permission, cause === 'set-deleted' ? 'delete' : 'prune');
  if (clearance.hold) {
    const reason = because('needs-approval', cause);
    // On kcp, access to a related source can end while no primary is left to wait for it.
    const isHeldAlone = cause === 'unreferenced' && facts.endpoint && copy.hold?.id === clearance.hold.id;
    if (isHeldAlone && mayRelease(removal)) return planRelease(removal, reason);
    return { action: 'hold', ...reason, hold: clearance.hold, marks: marksOf(removal), protect: false };
  }
  return (
    awaitContents(removal) ?? {
      action: 'delete',
      ...because('deletion', cause, permission.because),
      deletion: clearance.cleared,
      release: mayRelease(removal),
      unlessLeaving: facts.users?.live ? facts.users.sample : undefined,
      ifHoldsRetained: isContainer(facts.object) ? { ...marksOf(removal), state: 'retained' } : undefined,
    }
  );
}

/** No prune touches a retained copy. What is left to do is to end its hold, and then to release its source. */
function planRetained(removal: Removal): ReasonedStep {
  const { copy, cause } = removal;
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
    const marks = { set: set.name, policy: source.policy, uses: usesOf(resource, source) };
    if (!occupant.link) return planAdoption(given, { ...marks, related: true }, occupant);
    if (resource) return planAdoption(given, marks, occupant);
  }
  if (cause !== 'hidden' && isHeldFor(occupant, facts, configuration))
    return { step: { action: 'mark', ...because('hold-ended', cause), protect: false } };
  return { step: planRelease(given, because(source?.protected ? 'release' : 'nothing-to-remove', cause)) };
}
