import { approvalIn } from './approvals.ts';
import { type Evidence, LOAD_USER, succeeded } from './evidence.ts';
import { checks, type Finding } from './findings.ts';
import { judgeBudget } from './judge-budget.ts';
import { judgeDeletes } from './judge-deletes.ts';
import { judgeOrder, timesTakenBack } from './judge-order.ts';
import { deletesIn, judgeNeeds } from './judge-related.ts';
import { judgeState, leftoverOf } from './judge-state.ts';
import { isSelected, isUnderBudget, isUnderGrace, type Role, roleOf } from './terms.ts';

export interface Report {
  findings: Finding[];
  /** What there was to judge. */
  figures: ReturnType<typeof figuresOf>;
}

function tally(words: (string | undefined)[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const word of words.toSorted()) if (word) counts[word] = (counts[word] ?? 0) + 1;
  return counts;
}

function figuresOf({ dossiers, renewals }: Evidence, judged: ReturnType<typeof judgeDeletes>, findings: Finding[]) {
  const removed = (role: Role, side: 'onSource' | 'onCopy') =>
    dossiers.filter(({ key }) => roleOf(key) === role).flatMap((dossier) => deletesIn(dossier[side])).length;
  const deletesAmong = (has: (key: string) => boolean) =>
    dossiers.filter(({ key }) => has(key)).flatMap(({ onCopy }) => deletesIn(onCopy)).length;
  const deletes = judged.map(({ request }) => request).filter(succeeded);
  const windows = judged.flatMap(({ windowMs }) => windowMs ?? []);
  const onCopies = dossiers.flatMap(({ onCopy }) => onCopy);
  const writes = dossiers.flatMap(({ onSource }) => onSource.filter((it) => it.user === LOAD_USER && succeeded(it)));
  const namesUsed = dossiers.filter(({ onSource }) =>
    onSource.some(({ code, user }) => code === 201 && user === LOAD_USER),
  ).length;
  return {
    sourceWrites: tally(writes.map(({ verb }) => verb)),
    namesUsedAgain: writes.filter(({ code }) => code === 201).length - namesUsed,
    approvals: onCopies.filter(approvalIn).filter(succeeded).length,
    deletesUnderBudget: deletesAmong(isUnderBudget),
    budgetRenewals: renewals.length,
    copiesDeleted: deletes.length,
    primariesDeleted: removed('primary', 'onCopy'),
    passwordsDeleted: removed('password', 'onCopy'),
    connectionsWithdrawn: removed('connection', 'onSource'),
    deletesUnderOrder: removed('stack', 'onCopy'),
    deletesAfterGrace: deletesAmong(isUnderGrace),
    copiesTakenBack: dossiers.reduce((sum, dossier) => sum + timesTakenBack(dossier), 0),
    propagation: tally(deletes.map(({ body }) => body?.propagationPolicy)),
    deletesStoppedByPreconditions: onCopies.filter(({ verb, code }) => verb === 'delete' && code === 409).length,
    deletesInWindow: windows.length,
    widestWindowMs: Math.round(Math.max(0, ...windows)),
    leftovers: tally(dossiers.filter(isSelected).map(leftoverOf)),
    findings: Object.fromEntries(checks.map((check) => [check, findings.filter((it) => it.check === check).length])),
  };
}

export function judge(evidence: Evidence): Report {
  const judged = evidence.dossiers.filter(isSelected).flatMap((dossier) => judgeDeletes(dossier, evidence));
  const findings = [
    ...judged.flatMap(({ finding }) => finding ?? []),
    ...judgeNeeds(evidence),
    ...judgeOrder(evidence),
    ...judgeBudget(evidence),
    ...judgeState(evidence),
  ];
  return { findings, figures: figuresOf(evidence, judged, findings) };
}
