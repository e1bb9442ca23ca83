import {
  type Configuration,
  type Copy,
  type Facts,
  finalizerOf,
  type Occupant,
  objectKey,
  SYNCAGENT_FINALIZER,
} from '@kascade/api';

/** The target is held for adoption by this very source, and not by another that has the same place. */
export function isHeldFor(target: Copy | Occupant | undefined, { object }: Facts, { agent }: Configuration): boolean {
  const claimant = target?.hold?.claimant;
  return claimant?.agent === agent && objectKey(claimant.object) === objectKey(object);
}

/** The target carries one hold, so a second source that wants it waits for the answer to the first. */
export const isHeldForAnother = (target: Occupant, facts: Facts, configuration: Configuration): boolean =>
  target.hold?.claimant !== undefined && !isHeldFor(target, facts, configuration);

/** The source still has api-syncagent's finalizer, and api-syncagent's copy is in its place. */
export function awaitsTakeover({ source, occupant, users }: Facts): boolean {
  if (!occupant || !source?.finalizers?.includes(SYNCAGENT_FINALIZER)) return false;
  // api-syncagent does not link the copies of related objects.
  return occupant.link ? occupant.link.legacy : users !== undefined && users.live + users.leaving > 0;
}

/** api-syncagent's finalizer has become this agent's, but its copy is not linked yet. Stopping here would leak it. */
export function isHalfAdopted({ source, occupant }: Facts, { agent }: Configuration): boolean {
  const both = [finalizerOf(agent), SYNCAGENT_FINALIZER].every((it) => source?.finalizers?.includes(it));
  return occupant?.link?.legacy === true && occupant.link.agent === agent && source?.protected === true && !both;
}
