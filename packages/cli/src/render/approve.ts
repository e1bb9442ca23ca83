import type { Attempted, Held } from '@kascade/operations';
import type { Consent } from '../consent.ts';
import { counted } from '../wording.ts';
import { line, objectTable, paragraphs } from './layout.ts';

interface ApprovalReport {
  consent: Consent;
  holds: Attempted<Held>[];
}

export function approvalQuestion(holds: Held[]): string {
  const deleting = holds.filter(({ propagation }) => propagation).length;
  const stake = deleting > 0 ? ` This deletes ${counted(deleting, 'copy', 'copies')}.` : '';
  return `Approve ${counted(holds.length, 'hold')}?${stake}`;
}

export function renderApproval({ consent, holds }: ApprovalReport): string {
  if (holds.length === 0) return 'Nothing is held.';
  if (consent === 'refused') return 'Nothing was approved.';
  if (consent === 'not-asked') return 'Nothing was approved: there is no terminal to ask on. Pass --yes to approve.';
  const missed = holds.filter(({ problem }) => problem);
  return paragraphs(
    objectTable(missed, ['NOT APPROVED'], ({ problem = '' }) => [line(problem)]),
    `Approved ${holds.length - missed.length} of ${counted(holds.length, 'hold')}.`,
  );
}
