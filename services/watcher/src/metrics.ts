import type { SetTotals } from '@kascade/api';
import type { SetEntry, Tracker } from '@kascade/inventory';
import { Gauge, type Registry } from '@kascade/runtime';
import { countOf } from './failures.ts';
import type { Queue } from './queue.ts';
import { readinessOf } from './sets/readiness.ts';
import { BURST_WINDOW_MINUTES, type RecentDeletions } from './sets/recent-deletions.ts';
import { exhaustedBudgets } from './sets/set-topics.ts';
import type { Shards } from './shards/shards.ts';
import type { Census } from './summaries/census.ts';

type Sample = [labels: Record<string, string>, value: number];

interface Measured {
  tracker: Tracker;
  census: Census;
  recentDeletions: RecentDeletions;
  queue: Queue;
  shards: Shards;
}

const secondsUntil = (at: number | undefined): number =>
  at !== undefined && at > Date.now() ? Math.ceil((at - Date.now()) / 1000) : Number.POSITIVE_INFINITY;

/** Every replica reports the whole agent's objects, so take the `max` over replicas. The queue and shards are its own. */
export function exposeMetrics(registry: Registry, { tracker, census, recentDeletions, queue, shards }: Measured): void {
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
  const gaugeOfTotals = (name: string, help: string, labelNames: string[], samples: (totals: SetTotals) => Sample[]) =>
    gauge(name, help, ['set', ...labelNames], () =>
      allSets().flatMap((set) => {
        const { totals } = census.of(set);
        return (totals ? samples(totals) : []).map(([labels, value]): Sample => [{ set: set.name, ...labels }, value]);
      }),
    );

  // The gauges are collected in this order, so the first counts for all.
  gauge(
    'kascade_oldest_pending_deletion_seconds',
    'Age of the oldest deleted source that is neither released nor held',
    [],
    () => {
      census.count();
      const now = Date.now();
      return [[{}, Math.max(0, Math.round((now - (census.oldestDeletionAt ?? now)) / 1000))]];
    },
  );
  gaugeOfTotals(
    'kascade_objects',
    'Objects by set and standing, such as synced, held or stray',
    ['standing'],
    ({ objects }) => Object.entries(objects).map(([standing, count]) => [{ standing }, count]),
  );
  gaugeOfTotals('kascade_failing_objects', 'Objects that do not converge', [], ({ failures = [] }) => [
    [{}, countOf(failures)],
  ]);
  gaugeOfTotals(
    'kascade_failure_causes',
    'Objects that do not converge, by the code of the cause',
    ['code'],
    ({ failures = [] }) => failures.map(({ code, count }) => [{ code }, count]),
  );
  gauge('kascade_set_ready', "1 if a set is ready, else 0, with its condition's reason", ['set', 'reason'], () =>
    allSets().map((set) => {
      const { status, reason } = readinessOf(tracker, set, census.of(set));
      return [{ set: set.name, reason }, Number(status === 'True')];
    }),
  );
  gaugeOfSets(
    'kascade_exhausted_budgets',
    "Deletion budgets that are exhausted: the set's own, or its tenants'",
    ({ status }) => exhaustedBudgets(status).length,
  );
  gaugeOfTotals('kascade_budget_holds', 'Copies that an exhausted deletion budget holds', [], ({ budgetHolds = 0 }) => [
    [{}, budgetHolds],
  ]);
  gaugeOfSets(
    'kascade_recent_deletions',
    `Objects whose copies were deleted, re-created or scheduled in the last ${BURST_WINDOW_MINUTES} minutes`,
    ({ name }) => recentDeletions.in(name).length,
  );
  gauge('kascade_deletion_burst_threshold', 'This many recent deletions in one set are a burst', [], () => [
    [{}, recentDeletions.threshold],
  ]);
  gaugeOfTotals(
    'kascade_next_grace_period_end_seconds',
    'Time until the next grace period ends, or +Inf',
    [],
    ({ graceEndsAt }) => [[{}, secondsUntil(graceEndsAt)]],
  );
  gauge('kascade_watcher_backlog', 'Objects that wait for their turn or their Outcome', [], () => [
    [{}, queue.backlog],
  ]);
  gauge('kascade_watcher_shards', 'Shards that this replica serves', [], () => [[{}, shards.served.size]]);
}
