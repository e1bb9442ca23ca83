import { formatObject, type SyncRequestStatus } from '@kascade/api';
import type { SyncStatus } from '@kascade/rules';
import { commonFailureOf } from './failures.ts';
import type { Unsettled } from './status-cache.ts';
import { parseTarget, type Target } from './targets.ts';

const MAX_RESULTS = 20;

export type TargetResult = SyncRequestStatus['results'][number];

/** What is known now of the object that a target stood for. */
export interface Whereabouts {
  /** Absent if the object has gone, or cannot be seen. */
  status?: SyncStatus;
  unsettled?: Unsettled;
  name?: string;
}

export interface Evidence {
  /** By state: the targets that ended without the step that was asked for. */
  ended: Map<string, TargetResult>;
  /** By state. */
  outOfSync: Map<string, Unsettled>;
  /** Undefined while it is too early to tell. */
  whereaboutsOf(target: Target): Whereabouts | undefined;
}

type Progress = TargetResult | { result: 'done' } | { result: 'pending'; unsettled?: Unsettled };

function progressOf(target: Target, { ended, outOfSync, whereaboutsOf }: Evidence): Progress {
  const result = ended.get(target.state);
  if (result) return result;
  if (outOfSync.has(target.state)) return { result: 'pending', unsettled: outOfSync.get(target.state) };

  // The object is no longer as it was, which does not mean that the step was taken.
  const whereabouts = whereaboutsOf(target);
  if (!whereabouts) return { result: 'pending' };
  const { status, unsettled, name: object = 'an object' } = whereabouts;
  if (status === 'hidden') return { object, result: 'failed', message: 'its source cannot be seen' };
  if (!target.wanted) return { result: 'done' };
  if (!status) return { object, result: 'skipped', message: 'it has gone, or cannot be seen' };

  // A re-create changes the state as the old copy goes, and is not done until there is a new one.
  if (!unsettled || unsettled.copyUid || (status !== 'pending' && status !== 'conflict')) return { result: 'done' };
  const failure = commonFailureOf(unsettled);
  return failure
    ? { object: formatObject(unsettled.object), result: 'failed', message: failure.message }
    : { result: 'pending' };
}

type Counts = Omit<SyncRequestStatus, 'phase' | 'message'>;

/** Counts the targets that have ended since the status was written. */
export function advance(status: SyncRequestStatus, evidence: Evidence): Counts {
  const next = { ...status, held: 0, pending: [] as string[], results: [...status.results] };
  for (const text of status.pending) {
    const progress = progressOf(parseTarget(text), evidence);
    if (progress.result === 'pending') {
      next.pending.push(text);
      // An earlier hold counts only once the object has been decided under this request.
      const decided = progress.unsettled?.request !== undefined || status.phase === 'Held';
      if (progress.unsettled?.status === 'held' && decided) next.held++;
    } else {
      next[progress.result]++;
      if (progress.result !== 'done' && next.results.length < MAX_RESULTS) next.results.push(progress);
    }
  }
  return next;
}

export function conclude(counts: Counts, suspended: boolean): SyncRequestStatus {
  const { total, done, held, skipped, failed, pending } = counts;
  const phase = pending.length > held ? 'Running' : held > 0 ? 'Held' : failed > 0 ? 'Failed' : 'Succeeded';
  const summary =
    total === 0
      ? 'nothing was out of sync'
      : `${done} done, ${held} held, ${skipped} skipped and ${failed} failed, of ${total}`;
  return { ...counts, phase, message: suspended && phase === 'Running' ? `${summary}; the set is suspended` : summary };
}
