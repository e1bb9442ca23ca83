import type { FailureGroup, SetTotals } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import { merged } from '../failures.ts';
import type { StatusCache } from '../status-cache.ts';

export interface Totals {
  /** By name. */
  sets: Map<string, SetTotals>;
  oldestDeletionAt: number | undefined;
}

export const earliest = (...times: (number | undefined)[]): number | undefined =>
  times.reduce(
    (least, time) => (least === undefined || (time !== undefined && time < least) ? time : least),
    undefined,
  );

/** Of the served shards. */
export function ownTotals(sets: readonly SetEntry[], statusCache: StatusCache, failures: FailureGroup[]): Totals {
  const totals = new Map(sets.map(({ name }): [string, SetTotals] => [name, { objects: {} }]));
  const amend = (set: string | undefined, change: (totals: SetTotals) => Partial<SetTotals>) => {
    const found = totals.get(set ?? '');
    if (found) Object.assign(found, change(found));
  };

  for (const { set, status, count } of statusCache.tallies())
    amend(set, ({ objects }) => ({ objects: { ...objects, [status]: count } }));
  for (const group of failures) amend(group.set, ({ failures = [] }) => ({ failures: [...failures, group] }));
  for (const set of statusCache.setsAskedForOrder()) amend(set, () => ({ asksForOrder: true }));
  for (const { set, schedule } of statusCache.scheduled.values()) {
    // A copy whose time has passed waits for something else, such as another copy or an approval.
    const at = Date.parse(schedule.at);
    if (at > Date.now()) amend(set, ({ graceEndsAt }) => ({ graceEndsAt: earliest(graceEndsAt, at) }));
  }
  let oldestDeletionAt: number | undefined;
  for (const { set, hold, deletedAt, status } of statusCache.unsettled.values()) {
    if (hold?.budget) amend(set, ({ budgetHolds = 0 }) => ({ budgetHolds: budgetHolds + 1 }));
    if (deletedAt && status !== 'held') oldestDeletionAt = earliest(oldestDeletionAt, Date.parse(deletedAt));
  }
  return { sets: totals, oldestDeletionAt };
}

/** The parts must have no shard in common. */
export function sumOf(parts: SetTotals[]): SetTotals {
  const objects: SetTotals['objects'] = {};
  for (const [status, count] of parts.flatMap((part) => Object.entries(part.objects)))
    objects[status] = (objects[status] ?? 0) + count;
  return {
    objects,
    failures: merged(parts.flatMap(({ failures = [] }) => failures)),
    budgetHolds: parts.reduce((sum, { budgetHolds = 0 }) => sum + budgetHolds, 0),
    graceEndsAt: earliest(...parts.map(({ graceEndsAt }) => graceEndsAt)),
    asksForOrder: parts.some(({ asksForOrder }) => asksForOrder),
  };
}
