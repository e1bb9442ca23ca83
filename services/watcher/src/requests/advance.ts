import { formatObject } from '@kascade/api';
import type { SyncStatus } from '@kascade/rules';
import { commonFailureOf } from '../failures.ts';
import { hasShard, type Mask } from '../shards/mask.ts';
import type { Unsettled } from '../status-cache.ts';
import { type Progress, type TargetResult, withResult } from './progress.ts';
import type { Target } from './targets.ts';

/** What is known now of the object that a target stood for. */
export interface Whereabouts {
  /** Absent if the object has gone, or cannot be seen. */
  status?: SyncStatus;
  unsettled?: Unsettled;
  name?: string;
}

/** What one replica knows. */
export interface Evidence {
  served: Mask;
  /** By state: the targets that ended without the step that was asked for. */
  ended: Map<string, TargetResult>;
  /** By state. */
  outOfSync: Map<string, Unsettled>;
  /** Undefined while it is too early to tell. */
  whereaboutsOf(target: Target): Whereabouts | undefined;
  /** For a target that names no shard: its shard, if it is an object of this replica's. Absent while that is listing. */
  shardOf?(target: Target): number | undefined;
}

type Standing = TargetResult | { result: 'done' } | { result: 'pending'; unsettled?: Unsettled };

function standingOf(target: Target, { ended, outOfSync, whereaboutsOf }: Evidence): Standing {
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

/** Gives this replica's shards to those targets of an older release that are in them. */
function claim(progress: Progress, { served, shardOf }: Evidence): Progress {
  if (!progress.unsearched || !shardOf) return progress;
  const targets = progress.targets.map((it) => (it.shard === undefined ? { ...it, shard: shardOf(it) } : it));
  return { ...progress, targets, unsearched: progress.unsearched & ~served };
}

/** Counts the targets of the served shards that have ended since the status was written. */
export function advance(earlier: Progress, evidence: Evidence): Progress {
  const { targets, ...rest } = claim(earlier, evidence);
  let next: Progress = { ...rest, targets: [] };
  // One that is found in no shard has gone, and any replica can count it.
  const isOwn = ({ shard }: Target) => (shard === undefined ? !rest.unsearched : hasShard(evidence.served, shard));
  for (const target of targets) {
    const standing = isOwn(target) ? standingOf(target, evidence) : undefined;
    if (!standing) next.targets.push(target);
    else if (standing.result === 'done') next.done++;
    else if (standing.result !== 'pending') next = withResult(next, standing);
    else {
      // An earlier hold counts only once the object has been decided under this request.
      const decided = standing.unsettled?.request !== undefined || target.held;
      next.targets.push({ ...target, held: standing.unsettled?.status === 'held' && decided });
    }
  }
  return next;
}
