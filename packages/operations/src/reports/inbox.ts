import { objectKey } from '@kascade/api';
import type { View } from '@kascade/inventory';
import { z } from 'zod';
import { Held, holdOf } from './holds.ts';
import { ObjectRow, objectRowOf } from './object-rows.ts';

export const Answer = z.enum(['retain', 'approve']);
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

/** What an operator can say to an object as it stands. */
export function answersTo(view: View): Answer[] {
  const { copy } = view.facts;
  const held = holdOf(view);
  const fits: Record<Answer, unknown> = {
    retain: copy && !copy.deletedAt && (held || copy.marks.state === 'stray'),
    approve: held && !held.approved,
  };
  return Answer.options.filter((answer) => fits[answer]);
}

export function inboxItemOf(view: View): InboxItem | undefined {
  const held = holdOf(view);
  const row = held && objectRowOf(view);
  if (!row) return undefined;
  const { step, approved, reason, since } = held;
  const id = `${objectKey(row.object)} ${held.id}`;
  return { ...row, id, status: 'held', step, approved, reason, at: since, answers: answersTo(view) };
}

/** Holds, the oldest first, and then scheduled deletions, the soonest first. */
export const mostUrgentFirst = (items: InboxItem[]): InboxItem[] =>
  items.toSorted((a, b) => a.status.localeCompare(b.status) || (a.at ?? '').localeCompare(b.at ?? ''));
