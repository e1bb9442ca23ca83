import { type Call, type Decision, EVENT_FORMAT, type Outcome } from '@kascade/api';
import type { StepResult } from './execution.ts';

const HISTORIC = ['delete', 'recreate', 'replace', 'keep', 'release', 'adopt', 'withdraw'];
/** Of an object whose passes keep failing, only the first are deletion history. */
const HISTORIC_ATTEMPTS = 3;

/** A DELETE that got no answer, or a gateway's, may have gone through. */
const mayHaveDeleted = ({ method, code }: Call) => method === 'DELETE' && (code < 300 || code === 502 || code === 504);

function isDeletionHistory({ observation }: Decision, action: string, stepResult: StepResult, calls: Call[]): boolean {
  if (stepResult.result === 'held') return !stepResult.repeated;
  if (calls.some(mayHaveDeleted)) return true;
  return HISTORIC.includes(action) && (stepResult.result === 'done' || observation.attempt < HISTORIC_ATTEMPTS);
}

export function outcomeOf(
  decision: Decision,
  stepResult: StepResult,
  record: { startedAt: Date; calls: Call[]; left: Outcome['left'] },
): Outcome {
  const { facts, set } = decision.observation;
  const { step, syncStatus } = decision.plan;
  const { result, message, retry } = stepResult;
  // An update that sent a DELETE came to a re-create, also if it then ended in an error.
  const recreates = step.action === 'update' && record.calls.some(({ method }) => method === 'DELETE');
  const planned = step.action === 'none' && syncStatus ? 'status' : step.action;
  const action = stepResult.action ?? (recreates ? 'recreate' : planned);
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
      isDeletionHistory(decision, action, stepResult, record.calls) && (action !== 'replace' || facts.copy?.approved)
        ? decision
        : undefined,
  };
}
