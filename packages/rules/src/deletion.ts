import type { Schedule } from '@kascade/api';
import { type Case, isRequested } from './case.ts';
import { isContainer, isInApprovedContainer } from './graph/containers.ts';
import { type Permission, permit, strictest } from './permission.ts';
import type { Removal } from './staying.ts';

const off = (because: string): Permission => ({ answer: 'off', because });
const never = (because: string): Permission => ({ answer: 'never', because });

/** Whether a copy that is not wanted may be deleted. Under `off` it is a stray, and under `never` it is retained. */
export function permitDeletion(removal: Removal): Permission {
  const permission = permitFor(removal);
  if (permission.answer === 'off') return permission;
  const container = containerLimit(removal);
  return strictest(permission, graceLimit(removal), ...(container.answer === 'never' ? [container] : []));
}

/** The same for a copy that is scheduled. Its mark stands for the request, and its set can still call it off. */
export function permitScheduled(removal: Removal, { step }: Schedule): Permission {
  const { cause, configuration, settings } = removal;
  const onSetDelete = configuration.set?.spec.garbageCollect?.onSetDelete;
  if (cause === 'set-deleted' && onSetDelete !== 'delete') return never('onSetDelete is retain');
  if (['dropped', 'made-by-cluster', 'made-by-owner', 'owner-unseen'].includes(cause)) return permitFor(removal);
  return step === 'prune' ? permitPrune(removal, { requested: true }) : permit(settings, 'Delete', { requested: true });
}

/** A grace period that cannot be read may have been meant to be a long one. */
function graceLimit({ settings }: Case): Permission {
  return settings.GracePeriod?.unreadable
    ? { answer: 'confirm', because: 'the grace period cannot be read' }
    : { answer: 'on', because: 'the grace period is known' };
}

function permitFor(removal: Removal): Permission {
  const { facts, copy, cause } = removal;
  // Its source is a new one that it has never followed, so no author has let go of it.
  const isStray = copy.marks.state === 'stray';
  switch (cause) {
    case 'source-deleted':
      return permitPrune(removal, { requested: true });
    case 'unreferenced':
      return isStray ? permitStray(removal) : permitPrune(removal, { requested: true });
    case 'deselected':
    case 'excluded':
      if (isStray) return permitStray(removal);
      return permitPrune(removal, { requested: isRequested(removal, 'prune') || isInApprovedContainer(facts) });
    case 'vanished':
      return permitStray(removal);
    case 'hidden':
    case 'kind-deleted':
      return off('that is no order to delete');
    case 'made-by-cluster':
    case 'made-by-owner':
    case 'owner-unseen':
    case 'dropped':
      return never('that deletes no copy');
    case 'set-deleted':
      return permitWithSet(removal);
  }
}

function permitStray(removal: Removal): Permission {
  const isAsked = removal.facts.request?.prune || isInApprovedContainer(removal.facts);
  return isAsked ? permitPrune(removal, { requested: true }) : off('only a SyncRequest prunes it');
}

/** A prune needs both Prune and Delete. */
const permitPrune = ({ settings }: Case, occasion: { requested: boolean }): Permission =>
  strictest(permit(settings, 'Prune', occasion), permit(settings, 'Delete', occasion));

/** Deleting a set is a request for Delete. Prune has a say only if the copy was to be pruned anyway. */
function permitWithSet(given: Removal): Permission {
  const { source, kindTerminating } = given.facts;
  if (given.configuration.set?.spec.garbageCollect?.onSetDelete !== 'delete') return never('onSetDelete is retain');
  if (!source || kindTerminating || given.copy.marks.state === 'stray')
    return never('only a SyncRequest prunes a stray');
  if (source.deletedAt) return permitPrune(given, { requested: true });
  return permit(given.settings, 'Delete', { requested: true });
}

/** Guarantee 4, for the kinds that contain other objects. Under a grace period, the approval is asked for at its end. */
export function containerLimit({ facts: { object }, copy }: Removal): Permission {
  if (copy.holdsCopies) return never('this Namespace was made to hold copies');
  if (isContainer(object)) return { answer: 'confirm', because: `deleting a ${object.kind} always needs approval` };
  return { answer: 'on', because: 'it contains no other objects' };
}
