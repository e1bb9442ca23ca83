import type { SetEntry, Tracker } from '@kascade/inventory';
import { Gauge, type Registry } from '@kascade/runtime';
import { countOf, type Failures } from './failures.ts';
import type { Queue } from './queue.ts';
import { readinessOf } from './readiness.ts';
import { BURST_WINDOW_MINUTES, type RecentDeletions } from './recent-deletions.ts';
import { exhaustedBudgets } from './set-topics.ts';
import type { Shards } from './shards.ts';
import type { Scheduled, StatusCache } from './status-cache.ts';

type Sample = [labels: Record<string, string>, value: number];

interface Measured {
  tracker: Tracker;
  statusCache: StatusCache;
  failures: Failures;
  recentDeletions: RecentDeletions;
  queue: Queue;
  shards: Shards;
}

/** A copy whose time has passed waits for something else, such as another copy or an approval. */
function secondsToNext(scheduled: Scheduled[]): number {
  const seconds = scheduled.map(({ schedule }) => Math.ceil((Date.parse(schedule.at) - Date.now()) / 1000));
  return seconds.reduce((least, it) => (it > 0 ? Math.min(least, it) : least), Number.POSITIVE_INFINITY);
}

/** Every replica reports the whole agent's objects, so take the `max` over replicas. The queue and shards are its own. */
export function exposeMetrics(
  registry: Registry,
  { tracker, statusCache, failures, recentDeletions, queue, shards }: Measured,
): void {
  const gauge = (name: string, help: string, labelNames: string[], samples: () => Sample[]) =>
    new Gauge({
      name,
      help,
      labelNames,
      registers: [registry],
      collect() {
        this.reset();
        for (const [labels, value] of samples()) this.set(labels, value);
      },
    });
  const allSets = () => tracker.inventory.snapshot.catalog.sets;
  const gaugeOfSets = (name: string, help: string, measure: (set: SetEntry) => number) =>
    gauge(name, help, ['set'], () => allSets().map((set) => [{ set: set.name }, measure(set)]));
  const sets = () => [...new Set([...statusCache.tallies()].map(({ set }) => set))];

  gauge('kascade_objects', 'Objects by set and standing, such as synced, held or stray', ['set', 'standing'], () =>
    [...statusCache.tallies()].map(({ set, status, count }) => [{ set, standing: status }, count]),
  );
  gauge('kascade_failing_objects', 'Objects that do not converge', ['set'], () => {
    const all = failures.all();
    return sets().map((set) => [{ set }, countOf(all.filter((group) => group.set === set))]);
  });
  gauge('kascade_failure_causes', 'Objects that do not converge, by the code of the cause', ['set', 'code'], () =>
    failures.all().map(({ set, code, count }) => [{ set, code }, count]),
  );
  gauge(
    'kascade_oldest_pending_deletion_seconds',
    'Age of the oldest deleted source that is neither released nor held',
    [],
    () => {
      let oldest = Date.now();
      for (const { deletedAt, status } of statusCache.unsettled.values()) {
        if (deletedAt && status !== 'held') oldest = Math.min(oldest, Date.parse(deletedAt));
      }
      return [[{}, Math.round((Date.now() - oldest) / 1000)]];
    },
  );
  gauge('kascade_set_ready', "1 if a set is ready, else 0, with its condition's reason", ['set', 'reason'], () =>
    allSets().map((set) => {
      const { status, reason } = readinessOf(tracker, set);
      return [{ set: set.name, reason }, Number(status === 'True')];
    }),
  );
  gaugeOfSets(
    'kascade_exhausted_budgets',
    "Deletion budgets that are exhausted: the set's own, or its tenants'",
    ({ status }) => exhaustedBudgets(status).length,
  );
  gaugeOfSets(
    'kascade_budget_holds',
    'Copies that an exhausted deletion budget holds',
    ({ name }) => statusCache.unsettledIn(name).filter(({ hold }) => hold?.budget).length,
  );
  gaugeOfSets(
    'kascade_recent_deletions',
    `Objects whose copies were deleted, re-created or scheduled in the last ${BURST_WINDOW_MINUTES} minutes`,
    ({ name }) => recentDeletions.in(name).length,
  );
  gauge('kascade_deletion_burst_threshold', 'This many recent deletions in one set are a burst', [], () => [
    [{}, recentDeletions.threshold],
  ]);
  gaugeOfSets('kascade_next_grace_period_end_seconds', 'Time until the next grace period ends, or +Inf', ({ name }) =>
    secondsToNext(statusCache.scheduledIn(name)),
  );
  gauge('kascade_watcher_backlog', 'Objects that wait for their turn or their Outcome', [], () => [
    [{}, queue.backlog],
  ]);
  gauge('kascade_watcher_shards', 'Shards that this replica serves', [], () => [[{}, shards.served.size]]);
}
