import { type Call, type Decision, EVENT_FORMAT, type Outcome } from '@kascade/api';
import type { Ending } from './job.ts';

const HISTORIC = ['delete', 'recreate', 'replace', 'keep', 'release', 'adopt', 'withdraw'];
/** Of a step that keeps failing, only the first tries are deletion history. */
const HISTORIC_ATTEMPTS = 3;

function isDeletionHistory({ observation }: Decision, action: string, { result, repeated }: Ending): boolean {
  if (result === 'held') return !repeated;
  return HISTORIC.includes(action) && (result === 'done' || observation.attempt < HISTORIC_ATTEMPTS);
}

export function outcomeOf(
  decision: Decision,
  ending: Ending,
  record: { startedAt: Date; calls: Call[]; left: Outcome['left'] },
): Outcome {
  const { facts, set } = decision.observation;
  const { step, syncStatus } = decision.plan;
  const { result, message, retry } = ending;
  const action = ending.action ?? (step.action === 'none' && syncStatus ? 'status' : step.action);
  return {
    type: 'outcome',
    v: EVENT_FORMAT,
    id: decision.id,
    at: new Date().toISOString(),
    startedAt: record.startedAt.toISOString(),
    object: facts.object,
    workspacePath: facts.workspacePath,
    set,
    request: facts.request?.name,
    action,
    result,
    message,
    next: retry || result === 'stale' || result === 'refused' || result === 'failed' ? 'retry' : 'settled',
    calls: record.calls,
    left: record.left,
    // A PUT is as routine as an apply, unless it needed approval.
    decision:
      isDeletionHistory(decision, action, ending) && (action !== 'replace' || facts.copy?.approved)
        ? decision
        : undefined,
  };
}
