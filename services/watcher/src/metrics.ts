import { Gauge, type Registry } from '@kascade/runtime';
import { countOf, type Failures } from './failures.ts';
import type { Queue } from './queue.ts';
import type { Shards } from './shards.ts';
import type { StatusCache } from './status-cache.ts';

type Sample = [labels: Record<string, string>, value: number];

/** Every replica reports the whole agent's objects, so take the `max` over replicas. The queue and shards are its own. */
export function exposeMetrics(
  registry: Registry,
  statusCache: StatusCache,
  failures: Failures,
  queue: Queue,
  shards: Shards,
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
  gauge('kascade_watcher_backlog', 'Objects that wait for their turn or their Outcome', [], () => [
    [{}, queue.backlog],
  ]);
  gauge('kascade_watcher_shards', 'Shards that this replica serves', [], () => [[{}, shards.owned.size]]);
}
