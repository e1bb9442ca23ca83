import { clearDeletion } from './approval.ts';
import type { Verdict } from './case.ts';
import { isContainer } from './graph/containers.ts';
import { awaitContents } from './guards/contents.ts';
import { awaitDependents } from './guards/dependents.ts';
import { awaitBurst, awaitTurn } from './order/waits.ts';
import type { Permission } from './permission.ts';
import { because } from './reasons.ts';
import { mayRelease } from './releasing.ts';
import { hold, keptMarks, type Removal, stepNameOf } from './staying.ts';

/** The last stretch, for a copy that nothing needs for good: its approval, its turn, and the DELETE. */
export function planDeletion(removal: Removal, permission: Permission): Verdict {
  const { facts, copy, cause } = removal;
  const clearance = clearDeletion(removal, copy, permission, stepNameOf(removal));
  if (clearance.hold) return { step: hold(removal, clearance.hold) };

  // An approval stands while the copy waits.
  const waiting =
    awaitContents(removal) ?? awaitDependents(removal) ?? awaitTurn(facts, cause) ?? awaitBurst(facts, cause);
  return (
    waiting ?? {
      step: {
        action: 'delete',
        ...because('deletion', cause, permission.because),
        deletion: clearance.cleared,
        release: mayRelease(removal),
        unlessLeaving: facts.users?.live && facts.source ? facts.users.sample : undefined,
        ifHoldsRetained: isContainer(facts.object) ? keptMarks(removal, 'retained') : undefined,
      },
    }
  );
}
