import { formatObject } from '@kascade/api';
import type { Snapshot, View } from '@kascade/inventory';
import { assess, decide, type SyncStatus } from '@kascade/rules';
import { z } from 'zod';
import { About, about } from '../names/about.ts';

/** The names of a set's counts. */
export type ObjectStatus = Exclude<SyncStatus, 'unmanaged' | 'conflict'> | 'failing' | 'scheduled';

export const ObjectRow = About.extend({
  /** The workspace on kcp, and the namespace elsewhere. */
  tenant: z.string(),
  set: z.string().optional(),
  status: z.custom<ObjectStatus>(),
  /** Why it is not in sync. */
  reason: z.string().optional(),
});
export type ObjectRow = z.infer<typeof ObjectRow>;

/** Undefined for an object that is none of Kascade's. */
export function objectRowOf({ facts, configuration, set }: View): ObjectRow | undefined {
  const { status, problem } = assess(facts, configuration);
  if (status === 'unmanaged') return undefined;
  const { object, workspacePath } = facts;
  const row = { ...about(facts), tenant: workspacePath ?? (object.workspace || object.namespace), set: set?.name };

  // Only the watcher hears of refusals, and it names the first few.
  const failure = problem?.message ?? set?.status.failures?.find((it) => it.object === formatObject(object))?.message;
  if (failure && status !== 'held') return { ...row, status: 'failing', reason: failure };
  if (status === 'synced') return { ...row, status };
  const { reason } = decide(facts, configuration).step;
  return { ...row, status: status === 'conflict' ? 'failing' : status, reason };
}

export const objectRowsOf = (snapshot: Snapshot): ObjectRow[] =>
  snapshot.views().flatMap((view) => objectRowOf(view) ?? []);
