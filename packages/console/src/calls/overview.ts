import {
  countWatchers,
  type InboxItem,
  type LiveSnapshot,
  type ObjectRow,
  type ObjectStatus,
  type SetReport,
  setReportsOf,
} from '@kascade/operations';
import { z } from 'zod';
import { reading } from '../call.ts';
import type { Context } from './context.ts';

/** A deletion that has taken longer than this is brought to a person's notice. */
const SLOW_DELETION_MS = 5 * 60_000;

/** Each object counts once, under the status that it is listed with. */
function countsOf({ name, counts }: SetReport, rows: ObjectRow[]): Partial<Record<ObjectStatus, number>> {
  const listed: Partial<Record<ObjectStatus, number>> = {};
  for (const { set, status } of rows) if (set === name) listed[status] = (listed[status] ?? 0) + 1;
  // The watcher counts every failure, and names only the first few.
  return { ...listed, failing: counts.failing };
}

function summarizeSet(report: SetReport, rows: ObjectRow[]) {
  const { name, ready, state, message, budget, warnings, failures, deletions } = report;
  const slowest = deletions.find(({ since }) => since && Date.now() - Date.parse(since) > SLOW_DELETION_MS);
  const counts = countsOf(report, rows);
  return { name, ready, state, message, budget, warnings, counts, failure: failures[0], slowest };
}

const summarizeWaits = (items: InboxItem[]) => ({
  count: items.length,
  tenants: new Set(items.map(({ tenant }) => tenant)).size,
  first: items.find(({ at }) => at)?.at,
});

/** The sets are worth showing even if the Leases cannot be read. */
const watchersOf = ({ connection }: LiveSnapshot): Promise<{ count?: number; problem?: string }> =>
  countWatchers({ ...connection, service: connection.service.with({ signal: AbortSignal.timeout(5000) }) }).then(
    (count) => ({ count }),
    (error: Error) => ({ problem: error.message }),
  );

export function overviewCalls({ live, rows, inbox, readOnly }: Context) {
  const setReports = live.throttled((snapshot) => setReportsOf(snapshot, {}));
  const unanswered = () => inbox().filter(({ approved }) => !approved);
  return {
    state: reading(z.object({}), () => ({
      agent: live.connection.agent,
      agentNamespace: live.connection.agentNamespace,
      ...live.coverage(),
      readOnly,
      sets: live.snapshot.catalog.sets.map(({ name }) => name).sort(),
      waiting: unanswered().length,
    })),

    overview: reading(z.object({}), async () => ({
      watchers: await watchersOf(live),
      holds: summarizeWaits(unanswered().filter(({ status }) => status === 'held')),
      scheduled: summarizeWaits(unanswered().filter(({ status }) => status === 'scheduled')),
      sets: setReports().map((report) => summarizeSet(report, rows())),
    })),
  };
}
