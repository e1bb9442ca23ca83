import { type Call, type Decision, EVENT_FORMAT, type Outcome, resultOfCode, wordsOfCode } from '@kascade/api';
import type { StepResult } from './execution.ts';

const HISTORIC = ['delete', 'recreate', 'replace', 'schedule', 'keep', 'release', 'adopt', 'withdraw'];
/** Of an object whose passes keep failing, only the first are deletion history. */
const HISTORIC_ATTEMPTS = 3;

/** A DELETE that got no answer, or a gateway's, may have gone through. */
const mayHaveDeleted = ({ method, code }: Call) => method === 'DELETE' && (code < 300 || code === 502 || code === 504);

function isDeletionHistory(
  { observation, plan }: Decision,
  action: string,
  stepResult: StepResult,
  calls: Call[],
): boolean {
  const result = resultOfCode(stepResult.code);
  if (result === 'held') return !stepResult.repeated;
  if (calls.some(mayHaveDeleted) || (result === 'done' && plan.step.code === 'returned')) return true;
  return HISTORIC.includes(action) && (result === 'done' || observation.attempt < HISTORIC_ATTEMPTS);
}

const unfinishedParts = {
  release: 'the source is not released yet',
  create: 'the new copy is not made yet',
  status: 'the status is not sent back yet',
};

function messageOf({ unfinished, ...step }: StepResult): string {
  const rest = unfinished ? `; ${unfinishedParts[unfinished.part]}: ${wordsOfCode(unfinished)}` : '';
  return `${wordsOfCode(step)}${rest}`;
}

export function outcomeOf(
  decision: Decision,
  stepResult: StepResult,
  record: { startedAt: Date; calls: Call[]; left: Outcome['left'] },
): Outcome {
  const { facts, set } = decision.observation;
  const { step, syncStatus } = decision.plan;
  const { code, data, unfinished, retry } = stepResult;
  const result = resultOfCode(code);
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
    code,
    data,
    unfinished,
    message: messageOf(stepResult),
    next: retry || unfinished || ['stale', 'refused', 'failed'].includes(result) ? 'retry' : 'settled',
    calls: record.calls,
    left: record.left,
    // A PUT is as routine as an apply, unless it needed approval.
    decision:
      isDeletionHistory(decision, action, stepResult, record.calls) && (action !== 'replace' || facts.copy?.approved)
        ? decision
        : undefined,
  };
}
