import { type Configuration, type Copy, type Facts, type Occupant, objectKey, SYNCAGENT_FINALIZER } from '@kascade/api';

/** The target is held for adoption by this very source, and not by another that has the same place. */
export function holdsClaim(target: Copy | Occupant | undefined, { object }: Facts, { agent }: Configuration): boolean {
  const claimant = target?.hold?.claimant;
  return claimant?.agent === agent && objectKey(claimant.object) === objectKey(object);
}

/** The source still has api-syncagent's finalizer, and api-syncagent's copy is in its place. */
export const awaitsTakeover = ({ source, occupant }: Facts): boolean =>
  occupant?.link?.legacy === true && source?.finalizers?.includes(SYNCAGENT_FINALIZER) === true;
