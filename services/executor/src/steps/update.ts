import {
  type Coded,
  coded,
  type Deletion,
  type Fallback,
  formatPlace,
  type Place,
  type StepOf,
  type Warning,
} from '@kascade/api';
import { bringsAuthorsChange, changesOfUpdate, claimedOwnership, MARKS_MANAGER } from '@kascade/inventory';
import type { ApiError, KubeObject } from '@kascade/kube';
import { sendAllocating } from '../allocations.ts';
import { retryOnConflict } from '../contention.ts';
import { copyTarget, type Execution, required, type StepResult } from '../execution.ts';
import { assertScopeFits } from '../guards/scope-mismatch.ts';
import { readSameCopy } from '../guards/stale-step.ts';
import { type Desired, newCopy, originOf, type Revision, revisionOf } from '../manifest.ts';
import { assertAuthorized, diagnose, isRefusal, objectionToCreating } from '../refusal.ts';
import { type Explanation, refusedAs, resultOfError, withEvent } from '../results.ts';
import { sendResize, sendUpdate, type Way } from '../writes.ts';
import { makeCopy, makeNamespace, settle } from './create.ts';
import { deleteCopy } from './delete.ts';
import { addFinalizer } from './finalizer.ts';
import { hold, placeHold, writeMarks } from './mark.ts';

interface Recreation {
  execution: Execution;
  step: StepOf<'update'>;
  revision: Pick<Revision, 'copy'>;
  /** The copy as a re-create would make it. */
  replacement(): Desired;
}

interface Update extends Recreation {
  revision: Revision;
  /** It has been refused and diagnosed once already. */
  isRepeat?: boolean;
}

/** Takes over the fields that the update must be able to remove. It changes only managedFields. */
async function claimFields(execution: Execution, place: Place, copy: KubeObject): Promise<KubeObject> {
  const managedFields = claimedOwnership({ ...originOf(execution, place, copy), copy });
  if (!managedFields) return copy;
  const { resourceVersion } = copy.metadata;
  const patch = { metadata: { resourceVersion, managedFields } };
  return execution.service.patch(copyTarget(execution, place), patch, { fieldManager: MARKS_MANAGER });
}

async function report(
  { execution, step, revision }: Recreation,
  refusal: ApiError,
  resultWith: (problem: string) => Coded,
): Promise<StepResult> {
  await writeMarks(execution, step.marks, undefined, revision.copy);
  return withEvent('UpdateRefused', refusal, resultWith);
}

/** Guarantee 4, in the part that takes content to tell. An approval, a request and an adoption each ask for it. */
function mayRecreate({ execution: { facts }, revision }: Update, deletion: Deletion): boolean {
  const isAsked = deletion.approval !== undefined || facts.request?.force || !facts.copy?.digest;
  return isAsked || bringsAuthorsChange(revision);
}

async function recreate(update: Recreation, deletion: Deletion, cause: Explanation): Promise<StepResult> {
  const { execution } = update;
  const { copy } = update.revision;
  const replacement = update.replacement();
  const objection = await objectionToCreating(execution, replacement.manifest);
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
  return makeCopy(execution, replacement).then(
    () => stepResult,
    (error) => ({ ...stepResult, unfinished: { part: 'create', ...resultOfError(error) } }),
  );
}

