import type { Facts } from '@kascade/api';
import { none, type Verdict } from './case.ts';
import type { Reason } from './reasons.ts';

/** Long enough for an operator's last backup. */
const PATIENCE_MINUTES = 10;

export const STUCK_TERMINATING = 'StuckTerminating';

/** Guarantee 9. A terminating copy is waited for, and reported once that takes too long. */
export function awaitTermination({ copy, now }: Facts, reason: Reason): Verdict {
  const step = none(reason);
  if (!now || !copy?.deletedAt) return { step };
  const overdueAt = Date.parse(copy.deletedAt) + PATIENCE_MINUTES * 60_000;
  if (Date.parse(now) < overdueAt) return { step, recheckAt: new Date(overdueAt).toISOString() };
  const heldBy = copy.finalizers?.length ? `, under the finalizers ${copy.finalizers.join(', ')}` : '';
  const message = `its copy has been terminating for over ${PATIENCE_MINUTES} minutes${heldBy}`;
  return { step, warning: { reason: STUCK_TERMINATING, message } };
}
