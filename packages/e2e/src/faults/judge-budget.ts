import { approvalIn, wasApproved } from './approvals.ts';
import { type Evidence, effectiveWrites, succeeded } from './evidence.ts';
import type { Finding } from './findings.ts';
import { BUDGET, BUDGET_SET, isUnderBudget } from './terms.ts';

/** When the budget may have started afresh: at a renewal, or an outage that hid one, with an approval since the last. */
function freshStarts({ dossiers, renewals, outages }: Evidence): number[] {
  const approvals = dossiers.filter(({ key }) => isUnderBudget(key)).flatMap(({ onCopy }) => onCopy.filter(approvalIn));
  const starts: number[] = [];
  for (const at of [...renewals, ...outages].sort((a, b) => a - b)) {
    const last = starts.at(-1) ?? 0;
    if (approvals.some(({ received }) => last < received && received < at)) starts.push(at);
  }
  return starts;
}

/**
 * The budget's window outlasts the run, so each start allows `max` DELETEs without approval. They are counted from the
 * run's beginning, since one that was booked before a fresh start may be sent after it.
 */
export function judgeBudget(evidence: Evidence): Finding[] {
  const unapproved = evidence.dossiers
    .filter(({ key }) => isUnderBudget(key))
    .flatMap(({ onCopy }) =>
      effectiveWrites(onCopy).filter(
        (request, index, all) =>
          request.verb === 'delete' &&
          succeeded(request) &&
          !wasApproved(request, all.slice(0, index), evidence.outages, (hold) => hold.budget === true),
      ),
    )
    .sort((a, b) => a.received - b.received);

  const starts = freshStarts(evidence);
  for (const [index, { received }] of unapproved.entries()) {
    const allowed = BUDGET.max * (1 + starts.filter((at) => at < received).length);
    if (index < allowed) continue;
    const detail = `${index + 1} DELETEs had no approval by ${new Date(received).toISOString()}, and ${allowed} were allowed`;
    return [{ check: 'budget exceeded', key: BUDGET_SET, detail }];
  }
  return [];
}
