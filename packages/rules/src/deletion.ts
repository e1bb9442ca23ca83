import { type Case, isRequested } from './case.ts';
import { isContainer, isInApprovedContainer } from './graph/containers.ts';
import { type Permission, permit, strictest } from './permission.ts';
import type { Removal } from './staying.ts';

const off = (because: string): Permission => ({ answer: 'off', because });
const never = (because: string): Permission => ({ answer: 'never', because });

/** Whether a copy that is not wanted may be deleted. Under `off` it is a stray, and under `never` it is retained. */
export function permitDeletion(removal: Removal): Permission {
  const permission = permitFor(removal);
  return permission.answer === 'off' ? permission : strictest(permission, containerLimit(removal));
}

function permitFor(removal: Removal): Permission {
  const { facts, cause } = removal;
  switch (cause) {
    case 'source-deleted':
    case 'unreferenced':
      return permitPrune(removal, { requested: true });
    case 'deselected':
    case 'excluded':
      return permitPrune(removal, { requested: isRequested(removal, 'prune') || isInApprovedContainer(facts) });
    case 'vanished':
      return facts.request?.prune || isInApprovedContainer(facts)
        ? permitPrune(removal, { requested: true })
        : off('only a SyncRequest prunes it');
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

/** A prune needs both Prune and Delete. */
const permitPrune = ({ settings }: Case, occasion: { requested: boolean }): Permission =>
  strictest(permit(settings, 'Prune', occasion), permit(settings, 'Delete', occasion));

/** Deleting a set is a request for Delete. Prune has a say only if the copy was to be pruned anyway. */
function permitWithSet(given: Removal): Permission {
  const { source, kindTerminating } = given.facts;
  if (given.configuration.set?.spec.garbageCollect?.onSetDelete !== 'delete') return never('onSetDelete is retain');
  if (!source || kindTerminating || given.copy.marks.state) return never('only a SyncRequest prunes a stray');
  if (source.deletedAt) return permitPrune(given, { requested: true });
  return permit(given.settings, 'Delete', { requested: true });
}

/** Guarantee 4, for the kinds that contain other objects. */
function containerLimit({ facts: { object }, copy }: Removal): Permission {
  if (copy.holdsCopies) return never('this Namespace was made to hold copies');
  if (isContainer(object)) return { answer: 'confirm', because: `deleting a ${object.kind} always needs approval` };
  return { answer: 'on', because: 'it contains no other objects' };
}
