import { MAX_REQUEST_TARGETS, type SyncRequestStatus } from '@kascade/api';
import { FULL_MASK, hasShard, type Mask, sizeOf } from '../shards/mask.ts';
import { failure, noCounts, type Progress, withResult, writeProgress } from './progress.ts';
import type { Target } from './targets.ts';

/** Twice the time that a failover may take. What is out of sync much later is not what the request was about. */
const RECORDING_MS = 30_000;

/** Adds what is out of sync in those of the served shards that have not recorded yet. */
export function record(earlier: Progress | undefined, served: Mask, outOfSync: Target[]): SyncRequestStatus {
  const progress = earlier ?? { ...noCounts, targets: [], unrecorded: FULL_MASK, begunAt: Date.now(), unsearched: 0n };
  const added = outOfSync.filter(({ shard }) => shard !== undefined && hasShard(progress.unrecorded, shard));
  const targets = [...progress.targets, ...added];
  const unrecorded = progress.unrecorded & ~served;
  if (targets.length <= MAX_REQUEST_TARGETS)
    return writeProgress({ ...progress, total: targets.length, targets, unrecorded }, false);
  const count = `${unrecorded ? 'at least ' : ''}${targets.length}`;
  return failure(
    `${count} objects are out of sync, and a request takes ${MAX_REQUEST_TARGETS}: narrow it with a selector`,
  );
}

export const isOverdue = ({ unrecorded, begunAt }: Progress): boolean =>
  unrecorded !== 0n && Date.now() - begunAt > RECORDING_MS;

/** Goes on without the shards that have not recorded. They count as one failure. */
export const endRecording = (progress: Progress): Progress =>
  withResult(
    { ...progress, total: progress.total + 1, unrecorded: 0n },
    {
      object: `the objects of ${sizeOf(progress.unrecorded)} shards`,
      result: 'failed',
      message: 'no watcher told in time which are out of sync: see that all watchers are ready, and make a new request',
    },
  );
