import { type Copy, type Marks, type Step, sameJson } from '@kascade/api';
import { planAdoption } from './adoption.ts';
import { clearDeletion } from './approval.ts';
import type { Case, Verdict } from './case.ts';
import { permitDeletion } from './deletion.ts';
import type { Cause } from './fate.ts';
import { placeOf } from './naming.ts';
import { awaitsTakeover, holdsClaim, isHalfAdopted } from './occupant.ts';
import { selectingResource } from './selection.ts';
import { usesOf } from './uses.ts';

const causes: Record<Cause, string> = {
  'source-deleted': 'the source was deleted',
  deselected: 'the source is no longer selected',
  unreferenced: 'no primary refers to it any more',
  vanished: 'the source has vanished',
  hidden: 'the source cannot be seen',
  'kind-deleted': "the source's CRD is being deleted",
  'set-deleted': 'the set is being deleted',
  dropped: 'its kind is in no set any more',
};

const none = (reason: string): Step => ({ action: 'none', reason });

/** The step for an object that should have no copy. */
export function planRemoval(given: Case, cause: Cause): Verdict {
  const { copy } = given.facts;
  if (!copy) return planWithoutCopy(given, cause);
  return { step: copy.marks.state === 'retained' ? planRetained(given, cause, copy) : planCopy(given, cause, copy) };
}

function planCopy(given: Case, cause: Cause, copy: Copy): Step {
  const { users } = given.facts;
  const why = causes[cause];

  // Guarantee 3: absence is no order to delete.
  if (cause === 'hidden') return none(why);
  if (cause === 'kind-deleted') {
    const reason = `${why}, so the copy is left as a stray`;
    return copy.marks.state ? release(given, reason) : keep(given, copy, 'stray', reason);
  }
  // No prune is due yet, so no option is asked.
  if (cause === 'unreferenced' && users?.kept && !copy.deletedAt) return spare(given, cause, copy);

  const permission = permitDeletion(given, cause, copy);
  const reason = `${why}: ${permission.because}`;
  if (permission.answer === 'never') return keep(given, copy, 'retained', reason);
  if (copy.deletedAt) return none(`${why}, and the copy is terminating`);
  if (permission.answer === 'off') return leave(given, copy, reason);

  // A related object never goes before the primaries that need it.
  if (users?.leaving) return leave(given, copy, `${why}, but a primary that is on its way out may still need the copy`);
  if (users?.kept || (users?.live && !given.facts.source?.deletedAt)) return spare(given, cause, copy);

  const clearance = clearDeletion(given, copy, permission, cause === 'set-deleted' ? 'delete' : 'prune');
  if (clearance.hold)
    return { action: 'hold', reason: why, hold: clearance.hold, marks: marksOf(given, copy), protect: false };
  const unlessLeaving = users?.live ? users.sample : undefined;
  return { action: 'delete', reason, deletion: clearance.cleared, release: mayRelease(given), unlessLeaving };
}

/** No prune touches a retained copy. What is left to do is to end its hold, and then to release its source. */
function planRetained(given: Case, cause: Cause, copy: Copy): Step {
  return copy.hold && !copy.deletedAt && cause !== 'hidden'
    ? { action: 'mark', reason: causes[cause], marks: copy.marks, protect: false }
    : release(given, 'the copy is retained');
}

function planWithoutCopy(given: Case, cause: Cause): Verdict {
  const { facts, configuration } = given;
  const { source, occupant, object } = facts;
  const { set } = configuration;

  // A source that was deleted during a takeover still has api-syncagent's copy. Adopting that lets both go.
  const inTakeover = awaitsTakeover(facts) || isHalfAdopted(facts, configuration);
  if (cause === 'source-deleted' && set && source && occupant && inTakeover) {
    const resource = selectingResource(set.spec, object, source.policy.labels);
    const marks = { set: set.name, policy: source.policy, uses: usesOf(resource, source) };
    if (!occupant.link) return planAdoption(given, { ...marks, related: true }, occupant);
    if (resource) return planAdoption(given, marks, occupant);
  }
  if (cause !== 'hidden' && holdsClaim(occupant, facts, configuration))
    return { step: { action: 'mark', reason: causes[cause], protect: false } };
  return { step: release(given, `${causes[cause]}, and it has no copy`) };
}

/** The copy's marks, remembering what its source says now, and who keeps it. */
const marksOf = ({ facts: { source, users } }: Case, { marks }: Copy): Marks => ({
  ...marks,
  policy: source?.policy ?? marks.policy,
  keptFor: users?.retainedKinds,
});

const mayRelease = ({ facts }: Case): boolean => facts.source?.protected === true && !facts.awaitsRelated;

/** The copy stays on purpose: it is marked so, and its source is released. */
const keep = (given: Case, copy: Copy, state: Marks['state'], reason: string): Step => ({
  action: 'keep',
  reason,
  marks: { ...marksOf(given, copy), state },
  release: mayRelease(given),
});

/** The copy stays for now: any hold ends, and its source keeps the finalizer. */
function leave(given: Case, copy: Copy, reason: string): Step {
  const marks = marksOf(given, copy);
  return copy.hold || !sameJson(marks, copy.marks) ? { action: 'mark', reason, marks, protect: false } : none(reason);
}

/** The copy stays for a primary's sake: for good, if its source or its set is going. */
function spare(given: Case, cause: Cause, copy: Copy): Step {
  const reason = `${causes[cause]}, but the copy of a primary still refers to it`;
  if (given.facts.source?.deletedAt || cause === 'set-deleted') return keep(given, copy, 'retained', reason);
  const marked = !copy.hold && sameJson(copy.marks.keptFor, given.facts.users?.retainedKinds);
  return marked ? release(given, reason) : leave(given, copy, reason);
}

function release({ facts, configuration }: Case, reason: string): Step {
  if (!facts.source?.protected) return none(reason);
  if (facts.awaitsRelated) return none(`${reason}; its related objects go first`);
  if (facts.copy) return { action: 'release', reason };
  return { action: 'release', reason, vacant: placeOf(configuration, facts.object, facts.users !== undefined) };
}
