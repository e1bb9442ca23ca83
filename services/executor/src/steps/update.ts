import { type Coded, coded, type Deletion, type Fallback, type StepOf } from '@kascade/api';
import { CONTENT_MANAGER, entriesOf, fieldSetOf, MARKS_MANAGER, SYNCAGENT_MANAGER } from '@kascade/inventory';
import type { ApiError, KubeObject, Manifest } from '@kascade/kube';
import { copyTarget, type Execution, required, type StepResult } from '../execution.ts';
import { readSameCopy } from '../guards/stale-step.ts';
import { asReplacement, desiredCopy, withPreconditions } from '../manifest.ts';
import { assertAuthorized, diagnose, isRefusal, objectionToCreating } from '../refusal.ts';
import { type Explanation, refusedAs, resultOfError, withEvent } from '../results.ts';
import { makeCopy, settle } from './create.ts';
import { deleteCopy } from './delete.ts';
import { addFinalizer } from './finalizer.ts';
import { placeHold, writeMarks } from './mark.ts';

interface Update {
  execution: Execution;
  step: StepOf<'update'>;
  copy: KubeObject;
  manifest: Manifest;
}

/** An apply removes only fields that an apply wrote. So those of a PUT, or of api-syncagent, are made to look so. */
async function foldOwnership(execution: Execution, copy: KubeObject): Promise<KubeObject> {
  const own = entriesOf(copy, CONTENT_MANAGER, SYNCAGENT_MANAGER);
  if (own.every(({ manager, operation }) => manager === CONTENT_MANAGER && operation === 'Apply')) return copy;
  const { managedFields = [], resourceVersion, namespace = '', name } = copy.metadata;
  const folded = { ...own[0], manager: CONTENT_MANAGER, operation: 'Apply', fieldsV1: fieldSetOf(own) };
  const metadata = {
    resourceVersion,
    managedFields: [folded, ...managedFields.filter((entry) => !own.includes(entry))],
  };
  return execution.service.patch(
    copyTarget(execution, { namespace, name }),
    { metadata },
    { fieldManager: MARKS_MANAGER },
  );
}

async function report(
  { execution, step, copy }: Update,
  refusal: ApiError,
  resultWith: (problem: string) => Coded,
): Promise<StepResult> {
  await writeMarks(execution, step.marks, undefined, copy);
  return withEvent('UpdateRefused', refusal, resultWith);
}

async function recreate(update: Update, deletion: Deletion, cause: Explanation): Promise<StepResult> {
  const { execution, manifest, copy } = update;
  const objection = await objectionToCreating(execution, manifest);
  if (objection) return report(update, objection, (problem) => coded('ReplacementRefused', { problem }));

  let gone: boolean;
  try {
    gone = await deleteCopy(execution, deletion, copy.metadata.resourceVersion);
  } catch (error) {
    return { ...refusedAs('DeleteRefused', error), action: 'recreate' };
  }
  const recreated = (reason: string) => coded('Recreated', { propagation: deletion.propagation, reason });
  const stepResult: StepResult = { ...withEvent('Recreated', cause, recreated, copy.metadata.uid), action: 'recreate' };
  if (!gone) return stepResult;
  return makeCopy(execution, manifest).then(
    () => stepResult,
    (error) => ({ ...stepResult, unfinished: { part: 'create', ...resultOfError(error) } }),
  );
}

async function fallBack(
  update: Update,
  fallback: Fallback,
  refusal: ApiError,
  refused: 'apply' | 'put',
): Promise<StepResult> {
  const { execution, step, copy } = update;
  switch (fallback.way) {
    case 'recreate':
      return recreate(update, fallback.deletion, refusal);
    case 'hold':
      // The refusal may be lifted, which would end the hold.
      return { ...(await placeHold(execution, fallback.hold, step.marks, refusal, copy)), retry: true };
    case 'put':
      return refused === 'apply'
        ? write(update, 'put')
        : report(update, refusal, (problem) => coded('Refused', { problem }));
    case 'report':
      return report(update, refusal, (problem) => coded('UpdateRefused', { advice: fallback.advice, problem }));
  }
}

async function write(update: Update, way: 'apply' | 'put'): Promise<StepResult> {
  const { execution, step, copy, manifest } = update;
  const options = { fieldManager: CONTENT_MANAGER };
  let written: KubeObject;
  try {
    written = await (way === 'put'
      ? execution.service.put(asReplacement(manifest, copy), options)
      : execution.service.apply(withPreconditions(manifest, copy), options));
  } catch (refusal) {
    if (!isRefusal(refusal)) throw refusal;
    await assertAuthorized(execution, manifest, way === 'put' ? 'update' : 'patch', refusal);
    const diagnosis = await diagnose(execution, manifest, copy, way);
    if (diagnosis.change === 'invalid') {
      return report(update, diagnosis.objection, (problem) => coded('ContentInvalid', { problem }));
    }
    return fallBack(update, diagnosis.change === 'immutable' ? step.ifImmutable : step.ifRefused, refusal, way);
  }
  await settle(execution, manifest, written);
  return way === 'put'
    ? { ...coded('Replaced', { reason: step.reason }), action: 'replace' }
    : coded('Applied', { reason: step.reason });
}

export async function update(execution: Execution, step: StepOf<'update'>): Promise<StepResult> {
  await addFinalizer(execution);
  const copy = await foldOwnership(execution, await readSameCopy(execution));
  const manifest = desiredCopy(
    execution,
    required(execution.facts.copy, 'copy').place,
    { ...step.marks, uses: step.uses },
    copy,
  );
  const begun = { execution, step, copy, manifest };
  return step.first.way === 'recreate'
    ? recreate(begun, step.first.deletion, step.reason)
    : write(begun, step.first.way);
}