async function fallBack(update: Update, fallback: Fallback, refusal: ApiError, refused: Way): Promise<StepResult> {
  const { execution, step } = update;
  const { copy } = update.revision;
  switch (fallback.way) {
    case 'recreate':
      // A freeze that ended between the refusal and the dry runs looks like a refusal of this very change.
      if (!update.isRepeat) return write({ ...update, isRepeat: true }, refused);
      return mayRecreate(update, fallback.deletion)
        ? recreate(update, fallback.deletion, refusal)
        : report(update, refusal, (problem) => coded('NotTheAuthorsChange', { problem }));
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

async function afterRefusal(update: Update, refusal: ApiError, way: Way): Promise<StepResult> {
  const { execution, step, revision } = update;
  await assertAuthorized(execution, revision.manifest, way === 'put' ? 'update' : 'patch', refusal);
  const diagnosis = await diagnose(execution, revision, update.replacement().manifest, way);
  switch (diagnosis.change) {
    case 'frozen':
      // The marks would be refused as well.
      return withEvent('UpdateRefused', diagnosis.objection, (problem) => coded('UpdatesFrozen', { problem }));
    case 'invalid':
      return report(update, diagnosis.objection, (problem) => coded('ContentInvalid', { problem }));
    case 'immutable':
      return fallBack(update, step.ifImmutable, refusal, way);
    case 'other':
      return fallBack(update, step.ifRefused, refusal, way);
  }
}

async function write(update: Update, way: Way): Promise<StepResult> {
  const { execution, step, revision } = update;
  let sent: { reply: KubeObject; event?: Warning };
  try {
    sent = await sendAllocating(revision, revision, (it) => sendUpdate(execution, it, way));
  } catch (refusal) {
    if (!isRefusal(refusal)) throw refusal;
    return afterRefusal(update, refusal, way);
  }
  await settle(execution, revision, sent.reply);
  const told = sent.event && { event: sent.event };
  return way === 'put'
    ? { ...coded('Replaced', { reason: step.reason }), ...told, action: 'replace' }
    : { ...coded('Applied', { reason: step.reason }), ...told };
}

/** The new copy has a place of its own, which must be free before the old one goes. */
async function changeKind(
  execution: Execution,
  step: StepOf<'update'>,
  place: Place,
  copy: KubeObject,
): Promise<StepResult> {
  const { deletion } = required(step.first.way === 'recreate' ? step.first : undefined, 'deletion');
  const target = copyTarget(execution, place);
  await assertScopeFits(execution.service, target, 'service cluster');
  if (await execution.service.get(target, { metadataOnly: true }))
    return coded('PlaceTaken', { place: `${target.kind} ${formatPlace(place)}` });
  // A dry run needs it.
  if (place.namespace && place.namespace !== copy.metadata.namespace) await makeNamespace(execution, place);
  const replacement = () => newCopy(execution, place, { ...step.marks, uses: step.uses }, copy);
  return recreate({ execution, step, revision: { copy }, replacement }, deletion, step.reason);
}

async function readAndUpdate(execution: Execution, step: StepOf<'update'>): Promise<StepResult> {
  const read = await readSameCopy(execution);
  if (step.place) return changeKind(execution, step, step.place, read);
  const { place } = required(execution.facts.copy, 'copy');
  let copy: KubeObject;
  try {
    copy = await claimFields(execution, place, read);
    if (step.first.way !== 'recreate')
      copy = await sendResize(execution, { ...originOf(execution, place, copy), copy });
  } catch (error) {
    return refusedAs('UpdateRefused', error);
  }
  const marks = { ...step.marks, uses: step.uses };
  const revision = revisionOf(execution, copy, marks);
  const begun = { execution, step, revision, replacement: () => newCopy(execution, place, marks, copy) };

  const { first } = step;
  if (first.way !== 'recreate') return write(begun, first.way);
  return mayRecreate(begun, first.deletion) ? recreate(begun, first.deletion, step.reason) : write(begun, 'apply');
}

export async function update(execution: Execution, step: StepOf<'update'>): Promise<StepResult> {
  await addFinalizer(execution);
  return retryOnConflict(() => readAndUpdate(execution, step));
}

/**
 * Digests also differ for a field that is left to the copy, which takes content to tell. An update that changes no field
 * needs neither a PUT nor a re-create, so nobody is asked: an apply brings the marks up to date.
 */
export async function holdUnlessSame(execution: Execution, step: StepOf<'hold'>): Promise<StepResult> {
  const { marks, reason } = step;
  const holdsUpdate = marks && execution.facts.copy?.digest && ['replace', 'recreate'].includes(step.hold.step);
  if (!holdsUpdate || step.code === 'other-kind') return hold(execution, step);
  const revision = revisionOf(execution, await readSameCopy(execution), marks);
  if (changesOfUpdate(revision.content, revision).length > 0) return hold(execution, step);

  const held = { way: 'hold', hold: step.hold } as const;
  const ways = { first: { way: 'apply' }, ifImmutable: held, ifRefused: held } as const;
  return {
    action: 'update',
    ...(await update(execution, { action: 'update', reason, marks, uses: marks.uses, ...ways })),
  };
}
