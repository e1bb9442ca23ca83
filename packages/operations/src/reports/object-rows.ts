import { addressOf, type Facts, formatObject, type Schedule } from '@kascade/api';
import type { SetEntry, Snapshot, View } from '@kascade/inventory';
import { assess, decide, type SyncStatus, scheduleOf, tenantOf } from '@kascade/rules';
import { z } from 'zod';
import { About, about } from '../names/about.ts';

/** The names of a set's counts. */
export type ObjectStatus = Exclude<SyncStatus, 'unmanaged' | 'conflict'> | 'failing';

export const ObjectRow = About.extend({
  /** The workspace on kcp, and the namespace elsewhere. */
  tenant: z.string(),
  set: z.string().optional(),
  /** Its copy, if that has another kind, namespace or name. */
  copy: z.object({ kind: z.string(), namespace: z.string(), name: z.string() }).optional(),
  status: z.custom<ObjectStatus>(),
  /** Why it is not in sync. */
  reason: z.string().optional(),
  /** The agent has something to write for it, which it may be failing at. */
  stepDue: z.boolean().optional(),
});
export type ObjectRow = z.infer<typeof ObjectRow>;

/** The mark of a copy that can still be had back, even if its time has come and it waits for another. */
export const openScheduleOf = (facts: Facts): Schedule | undefined =>
  facts.copy?.deletedAt ? undefined : scheduleOf(facts);

function otherAddressOf({ object, copy }: Facts): ObjectRow['copy'] {
  const address = copy && addressOf(object, copy.place);
  return address && (['kind', 'namespace', 'name'] as const).some((it) => address[it] !== object[it])
    ? address
    : undefined;
}

/** Undefined for an object that is none of Kascade's. */
export function objectRowOf({ facts, configuration, set }: View): ObjectRow | undefined {
  const { status, problem } = assess(facts, configuration);
  if (status === 'unmanaged') return undefined;
  const { object, workspacePath } = facts;
  const row = {
    ...about(facts),
    tenant: workspacePath ?? tenantOf(object),
    set: set?.name,
    copy: otherAddressOf(facts),
  };

  if (problem && status !== 'held') return { ...row, status: 'failing', reason: problem.message };
  if (status === 'synced') return { ...row, status };
  const { reason, action } = decide(facts, configuration).step;
  const schedule = openScheduleOf(facts);
  if (schedule && status !== 'held')
    return { ...row, status: 'scheduled', reason: reason.replace(`, and the copy goes at ${schedule.at}`, '') };
  const stepDue = action !== 'none' && ['pending', 'deleting'].includes(status);
  return { ...row, status: status === 'conflict' ? 'failing' : status, reason, stepDue };
}

/** Marks the rows that the sets' status names as failing. Only the watcher hears of refusals. */
function withNamedFailures(rows: ObjectRow[], { catalog }: Snapshot): ObjectRow[] {
  const failures = new Map(
    catalog.sets.flatMap(({ status }) => status.failures ?? []).map((it) => [it.object, it.message]),
  );
  if (failures.size === 0) return rows;
  return rows.map((row) => {
    const reason = row.status !== 'held' && failures.get(formatObject(row.object));
    return reason ? { ...row, status: 'failing', reason, stepDue: undefined } : row;
  });
}

/** How many more objects a set counts as failing than these rows do. */
export const unnamedFailures = (rows: ObjectRow[], { name, status }: SetEntry): number =>
  Math.max(0, (status.failing ?? 0) - rows.filter((row) => row.set === name && row.status === 'failing').length);

/**
 * Marks the failing rows among all. A status names only the first few, but a step that is due is either about to be
 * taken or fails. So where a set counts as many more failures as it has such steps, those are the ones.
 */
export function withFailures(all: ObjectRow[], snapshot: Snapshot): ObjectRow[] {
  const rows = withNamedFailures(all, snapshot);
  const stuck = new Set(
    snapshot.catalog.sets.flatMap((set) => {
      const due = set.status.failing ? rows.filter((row) => row.set === set.name && row.stepDue) : [];
      return due.length > 0 && due.length <= unnamedFailures(rows, set) ? due : [];
    }),
  );
  if (stuck.size === 0) return rows;
  return rows.map((row) =>
    stuck.has(row)
      ? { ...row, status: 'failing', reason: `${row.reason}, and its step fails: its timeline says why` }
      : row,
  );
}
