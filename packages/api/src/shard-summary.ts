import { z } from 'zod';
import { CopyKind } from './copy-set.ts';
import { FailureGroup } from './failure-note.ts';

/** On a watcher replica's Lease: its {@link ShardSummary}, as JSON. */
export const SUMMARY_ANNOTATION = 'kascade.dev/summary';
/** On the Lease of a watcher replica that cannot reach NATS. */
export const CUT_OFF_ANNOTATION = 'kascade.dev/cut-off';
/** On the Lease of a watcher that has started, and has yet to join. */
export const STARTING_ANNOTATION = 'kascade.dev/starting';

/** How a set's objects stand. */
export const SetTotals = z.object({
  /** By sync status. */
  objects: z.record(z.string(), z.int()),
  failures: z.array(FailureGroup).optional(),
  budgetHolds: z.int().optional(),
  /** When the next grace period ends, in ms since the epoch. */
  graceEndsAt: z.number().optional(),
  asksForOrder: z.boolean().optional(),
});
export type SetTotals = z.infer<typeof SetTotals>;

/** What a set's status and finalizer wait for. Leaving a part out never lets anything go. */
export const SetFindings = z.object({
  /** A digest of the set's UID, configuration and recorded kinds. Absent while a list that it needs is pending. */
  basis: z.string().optional(),
  /** Why one of those lists fails. */
  problem: z.string().optional(),
  /** By key: the unwanted kinds that have stayed drained, each with the kinds of the retained copies that are left. */
  drained: z.record(z.string(), z.array(z.string())).optional(),
  /** Where a kind has several counterparts: those of which the set has copies. */
  usedCopyKinds: z.array(CopyKind).optional(),
  /** By key: those on record that have stayed out of use. */
  unusedCopyKinds: z.array(z.string()).optional(),
  /** The set's budget has had an approval, and holds no copy. */
  budgetClear: z.boolean().optional(),
  /** The tenants of whose own budgets that is true. */
  clearTenants: z.array(z.string()).optional(),
});
export type SetFindings = z.infer<typeof SetFindings>;

export const SetSummary = z.object({ set: z.string(), ...SetTotals.shape, ...SetFindings.shape });
export type SetSummary = z.infer<typeof SetSummary>;

/** What one replica knows of the shards that it serves. */
export const ShardSummary = z.object({
  /** A bit for each shard, in hexadecimal. */
  shards: z.string().regex(/^[0-9a-f]{1,64}$/),
  /** When the oldest source was deleted that is neither released nor held, in ms since the epoch. */
  oldestDeletionAt: z.number().optional(),
  sets: z.array(SetSummary),
  /** Not all sets fit. The others follow at the next renewals. */
  partial: z.boolean().optional(),
});
export type ShardSummary = z.infer<typeof ShardSummary>;

/** Undefined if it is damaged. Its replica writes it anew at the next renewal. */
export function parseShardSummary(text: string): ShardSummary | undefined {
  try {
    return ShardSummary.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
