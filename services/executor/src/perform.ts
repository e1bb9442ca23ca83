import type { Step } from '@kascade/api';
import { hasCode } from '@kascade/kube';
import { verify, verifyConfiguration } from './guards/stale-step.ts';
import { type Ending, type Job, Stale } from './job.ts';
import { summaryOf } from './news.ts';
import { isRefusal } from './refusal.ts';
import { create } from './steps/create.ts';
import { remove } from './steps/delete.ts';
import { assertNoCopy, release, verifyByProtecting } from './steps/finalizer.ts';
import { adopt, hold, keep, mark } from './steps/mark.ts';
import { sendBack, withdraw } from './steps/send-back.ts';
import { sendStatusBack } from './steps/status.ts';
import { update } from './steps/update.ts';

async function performStep(job: Job, step: Step): Promise<Ending> {
  const { syncStatus, warnings } = job.decision.plan;
  if (step.action === 'delete') return remove(job, step);
  const { source } = job.facts;
  // A retry reads the source instead, so that one that is written to all the time still gets its copy.
  const isNew = step.action === 'create' && source && !source.protected && job.decision.observation.attempt === 0;
  if (isNew) await verifyByProtecting(job, source);
  else if (step.action !== 'none' || syncStatus) await verify(job);
  else if (warnings.length > 0) await verifyConfiguration(job);

  switch (step.action) {
    case 'none':
      return { result: 'nothing', message: step.reason };
    case 'create':
      return create(job, step);
    case 'update':
      return update(job, step);
    case 'mark':
      return mark(job, step);
    case 'hold':
      return hold(job, step);
    case 'adopt':
      return adopt(job, step);
    case 'keep':
      return keep(job, step);
    case 'release':
      if (step.vacant) await assertNoCopy(job, step.vacant);
      await release(job);
      return { result: 'done', message: `released the source: ${step.reason}` };
    case 'send-back':
      return sendBack(job);
    case 'withdraw':
      return withdraw(job);
  }
}

/** A precondition that a server finds broken is as stale as one that a guard does. */
export function endingOf(error: unknown): Ending {
  const message = summaryOf(error as Error);
  if (error instanceof Stale || hasCode(error, 404, 409)) return { result: 'stale', message };
  return { result: isRefusal(error) ? 'refused' : 'failed', message };
}

/** Carries out a plan: its step, then the status. */
export async function perform(job: Job): Promise<Ending> {
  const { step, syncStatus } = job.decision.plan;
  const ending = await performStep(job, step);
  if (!syncStatus || ending.action === 'recreate') return ending;
  const alone = ending.result === 'nothing';
  return sendStatusBack(job).then(
    () => (alone ? { result: 'done', message: 'sent the status back' } : ending),
    (error) => (alone ? endingOf(error) : { ...ending, retry: true }),
  );
}
