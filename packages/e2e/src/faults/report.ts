import { type Evidence, LOAD_USER, succeeded } from './evidence.ts';
import { checks, type Finding } from './findings.ts';
import { judgeDeletes } from './judge-deletes.ts';
import { judgeState, leftoverOf } from './judge-state.ts';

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

function figuresOf({ dossiers }: Evidence, judged: ReturnType<typeof judgeDeletes>, findings: Finding[]) {
  const byLoad = (side: 'onSource' | 'onCopy') =>
    dossiers.flatMap((dossier) => dossier[side].filter((it) => it.user === LOAD_USER && succeeded(it)));
  const deletes = judged.map(({ request }) => request).filter(succeeded);
  const windows = judged.flatMap(({ windowMs }) => windowMs ?? []);
  const onCopies = dossiers.flatMap(({ onCopy }) => onCopy);
  const writes = byLoad('onSource');
  const namesUsed = dossiers.filter(({ onSource }) => onSource.some(({ code }) => code === 201)).length;
  return {
    sourceWrites: tally(writes.map(({ verb }) => verb)),
    namesUsedAgain: writes.filter(({ code }) => code === 201).length - namesUsed,
    approvals: byLoad('onCopy').length,
    copiesDeleted: deletes.length,
    propagation: tally(deletes.map(({ body }) => body?.propagationPolicy)),
    deletesStoppedByPreconditions: onCopies.filter(({ verb, code }) => verb === 'delete' && code === 409).length,
    deletesInWindow: windows.length,
    widestWindowMs: Math.round(Math.max(0, ...windows)),
    leftovers: tally(dossiers.map(leftoverOf)),
    findings: Object.fromEntries(checks.map((check) => [check, findings.filter((it) => it.check === check).length])),
  };
}

export function judge(evidence: Evidence): Report {
  const judged = evidence.dossiers.flatMap((dossier) => judgeDeletes(dossier, evidence.pauses));
  const findings = [...judged.flatMap(({ finding }) => finding ?? []), ...judgeState(evidence)];
  return { findings, figures: figuresOf(evidence, judged, findings) };
}
