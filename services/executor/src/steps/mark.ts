import { formatPlace, type Hold, type Marks, markKeys, type StepOf, SYNCAGENT_FINALIZER, sameJson } from '@kascade/api';
import {
  asPatch,
  holdEntries,
  joinEntries,
  linkEntries,
  MARKS_MANAGER,
  type MarkEntries,
  markEntries,
} from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { verifiedSource } from '../guards/stale-step.ts';
import { copyTarget, type Ending, type Job, required } from '../job.ts';
import { type Cause, news } from '../news.ts';
import { protect, release } from './finalizer.ts';

const targetOf = ({ facts }: Job) => required(facts.copy ?? facts.occupant, 'copy');

/** Writes entries on the copy or the occupant, if it is still as the Decision saw it, or as `read` since. */
async function writeEntries(job: Job, entries: MarkEntries, read?: KubeObject): Promise<void> {
  const { place, uid, resourceVersion } = { ...targetOf(job), ...read?.metadata };
  const patch = { metadata: { ...asPatch(entries), uid, resourceVersion } };
  const written = await job.service.patch(copyTarget(job, place), patch, { fieldManager: MARKS_MANAGER });
  if (job.facts.copy) job.left.copy = written.metadata.resourceVersion;
}

/** Brings the marks to these, and the hold to this one or to none. A hold that stays keeps its approval. */
export async function writeMarks(job: Job, marks: Marks | undefined, hold?: Hold, read?: KubeObject): Promise<void> {
  const target = targetOf(job);
  const holdStays = hold ? target.hold?.id === hold.id : !target.hold && !target.approved;
  if (holdStays && sameJson(marks, job.facts.copy?.marks)) return;
  await writeEntries(job, joinEntries(marks && markEntries(marks), holdStays ? undefined : holdEntries(hold)), read);
}

export async function mark(job: Job, step: StepOf<'mark'>): Promise<Ending> {
  if (step.protect) await protect(job);
  await writeMarks(job, step.marks);
  return { result: 'done', message: step.reason };
}

export async function placeHold(
  job: Job,
  hold: Hold,
  marks: Marks | undefined,
  cause: Cause,
  read?: KubeObject,
): Promise<Ending> {
  await writeMarks(job, marks, hold, read);
  const lead = `the ${hold.step} is held until an operator approves it: ${hold.reason}; `;
  return { result: 'held', repeated: targetOf(job).hold?.id === hold.id, ...news('Held', lead, cause, hold.id) };
}

export async function hold(job: Job, step: StepOf<'hold'>): Promise<Ending> {
  if (step.protect) await protect(job);
  return placeHold(job, step.hold, step.marks, step.reason);
}

/** The mark comes first: a copy is kept on purpose before its source is released. */
export async function keep(job: Job, step: StepOf<'keep'>): Promise<Ending> {
  await writeMarks(job, step.marks);
  if (step.release) await release(job);
  const message = `the copy is ${step.marks.state === 'stray' ? 'a stray' : 'retained'}: ${step.reason}`;
  return { result: 'done', message };
}

/** Only links the object. Its content is brought in line by the update that follows, under that step's own policy. */
export async function adopt(job: Job, step: StepOf<'adopt'>): Promise<Ending> {
  const { object, occupant } = job.facts;
  const { place } = targetOf(job);
  // api-syncagent does not link the copies of related objects.
  const legacy = occupant?.link?.legacy ?? (occupant && step.marks.related);
  await protect(job, { inherit: legacy && verifiedSource(job).metadata.finalizers?.includes(SYNCAGENT_FINALIZER) });
  const unwritten = occupant && { annotations: { [markKeys.digest]: undefined, [markKeys.storedDigest]: undefined } };
  await writeEntries(
    job,
    joinEntries(linkEntries(job.agent, object, place), markEntries(step.marks), holdEntries(), unwritten),
  );
  const message = `adopted ${formatPlace(place)}`;
  return { result: 'done', message: step.reason, event: { reason: 'Adopted', message, normal: true } };
}
