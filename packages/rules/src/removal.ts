import { type Copy, type Marks, type Step, SYNCAGENT_FINALIZER, sameJson } from '@kascade/api';
import { planAdoption } from './adoption.ts';
import { clearDeletion } from './approval.ts';
import { type Case, isRequested, type Verdict } from './case.ts';
import { type Cause, usesOf } from './fate.ts';
import { isContainer, placeOf } from './naming.ts';
import { type Permission, permit, strictest } from './permission.ts';
import { selectingResource } from './selection.ts';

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
  if (copy.marks.state !== 'retained') return { step: planForCopy(given, cause, copy) };
  if (copy.hold && cause !== 'hidden')
    return { step: { action: 'mark', reason: causes[cause], marks: copy.marks, protect: false } };
  return { step: release(given, 'the copy is retained') };
}

function release({ facts, configuration }: Case, reason: string): Step {
  if (!facts.source?.protected) return none(reason);
  if (facts.awaitsRelated) return none(`${reason}; its related objects go first`);
  if (facts.copy) return { action: 'release', reason };
  return { action: 'release', reason, vacant: placeOf(configuration, facts.object, facts.users !== undefined) };
}

function planWithoutCopy(given: Case, cause: Cause): Verdict {
  const { source, occupant, object } = given.facts;
  const { set, agent } = given.configuration;

  // A source that was deleted during a takeover still waits for api-syncagent. Adopting its copy lets it go.
  if (
    cause === 'source-deleted' &&
    set &&
    occupant?.link?.legacy &&
    source?.finalizers?.includes(SYNCAGENT_FINALIZER)
  ) {
    const resource = selectingResource(set.spec, object, source.policy.labels);
    if (resource)
      return planAdoption(given, { set: set.name, policy: source.policy, uses: usesOf(resource, source) }, occupant);
  }
  if (cause !== 'hidden' && occupant?.hold?.claimant?.agent === agent) {
    return { step: { action: 'mark', reason: causes[cause], protect: false } };
  }
  return { step: release(given, `${causes[cause]}, and it has no copy`) };
}

/** What the options, and the guarantees above them, say to deleting the copy. */
function permitDeletion(given: Case, cause: Cause, copy: Copy): Permission {
  const { facts, configuration, settings } = given;
  const prune = (requested: boolean) =>
    strictest(permit(settings, 'Prune', { requested }), permit(settings, 'Delete', { requested }));
  const refusal = (answer: 'off' | 'never', because: string): Permission => ({ answer, because });

  switch (cause) {
    case 'source-deleted':
    case 'unreferenced':
      return prune(true);
    case 'deselected':
      return prune(isRequested(given, 'prune'));
    case 'vanished':
      return facts.request?.prune ? prune(true) : refusal('off', 'only a SyncRequest prunes it');
    case 'hidden':
    case 'kind-deleted':
      return refusal('off', 'that is no order to delete');
    case 'dropped':
      return refusal('never', 'that deletes no copy');
    case 'set-deleted':
      if (configuration.set?.spec.garbageCollect?.onSetDelete !== 'delete')
        return refusal('never', 'onSetDelete is retain');
      if (!facts.source || facts.kindTerminating || copy.marks.state)
        return refusal('never', 'only a SyncRequest prunes a stray');
      return facts.source.deletedAt ? prune(true) : permit(settings, 'Delete', { requested: true });
  }
}

/** Guarantee 4, for the kinds that contain other objects. */
function containerLimit({ facts: { object } }: Case, copy: Copy): Permission {
  if (copy.holdsCopies) return { answer: 'never', because: 'this Namespace was made to hold copies' };
  return { answer: isContainer(object) ? 'confirm' : 'on', because: `deleting a ${object.kind} always needs approval` };
}

function planForCopy(given: Case, cause: Cause, copy: Copy): Step {
  const { source, users, awaitsRelated } = given.facts;
  const marks: Marks = { ...copy.marks, policy: source?.policy ?? copy.marks.policy };
  const releasing = source?.protected === true && !awaitsRelated;
  const keep = (state: Marks['state'], reason: string): Step => ({
    action: 'keep',
    reason,
    marks: { ...marks, state },
    release: releasing,
  });
  const leave = (reason: string): Step =>
    copy.hold || !sameJson(marks, copy.marks) ? { action: 'mark', reason, marks, protect: false } : none(reason);

  if (cause === 'hidden') return none(causes.hidden);
  if (cause === 'kind-deleted') {
    const reason = `${causes[cause]}, so the copy is left as a stray`;
    return copy.marks.state ? release(given, reason) : keep('stray', reason);
  }

  const allowed = permitDeletion(given, cause, copy);
  const permission = allowed.answer === 'off' ? allowed : strictest(allowed, containerLimit(given, copy));
  const reason = `${causes[cause]}: ${permission.because}`;
  if (permission.answer === 'never') return keep('retained', reason);
  if (copy.deletedAt) return none(`${causes[cause]}, and the copy is terminating`);
  if (permission.answer === 'off') return leave(reason);

  if (users?.leaving) return leave(`${causes[cause]}, but a primary that is on its way out may still need the copy`);
  if (users?.kept || (users?.live && !source?.deletedAt)) {
    const needed = `${causes[cause]}, but the copy of a primary still refers to it`;
    if (source?.deletedAt || cause === 'set-deleted') return keep('retained', needed);
    return copy.hold ? leave(needed) : release(given, needed);
  }

  const clearance = clearDeletion(given, copy, permission, cause === 'set-deleted' ? 'delete' : 'prune');
  if (clearance.hold) return { action: 'hold', reason: causes[cause], hold: clearance.hold, marks, protect: false };
  const unlessLeaving = users?.live ? users.sample : undefined;
  return { action: 'delete', reason, deletion: clearance.cleared, release: releasing, unlessLeaving };
}
