import { durationMs, type Facts, type Schedule } from '@kascade/api';
import { clearDeletion } from '../approval.ts';
import { edgesOf, type ReasonedStep } from '../case.ts';
import type { Permission } from '../permission.ts';
import { because } from '../reasons.ts';
import { mayRelease } from '../releasing.ts';
import { formatOrigin } from '../settings.ts';
import { hold, marksOf, type Removal, stepNameOf } from '../staying.ts';

const MAX_GRACE_MS = durationMs('3650d');

const graceMsOf = ({ settings }: Removal): number =>
  Math.min(durationMs(settings.GracePeriod?.value ?? ''), MAX_GRACE_MS);

/** A copy that has to outlast a scheduled one. */
const followsScheduled = (facts: Facts): boolean =>
  Boolean(facts.users?.scheduled) ||
  [...edgesOf(facts, 'contains'), ...edgesOf(facts, 'needed-by'), ...edgesOf(facts, 'behind')].some(
    ({ state }) => state === 'scheduled',
  );

/** One that has no grace period of its own is scheduled too if it must wait for another's, so that its source need not. */
export const needsSchedule = (removal: Removal): boolean => graceMsOf(removal) > 0 || followsScheduled(removal.facts);

/** Marks a copy with its time, in place of a DELETE. The budget is asked at that time. */
export function planScheduling(removal: Removal, permission: Permission): ReasonedStep {
  const { facts, copy, cause, settings } = removal;
  const clearance = clearDeletion(removal, copy, permission, stepNameOf(removal), { budgeted: false });
  if (clearance.hold) return hold(removal, clearance.hold);

  const since = facts.now ?? new Date(0).toISOString();
  const schedule: Schedule = {
    at: new Date(Date.parse(since) + graceMsOf(removal)).toISOString(),
    since,
    step: stepNameOf(removal),
    cause,
    propagation: clearance.cleared.propagation,
    approval: clearance.cleared.approval,
    uid: copy.uid,
    sourceUid: facts.source?.uid,
    sourceDeletedAt: facts.source?.deletedAt,
    workspacePath: facts.workspacePath,
  };
  const { GracePeriod: grace } = settings;
  const why =
    grace && graceMsOf(removal) > 0
      ? `GracePeriod=${grace.value} (${formatOrigin(grace)})`
      : 'a scheduled copy needs it';
  return {
    action: 'schedule',
    ...because('scheduling', cause, why),
    marks: { ...marksOf(removal), state: 'scheduled', schedule },
    release: mayRelease(removal),
  };
}
