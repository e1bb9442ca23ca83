import { coded, resultOfCode, type Step } from '@kascade/api';
import { retryOnConflict } from './contention.ts';
import { copyTarget, type Execution, type StepResult, sourceTarget } from './execution.ts';
import { assertStillUnasked } from './guards/neighbours.ts';
import { assertScopeFits } from './guards/scope-mismatch.ts';
import { readSameCopy, verify, verifyConfiguration } from './guards/stale-step.ts';
import { explainFailure, mappingFailureOf } from './mapping.ts';
import { resultOfError } from './results.ts';
import { create } from './steps/create.ts';
import { remove } from './steps/delete.ts';
import { assertNoCopy, removeFinalizer, verifyByAddingFinalizer } from './steps/finalizer.ts';
import { adopt, keep, mark, schedule } from './steps/mark.ts';
import { sendStatusOn } from './steps/related-status.ts';
import { sendBack, withdraw } from './steps/send-back.ts';
import { sendStatusBack } from './steps/status.ts';
import { holdUnlessSame, update } from './steps/update.ts';

async function performStep(execution: Execution, step: Step): Promise<StepResult> {
  const { syncStatus, warnings } = execution.decision.plan;
  if (step.action === 'delete') return remove(execution, step);
  if (step.action === 'create')
    await assertScopeFits(execution.service, copyTarget(execution, step.place), 'service cluster');
  if (step.action === 'send-back') await assertScopeFits(execution.source, sourceTarget(execution), 'source');
  const { source } = execution.facts;
  // A retry reads the source instead, so that one that is written to all the time still gets its copy.
  const isNew = step.action === 'create' && source && !source.protected && execution.decision.observation.attempt === 0;
  if (isNew) await verifyByAddingFinalizer(execution, source);
  else if (step.action !== 'none' || syncStatus || mappingFailureOf(execution)) await verify(execution);
  else if (warnings.length > 0) await verifyConfiguration(execution);

  switch (step.action) {
    case 'none':
      return coded('NothingToDo', { reason: step.reason });
    case 'create':
      return create(execution, step);
    case 'update':
      return retryOnConflict(() => update(execution, step));
    case 'mark':
      return mark(execution, step);
    case 'hold':
      return holdUnlessSame(execution, step);
    case 'adopt':
      return adopt(execution, step);
    case 'keep':
      return keep(execution, step);
    case 'schedule':
      return schedule(execution, step);
    case 'release':
      for (const place of step.vacant ? [step.vacant, ...(step.alsoVacant ?? [])] : [])
        await assertNoCopy(execution, place);
      // A copy that stayed on purpose may have been adopted a moment ago.
      if (execution.facts.copy) await readSameCopy(execution);
      await removeFinalizer(execution);
      return coded('Released', { reason: step.reason });
    case 'send-back':
      return sendBack(execution, step);
    case 'withdraw':
      await assertStillUnasked(execution);
      return withdraw(execution);
  }
}

async function performWithStatus(execution: Execution): Promise<StepResult> {
  const { step, syncStatus } = execution.decision.plan;
  const stepResult = await performStep(execution, step);
  if (!syncStatus || stepResult.action === 'recreate') return stepResult;
  const sendStatus = execution.facts.mapped?.relation ? sendStatusOn : sendStatusBack;
  const status: StepResult = await sendStatus(execution).catch(resultOfError);
  if (step.action === 'none') return status;
  if (['done', 'nothing'].includes(resultOfCode(status.code))) return stepResult;
  const { code, data, event } = status;
  return { event, ...stepResult, unfinished: { part: 'status', code, data } };
}

/** Carries out a plan: its step, then the status. */
export async function perform(execution: Execution): Promise<StepResult> {
  const stepResult = await performWithStatus(execution);
  const failure = mappingFailureOf(execution);
  return failure && !stepResult.event ? { ...stepResult, event: await explainFailure(execution, failure) } : stepResult;
}
