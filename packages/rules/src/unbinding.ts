import { type Case, none, type Verdict } from './case.ts';
import { because } from './reasons.ts';

/** When a whole workspace is deleted, its claimed objects get their deletionTimestamp a moment after its APIBinding. */
const DELETION_FOLLOWS_MS = 10_000;

/** The steps that put the finalizer on. */
const addsFinalizer = ({ step }: Verdict): boolean =>
  ['create', 'update', 'adopt'].includes(step.action) || ('protect' in step && step.protect);

/**
 * Guarantee 2 on kcp. A deleted APIBinding waits only for exported kinds, and ends the agent's access to claimed ones.
 * So a claimed source that lives on is released while that is still possible, whatever becomes of its copy.
 */
export function planUnbinding({ facts: { source, unbindingSince, now = '' } }: Case, otherwise: Verdict): Verdict {
  if (!unbindingSince || !source || source.deletedAt) return otherwise;
  if (!source.protected) return addsFinalizer(otherwise) ? { step: none(because('unbinding')) } : otherwise;
  const releaseAt = new Date(Date.parse(unbindingSince) + DELETION_FOLLOWS_MS).toISOString();
  return now < releaseAt
    ? { ...otherwise, recheckAt: releaseAt }
    : { step: { action: 'release', ...because('unbinding') } };
}
