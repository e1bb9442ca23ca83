import { objectKey } from '@kascade/api';
import type { Snapshot, View } from '@kascade/inventory';
import { z } from 'zod';
import { isLost } from '../actions/restore/preview.ts';
import { Held, holdOf } from './holds.ts';
import { ObjectRow, objectRowOf, openScheduleOf } from './object-rows.ts';

export const Answer = z.enum(['restore', 'retain', 'approve', 'purge']);
export type Answer = z.infer<typeof Answer>;

export const InboxItem = ObjectRow.extend({
  /** It changes with the hold, or with the time of the deletion. */
  id: z.string(),
  status: z.enum(['held', 'scheduled']),
  reason: z.string(),
  ...Held.pick({ step: true, approved: true }).partial().shape,
  /** When the hold began, or when the copy goes. */
  at: z.string().optional(),
  answers: z.array(Answer),
});
export type InboxItem = z.infer<typeof InboxItem>;

/** Undefined also for a copy that has been purged, or that is scheduled only to wait for another. */
function endOfGrace({ facts }: View): string | undefined {
  const schedule = openScheduleOf(facts);
  return schedule?.at === schedule?.since ? undefined : schedule?.at;
}

/** What an operator can say to an object as it stands. */
export function answersTo(view: View, snapshot: Snapshot): Answer[] {
  const { copy } = view.facts;
  const held = holdOf(view);
  const fits: Record<Answer, unknown> = {
    restore: (held || copy?.marks.state) && isLost(view, snapshot),
    retain: copy && !copy.deletedAt && copy.marks.state !== 'retained' && (held || copy.marks.state),
    approve: held && !held.approved,
    purge: !held && endOfGrace(view),
  };
  return Answer.options.filter((answer) => fits[answer]);
}

export function inboxItemOf(view: View, snapshot: Snapshot): InboxItem | undefined {
  const held = holdOf(view);
  const schedule = openScheduleOf(view.facts);
  const row = (held ?? schedule) && objectRowOf(view);
  if (!row) return undefined;
  const item = {
    ...row,
    id: `${objectKey(row.object)} ${held?.id ?? schedule?.at}`,
    answers: answersTo(view, snapshot),
  };
  if (held)
    return { ...item, status: 'held', step: held.step, approved: held.approved, reason: held.reason, at: held.since };
  return { ...item, status: 'scheduled', reason: row.reason ?? '', at: endOfGrace(view) };
}

/** Holds, the oldest first, and then scheduled deletions, the soonest first. Those without a time come last. */
export const mostUrgentFirst = (items: InboxItem[]): InboxItem[] =>
  items.toSorted((a, b) => a.status.localeCompare(b.status) || (a.at ?? '9').localeCompare(b.at ?? '9'));
