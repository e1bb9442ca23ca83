import { coded, formatPlace, type Hold, type Marks, markKeys, type StepOf, sameJson } from '@kascade/api';
import {
  ADOPTED_UNDER_MUTATION,
  asPatch,
  entryAt,
  holdEntries,
  joinEntries,
  linkEntries,
  MARKS_MANAGER,
  type MarkEntries,
  markEntries,
} from '@kascade/inventory';
import { hasCode, type KubeObject } from '@kascade/kube';
import { selectingResource } from '@kascade/rules';
import { retryOnConflict } from '../contention.ts';
import { copyTarget, type Execution, required, type StepResult } from '../execution.ts';
import { assertKindStays } from '../guards/crd-deletion.ts';
import { assertAbsenceIsReal } from '../guards/narrowed-claim.ts';
import { removeOwners } from '../guards/owned-copies.ts';
import { assertAdoptable } from '../guards/owned-occupant.ts';
import { readSameCopy } from '../guards/stale-step.ts';
import { type Explanation, resultOfError, withEvent } from '../results.ts';
import { readSyncagentRecord } from '../syncagent-state.ts';
import { addFinalizer, removeFinalizer } from './finalizer.ts';

const targetOf = ({ facts }: Execution) => required(facts.copy ?? facts.occupant, 'copy');

/** Writes entries on the copy or the occupant, if it is still as the Decision saw it, or as `read` since. */
async function writeEntries(execution: Execution, entries: MarkEntries, read?: KubeObject): Promise<void> {
  const written = await retryOnConflict(async (isRetry) => {
    const latest = isRetry ? await readSameCopy(execution) : read;
    const { place, uid, resourceVersion } = { ...targetOf(execution), ...latest?.metadata };
    const patch = { metadata: { ...asPatch(entries), uid, resourceVersion } };
    return execution.service.patch(copyTarget(execution, place), patch, { fieldManager: MARKS_MANAGER });
  });
  if (execution.facts.copy) execution.left.copy = written.metadata.resourceVersion;
}

/** Shorter than any record of a source's policy. It reads as damaged, which holds destructive steps. */
const LOST_POLICY = '?';

const areAnnotationsFull = (error: unknown) =>
  hasCode(error, 422) &&
  error.status?.details?.causes?.some(
    ({ reason, field }) => reason === 'FieldValueTooLong' && field === 'metadata.annotations',
  );

/** Brings the marks to these, and the hold to this one or to none. A hold that stays keeps its approval. */
export async function writeMarks(
  execution: Execution,
  marks: Marks | undefined,
  hold?: Hold,
  read?: KubeObject,
): Promise<void> {
  const target = targetOf(execution);
  const holdStays = hold ? target.hold?.id === hold.id : !target.hold && !target.approved;
  if (holdStays && sameJson(marks, execution.facts.copy?.marks)) return;
  const write = (entries: MarkEntries | undefined) =>
    writeEntries(execution, joinEntries(entries, holdStays ? undefined : holdEntries(hold)), read);
  await write(marks && markEntries(marks)).catch((error) => {
    // Lack of room must keep no copy from being retained or held, which is what lets its source or its set go.
    if (!marks || !(marks.state || hold) || !areAnnotationsFull(error)) throw error;
    return write({ labels: markEntries(marks).labels, annotations: { [markKeys.policy]: LOST_POLICY } });
  });
}

export async function mark(execution: Execution, step: StepOf<'mark'>): Promise<StepResult> {
  if (step.protect) await addFinalizer(execution);
  if (step.code !== 'inheritance') await writeMarks(execution, step.marks);
  const event = step.code === 'returned' ? { reason: 'Restored', message: step.reason, normal: true } : undefined;
  return { ...coded('Marked', { reason: step.reason }), event };
}

export async function placeHold(
  execution: Execution,
  hold: Hold,
  marks: Marks | undefined,
  cause: Explanation,
  read?: KubeObject,
): Promise<StepResult> {
  await writeMarks(execution, marks, hold, read);
  const held = (reason: string) => coded('Held', { step: hold.step, policy: hold.reason, reason });
  return { ...withEvent('Held', cause, held, hold.id), repeated: targetOf(execution).hold?.id === hold.id };
}

export async function hold(execution: Execution, step: StepOf<'hold'>): Promise<StepResult> {
  if (step.protect) await addFinalizer(execution);
  return placeHold(execution, step.hold, step.marks, step.reason);
}

/** The mark says that the copy has left its owners, and that it is kept on purpose. Only then is its source released. */
export async function keep(execution: Execution, step: StepOf<'keep'>): Promise<StepResult> {
  if (step.leaveOwners)
    await removeOwners(execution.service, copyTarget(execution, targetOf(execution).place), step.leaveOwners);
  await writeMarks(execution, step.marks);
  if (step.release) await removeFinalizer(execution);
  return coded(step.marks.state === 'stray' ? 'LeftAsStray' : 'Retained', { reason: step.reason });
}

/** The mark comes first here too, since it is the only order that the copy will ever get to go. */
export async function schedule(execution: Execution, step: StepOf<'schedule'>): Promise<StepResult> {
  const { at } = required(step.marks.schedule, 'schedule');
  await Promise.all([assertKindStays(execution), assertAbsenceIsReal(execution)]);
  await writeMarks(execution, step.marks);
  const message = `the copy stays until ${at}, and a source of this name gets it back until then`;
  const scheduled = {
    ...coded('Scheduled', { at, reason: step.reason }),
    event: { reason: 'Scheduled', message, normal: true },
  };
  if (!step.release) return scheduled;
  return removeFinalizer(execution).then(
    () => scheduled,
    (error) => ({ ...scheduled, unfinished: { part: 'release', ...resultOfError(error) } }),
  );
}

/** Kascade has not written an occupant's content, whatever marks it bears. api-syncagent may have, and kept a record. */
async function provenanceOfOccupant(execution: Execution): Promise<Partial<MarkEntries>> {
  const { facts, verified } = execution;
  const resource = verified?.set && selectingResource(verified.set.spec, facts);
  const entry = resource ?? entryAt(verified?.set, facts.mapped?.relation)?.relation;
  const keepsEdits = resource?.drift === 'keep';
  const record = keepsEdits && facts.occupant?.link?.legacy ? await readSyncagentRecord(execution) : undefined;
  return {
    annotations: {
      [markKeys.digest]: undefined,
      [markKeys.storedDigest]: undefined,
      [markKeys.fields]: record?.toString(),
      [markKeys.unmutated]: entry?.mutation?.spec?.length ? ADOPTED_UNDER_MUTATION : undefined,
    },
  };
}

/** Only links the object. Its content is brought in line by the update that follows, under that step's own policy. */
export async function adopt(execution: Execution, step: StepOf<'adopt'>): Promise<StepResult> {
  const { object, occupant } = execution.facts;
  const { place } = targetOf(execution);
  if (occupant) await assertAdoptable(execution, occupant, step);
  // api-syncagent does not link the copies of related objects.
  const legacy = occupant?.link?.legacy ?? (occupant && step.marks.related);
  const unwritten = occupant && (await provenanceOfOccupant(execution));
  await addFinalizer(execution, { adopts: legacy });
  await writeEntries(
    execution,
    joinEntries(linkEntries(execution.agent, object, place), markEntries(step.marks), holdEntries(), unwritten),
  );
  const message = `adopted ${formatPlace(place)}`;
  return { ...coded('Adopted', { reason: step.reason }), event: { reason: 'Adopted', message, normal: true } };
}
