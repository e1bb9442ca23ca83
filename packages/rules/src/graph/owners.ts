import {
  addressOf,
  type Configuration,
  type Deletion,
  type Facts,
  type Propagation,
  type RemovalCause,
} from '@kascade/api';
import { edgesOf } from '../case.ts';
import { fateOf } from '../fate.ts';

/** Guarantee 8. No copy goes with its owner: each goes by its own policy, or stays. */
export function disowning(facts: Facts, propagation: Propagation): Pick<Deletion, 'disown' | 'moreToDisown'> {
  const owned = propagation === 'orphan' ? [] : edgesOf(facts, 'owns');
  if (owned.length === 0) return {};
  return {
    disown: owned.map(({ object, place, owner }) => ({ ...addressOf(object, place), owner })),
    moreToDisown: owned.some(({ count }) => count) || undefined,
  };
}

/**
 * A retained copy whose set lets go of its kind is no longer watched, so it leaves its owners: any may lead to a copy
 * that Kascade will yet delete. It does so once, or a controller that puts its reference back would keep the set waiting.
 */
export function ownersToLeave({ copy }: Facts, cause: RemovalCause): string[] | undefined {
  const isLetGo = cause === 'dropped' || cause === 'set-deleted';
  return isLetGo && copy?.owners?.length && !copy.marks.leftOwners ? copy.owners.map(({ uid }) => uid) : undefined;
}

/** The same holds for a copy that was retained earlier, and its set is not done with the kind until then. */
export function mustLeaveOwners(facts: Facts, configuration: Configuration): boolean {
  if (!configuration.set || facts.copy?.deletedAt) return false;
  const fate = fateOf(facts, configuration);
  return !fate.wanted && ownersToLeave(facts, fate.cause) !== undefined;
}
