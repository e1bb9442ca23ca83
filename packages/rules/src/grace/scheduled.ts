import type { Facts, Schedule } from '@kascade/api';
import { none, type Verdict } from '../case.ts';
import { planDeletion } from '../deleting.ts';
import { containerLimit, permitScheduled } from '../deletion.ts';
import { protectContents } from '../guards/contents.ts';
import { cycleLimit, protectDependents } from '../guards/dependents.ts';
import { awaitLists } from '../guards/lists.ts';
import { dependenciesOf, isOrdered } from '../order/depends-on.ts';
import { strictest } from '../permission.ts';
import { because } from '../reasons.ts';
import { planRelease } from '../releasing.ts';
import { blocksContainer, keep, leave, type Removal } from '../staying.ts';

/** The mark of a copy, unless a later source has taken the copy back since: that one gets a grace period of its own. */
export function scheduleOf({ source, copy }: Facts): Schedule | undefined {
  const schedule = copy?.marks.schedule;
  return source?.protected && source.uid !== schedule?.sourceUid ? undefined : schedule;
}

/**
 * A source may be there, where the agent cannot see it. A workspace that is not bound has none. A kind that is not
 * served gets no new one, but still has one that a set had only stopped selecting, and another may select by now.
 */
function mayHideSource({ visibility }: Facts, { cause }: Schedule): boolean {
  if (visibility === 'unserved') return ['deselected', 'excluded', 'unreferenced'].includes(cause);
  return visibility === 'partial' || visibility === 'unclaimed';
}

/** The step for a copy in its grace period, or past it, that nobody wants back. */
export function planScheduled(removal: Removal, schedule: Schedule): Verdict {
  const { facts, copy } = removal;
  const permission = permitScheduled(removal, schedule);
  const scheduled = { ...removal, cause: schedule.cause };
  if (permission.answer === 'never')
    return { step: keep(removal, 'retained', because('retention', removal.cause, permission.because)) };
  if (copy.deletedAt) return { step: planRelease(removal, because('terminating', schedule.cause)) };

  const waiting = because('scheduled', schedule.cause, schedule.at);
  if (Date.parse(facts.now ?? '') < Date.parse(schedule.at))
    return { step: copy.hold ? leave(removal, waiting) : planRelease(removal, waiting), recheckAt: schedule.at };

  const verdict = planDue(scheduled, schedule, removal.cause === 'set-deleted');
  // Its source does not wait for what the copy waits for.
  const mayRelease =
    verdict.step.action === 'none' || (verdict.step.action === 'hold' && verdict.step.hold.id === copy.hold?.id);
  return mayRelease && facts.source?.protected ? { ...verdict, step: planRelease(removal, waiting) } : verdict;
}

function planDue(removal: Removal, schedule: Schedule, setIsGoing: boolean): Verdict {
  const { facts, cause } = removal;
  if (mayHideSource(facts, schedule)) return { step: none(because('source-may-be-back', cause)) };
  const step = awaitLists(facts, cause) ?? awaitPrimaries(removal, setIsGoing) ?? protectContents(removal);
  if (step) return { step };

  const limits = strictest(containerLimit(removal), cycleLimit(facts));
  const permission = strictest(permitScheduled(removal, schedule), limits);
  // One approval serves a deletion from its hold to its end.
  const granted = schedule.approval ? ({ answer: 'on', because: 'it was approved' } as const) : permission;
  const settings = {
    ...removal.settings,
    Propagation: { ...removal.settings.Propagation, value: schedule.propagation },
  };
  return protectDependents(removal) ?? planDeletion({ ...removal, settings }, granted);
}

/** No source waits for this copy any more, so it can keep its mark for as long as a primary needs it, unless others wait. */
function awaitPrimaries(removal: Removal, setIsGoing: boolean) {
  const { facts, cause } = removal;
  const { live = 0, leaving = 0, scheduled = 0, kept = 0 } = facts.users ?? {};
  if (leaving + scheduled > 0) return leave(removal, because('awaits-primary', cause));
  if (kept === 0 && (live === 0 || cause === 'source-deleted')) return undefined;
  const reason = because('still-used', cause);
  const blocksDependency = isOrdered(removal.configuration) && dependenciesOf(facts).length > 0;
  const isAwaited = setIsGoing || blocksContainer(removal) || blocksDependency;
  return isAwaited ? keep(removal, 'retained', reason) : leave(removal, reason);
}
