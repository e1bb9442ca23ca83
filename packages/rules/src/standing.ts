import { type Configuration, type Facts, sameJson } from '@kascade/api';
import { fateOf, isInSync, isStatusBehind } from './fate.ts';
import { awaitsTakeover, holdsClaim } from './occupant.ts';
import { isReturned } from './returning.ts';

/** How an object stands, going by the facts alone: no sync option is read. */
export type Standing =
  /** Nothing of Kascade's. */
  | 'unmanaged'
  | 'synced'
  /** To be created or updated. */
  | 'pending'
  /** Its place is taken. */
  | 'conflict'
  | 'held'
  | 'deleting'
  | 'stray'
  | 'retained'
  /** It has a copy, and its source cannot be seen. */
  | 'hidden';

export interface Assessment {
  standing: Standing;
  /** Under every policy there is nothing to do, so it is not worth an Observation. */
  atRest: boolean;
}

/** The standings that a SyncRequest applies to. */
export const isOutOfSync = (standing: Standing): boolean =>
  ['pending', 'conflict', 'held', 'stray', 'retained'].includes(standing);

export function assess(facts: Facts, configuration: Configuration): Assessment {
  const { source, copy, occupant } = facts;
  const stands = (standing: Standing, atRest = false): Assessment => ({ standing, atRest });

  if (facts.return) {
    const { offer, inUse } = facts.return;
    if (facts.hidden || source?.deletedAt) return stands('unmanaged', true);
    if (isReturned(facts, facts.return)) return stands('synced', true);
    if (offer) return stands(!offer.permitted || (source && !source.returned) ? 'conflict' : 'pending');
    return source?.returned?.cleanup && !inUse ? stands('deleting') : stands('unmanaged', true);
  }

  const fate = fateOf(facts, configuration);
  const hold = copy ? copy.hold : holdsClaim(occupant, facts, configuration);
  if (hold && !copy?.deletedAt) return stands('held');
  if (copy?.marks.state === 'retained') return stands('retained', !fate.wanted && !source?.protected);

  if (fate.wanted) {
    if (!copy) return stands(occupant ? 'conflict' : 'pending');
    if (copy.deletedAt || !isInSync(fate.source, facts)) return stands('pending');
    const marked = fate.source.protected && !copy.approved && sameJson(fate.marks, copy.marks);
    return stands('synced', marked && !isStatusBehind(facts, configuration));
  }

  if (!copy) {
    if (source?.protected) return stands('deleting');
    return source?.deletedAt && awaitsTakeover(facts) ? stands('conflict') : stands('unmanaged', true);
  }
  if (fate.cause === 'hidden') return stands('hidden', true);
  if (copy.deletedAt) return stands('deleting');
  if (fate.cause === 'unreferenced' && facts.users?.kept) {
    return stands('retained', !source?.protected && sameJson(copy.marks.keptFor, facts.users.retainedKinds));
  }
  return stands(['vanished', 'deselected', 'kind-deleted'].includes(fate.cause) ? 'stray' : 'deleting');
}
