import type { SyncRequestStatus } from '@kascade/api';
import { FULL_MASK, formatMask, type Mask, parseMask, sizeOf } from '../shards/mask.ts';
import { formatTarget, parseTarget, type Target } from './targets.ts';

const MAX_RESULTS = 20;

/** Entries of `pending` that are no targets. A field of their own would be pruned under an older CRD. */
const UNRECORDED = /^unrecorded\.([0-9a-f]{1,64})\.(\d+)$/;
const UNSEARCHED = /^unsearched\.([0-9a-f]{1,64})$/;

export type TargetResult = SyncRequestStatus['results'][number];

/** The status of an open request, taken apart. */
export interface Progress extends Pick<SyncRequestStatus, 'total' | 'done' | 'skipped' | 'failed' | 'results'> {
  /** Those that are still to do. */
  targets: Target[];
  /** The shards that have yet to record their targets. */
  unrecorded: Mask;
  /** While there are some: when the first ones were recorded, in ms since the epoch. */
  begunAt: number;
  /** While some targets name no shard: the shards that have yet to be searched for them. */
  unsearched: Mask;
}

export const noCounts = { total: 0, done: 0, skipped: 0, failed: 0, results: [] };

export function readProgress({ phase, total, done, skipped, failed, results, pending }: SyncRequestStatus): Progress {
  const progress: Progress = {
    total,
    done,
    skipped,
    failed,
    results,
    targets: [],
    unrecorded: 0n,
    begunAt: 0,
    unsearched: FULL_MASK,
  };
  for (const text of pending) {
    const [, unrecorded, begunAt] = UNRECORDED.exec(text) ?? [];
    const [, unsearched] = UNSEARCHED.exec(text) ?? [];
    if (unrecorded) Object.assign(progress, { unrecorded: parseMask(unrecorded), begunAt: Number(begunAt) });
    else if (unsearched) progress.unsearched = parseMask(unsearched);
    // An older release marks no target as held.
    else progress.targets.push({ ...parseTarget(text), ...(phase === 'Held' && { held: true }) });
  }
  return progress.targets.some(namesNoShard) ? progress : { ...progress, unsearched: 0n };
}

const namesNoShard = ({ shard }: Target) => shard === undefined;

function summaryOf({ total, done, skipped, failed, unrecorded }: Progress, held: number): string {
  if (unrecorded) return `waiting for the watchers of ${sizeOf(unrecorded)} shards to tell what is out of sync`;
  if (total === 0) return 'nothing was out of sync';
  return `${done} done, ${held} held, ${skipped} skipped and ${failed} failed, of ${total}`;
}

export function writeProgress(progress: Progress, suspended: boolean): SyncRequestStatus {
  const { targets, unrecorded, begunAt, unsearched, ...counts } = progress;
  const held = targets.filter((target) => target.held).length;
  const isRunning = unrecorded !== 0n || targets.length > held;
  const phase = isRunning ? 'Running' : held > 0 ? 'Held' : counts.failed > 0 ? 'Failed' : 'Succeeded';
  const pending = [
    ...(unrecorded ? [`unrecorded.${formatMask(unrecorded)}.${begunAt}`] : []),
    ...(targets.some(namesNoShard) ? [`unsearched.${formatMask(unsearched)}`] : []),
    ...targets.map(formatTarget),
  ];
  const message = `${summaryOf(progress, held)}${suspended && isRunning ? '; the set is suspended' : ''}`;
  return { ...counts, held, pending, phase, message };
}

export const withResult = (progress: Progress, result: TargetResult): Progress => ({
  ...progress,
  [result.result]: progress[result.result] + 1,
  results: [...progress.results, result].slice(0, MAX_RESULTS),
});

/** Ends a request as a whole. */
export const failure = (message: string, earlier?: SyncRequestStatus): SyncRequestStatus => ({
  ...(earlier ?? { ...noCounts, held: 0 }),
  phase: 'Failed',
  message,
  pending: [],
});
