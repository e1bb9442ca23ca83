import { objectKey } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import {
  countWatchers,
  type InboxItem,
  type LiveSnapshot,
  listBudgetLeases,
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
/** How long a list of the Leases may take, and how long it serves. */
const LEASES_MS = 10_000;

/** Each object counts once, under the status that it is listed with. */
function countsOf({ name, counts }: SetReport, rows: ObjectRow[]): Partial<Record<ObjectStatus, number>> {
  const listed: Partial<Record<ObjectStatus, number>> = {};
  for (const { set, status } of rows) if (set === name) listed[status] = (listed[status] ?? 0) + 1;
  // The watcher counts every failure, and names only the first few.
  return { ...listed, failing: counts.failing };
}

function summarizeSet(report: SetReport, rows: ObjectRow[]) {
  const { name, ready, state, message, budget, warnings, failures, deletions } = report;
  // What waits for another's grace period is in no trouble.
  const scheduled = new Set(report.scheduled.map(({ object }) => objectKey(object)));
  const slowest = deletions.find(
    ({ object, since }) =>
      since && Date.now() - Date.parse(since) > SLOW_DELETION_MS && !scheduled.has(objectKey(object)),
  );
  const counts = countsOf(report, rows);
  return { name, ready, state, message, budget, warnings, counts, failure: failures[0], slowest };
}

const summarizeWaits = (items: InboxItem[]) => ({
  count: items.length,
  tenants: new Set(items.map(({ tenant }) => tenant)).size,
  first: items.find(({ at }) => at)?.at,
});

interface Leases {
  watchers?: number;
  budgets: KubeObject[];
  /** The sets are worth showing even if the Leases cannot be read. */
  problem?: string;
}

/** No snapshot holds the Leases, which count the watchers and what each tenant has spent. */
async function readLeases({ connection }: LiveSnapshot): Promise<Leases> {
  const impatient = { ...connection, service: connection.service.with({ signal: AbortSignal.timeout(LEASES_MS) }) };
  return Promise.all([countWatchers(impatient), listBudgetLeases(impatient)]).then(
    ([watchers, budgets]) => ({ watchers, budgets }),
    (error: Error) => ({ budgets: [], problem: error.message }),
  );
}

export function overviewCalls({ live, rows, inbox, readOnly }: Context) {
  let leases: Leases = { budgets: [] };
  let readAt = 0;
  const setReports = live.throttled((snapshot) => setReportsOf(snapshot, {}, leases.budgets));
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

    overview: reading(z.object({}), async () => {
      if (Date.now() - readAt > LEASES_MS) [leases, readAt] = [await readLeases(live), Date.now()];
      const all = rows();
      return {
        watchers: { count: leases.watchers, problem: leases.problem },
        holds: summarizeWaits(unanswered().filter(({ status }) => status === 'held')),
        scheduled: summarizeWaits(unanswered().filter(({ status }) => status === 'scheduled')),
        sets: setReports().map((report) => summarizeSet(report, all)),
      };
    }),
  };
}
