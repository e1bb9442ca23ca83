import { type Copy, type Hold, type Marks, type RemovalCause, sameJson } from '@kascade/api';
import { type Case, none, type ReasonedStep } from './case.ts';
import { isInApprovedContainer } from './graph/containers.ts';
import { ownersToLeave } from './graph/owners.ts';
import { activeUsers, keptForOf } from './graph/users.ts';
import { because, type Reason } from './reasons.ts';
import { mayRelease, planRelease } from './releasing.ts';

/** A case whose copy is not wanted. */
export interface Removal extends Case {
  copy: Copy;
  cause: RemovalCause;
}

/** The copy's marks, remembering what its source says now, and who uses it. */
export const marksOf = ({ facts, copy: { marks } }: Removal): Marks => ({
  ...marks,
  policy: facts.source?.policy ?? marks.policy,
  keptFor: keptForOf(facts),
});

export const keptMarks = (removal: Removal, state: 'retained' | 'stray'): Marks => ({
  ...marksOf(removal),
  state,
  schedule: undefined,
});

/** What a hold or a schedule calls this deletion. */
export const stepNameOf = ({ cause }: Removal) => (cause === 'set-deleted' ? 'delete' : 'prune');

/** The copy stays until an operator answers. */
export function hold(removal: Removal, held: Hold): ReasonedStep {
  const { facts, copy, cause } = removal;
  const reason = because('needs-approval', cause);
  // On kcp, access to a related source can end while no primary is left to wait for it.
  const isHeldAlone = cause === 'unreferenced' && facts.endpoint && copy.hold?.id === held.id;
  if (isHeldAlone && mayRelease(removal)) return planRelease(removal, reason);
  return { action: 'hold', ...reason, hold: held, marks: marksOf(removal), protect: false };
}

/** The copy stays on purpose: it is marked so, and its source is released. */
export function keep(removal: Removal, state: 'retained' | 'stray', reason: Reason): ReasonedStep {
  const leaveOwners = ownersToLeave(removal.facts, removal.cause);
  const marks = { ...keptMarks(removal, state), ...(leaveOwners && { leftOwners: true }) };
  return { action: 'keep', ...reason, marks, release: mayRelease(removal), leaveOwners };
}

/** The copy stays for now: any hold ends, and its source keeps the finalizer. */
export function leave(removal: Removal, reason: Reason): ReasonedStep {
  const marks = marksOf(removal);
  const isMarked = !removal.copy.hold && sameJson(marks, removal.copy.marks);
  return isMarked ? none(reason) : { action: 'mark', ...reason, marks, protect: false };
}

/** It is kept for primaries of a kind that cannot be seen, so its Namespace would wait for it for ever. */
export const blocksContainer = ({ facts }: Removal): boolean =>
  isInApprovedContainer(facts) && activeUsers(facts).length === 0;

/** The copy stays for a primary's sake: for good, if its source, its set or its Namespace is going. */
export function spare(removal: Removal): ReasonedStep {
  const { facts, copy, cause } = removal;
  const reason = because('still-used', cause);
  if (facts.source?.deletedAt || cause === 'set-deleted' || blocksContainer(removal))
    return keep(removal, 'retained', reason);
  const isMarked = !copy.hold && sameJson(copy.marks.keptFor, keptForOf(facts));
  return isMarked ? planRelease(removal, reason) : leave(removal, reason);
}
