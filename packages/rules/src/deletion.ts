import type { Copy } from '@kascade/api';
import { type Case, isRequested } from './case.ts';
import type { Cause } from './fate.ts';
import { isContainer } from './naming.ts';
import { type Permission, permit, strictest } from './permission.ts';

const off = (because: string): Permission => ({ answer: 'off', because });
const never = (because: string): Permission => ({ answer: 'never', because });

/** Whether a copy that is not wanted may be deleted. Under `off` it is a stray, and under `never` it is retained. */
export function permitDeletion(given: Case, cause: Cause, copy: Copy): Permission {
  const permission = permitFor(given, cause, copy);
  return permission.answer === 'off' ? permission : strictest(permission, containerLimit(given, copy));
}

function permitFor(given: Case, cause: Cause, copy: Copy): Permission {
  switch (cause) {
    case 'source-deleted':
    case 'unreferenced':
      return permitPrune(given, { requested: true });
    case 'deselected':
      return permitPrune(given, { requested: isRequested(given, 'prune') });
    case 'vanished':
      return given.facts.request?.prune ? permitPrune(given, { requested: true }) : off('only a SyncRequest prunes it');
    case 'hidden':
    case 'kind-deleted':
      return off('that is no order to delete');
    case 'dropped':
      return never('that deletes no copy');
    case 'set-deleted':
      return permitWithSet(given, copy);
  }
}

/** A prune needs both Prune and Delete. */
const permitPrune = ({ settings }: Case, occasion: { requested: boolean }): Permission =>
  strictest(permit(settings, 'Prune', occasion), permit(settings, 'Delete', occasion));

/** Deleting a set is a request for Delete. Prune has a say only if the copy was to be pruned anyway. */
function permitWithSet(given: Case, copy: Copy): Permission {
  const { source, kindTerminating } = given.facts;
  if (given.configuration.set?.spec.garbageCollect?.onSetDelete !== 'delete') return never('onSetDelete is retain');
  if (!source || kindTerminating || copy.marks.state) return never('only a SyncRequest prunes a stray');
  if (source.deletedAt) return permitPrune(given, { requested: true });
  return permit(given.settings, 'Delete', { requested: true });
}

/** Guarantee 4, for the kinds that contain other objects. */
function containerLimit({ facts: { object } }: Case, copy: Copy): Permission {
  if (copy.holdsCopies) return never('this Namespace was made to hold copies');
  if (isContainer(object)) return { answer: 'confirm', because: `deleting a ${object.kind} always needs approval` };
  return { answer: 'on', because: 'it contains no other objects' };
}
