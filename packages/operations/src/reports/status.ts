import { Counts, CUT_OFF_ANNOTATION, formatObject, STARTING_ANNOTATION, WATCHER_LABEL } from '@kascade/api';
import type { SetEntry, Snapshot, View } from '@kascade/inventory';
import { type KubeObject, leaseKind } from '@kascade/kube';
import { assess, configurationWarnings, decide, type SyncStatus, tenantOf } from '@kascade/rules';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { settled } from '../forecast/turns.ts';
import { About, about } from '../names/about.ts';
import { Narrowing, narrow } from '../narrowing.ts';
import { missingKinds, requireSet, survey } from '../survey.ts';
import { attentionFor } from './attention.ts';
import { BudgetReport, budgetReportOf, listBudgetLeases } from './budgets.ts';
import { addBlockers, SlowDeletion, slowDeletionOf } from './deletions.ts';
import { Held, holdOf } from './holds.ts';
import { describeIdleRule, idleRules } from './idle-rules.ts';
import { Scheduled, scheduledOf } from './scheduled.ts';

export const StatusRequest = Narrowing.omit({ kind: true }).extend({
  /** Default: every set. */ set: z.string().optional(),
});
export type StatusRequest = z.infer<typeof StatusRequest>;

export const Noted = About.extend({ reason: z.string() });
export type Noted = z.infer<typeof Noted>;

export const SetReport = z.object({
  name: z.string(),
  ready: z.boolean(),
  /** The reason of the Ready condition, or `Unobserved` if no watcher has taken this spec up. */
  state: z.string(),
  message: z.string(),
  counts: Counts.extend({ pending: z.int(), deleting: z.int(), scheduled: z.int(), hidden: z.int() }),
  budget: BudgetReport.optional(),
  holds: z.array(Held),
  deletions: z.array(SlowDeletion),
  scheduled: z.array(Scheduled),
  /** Sources whose copy waits for another's. */
  waiting: z.array(Noted),
  failures: z.array(Noted),
  strays: z.array(Noted),
  retained: z.array(Noted),
  /** In words, why a person has to act. */
  attention: z.array(z.string()),
  idleRules: z.array(z.int()),
  warnings: z.array(z.string()),
});
export type SetReport = z.infer<typeof SetReport>;

export const StatusReport = z.object({
  agent: z.string(),
  agentNamespace: z.string(),
  /** Those whose Lease is current by this machine's clock, that have listed, and that reach NATS. */
  watchers: z.int(),
  sets: z.array(SetReport),
});
export type StatusReport = z.infer<typeof StatusReport>;

const LEASE_SLACK_MS = 10_000;

export async function countWatchers({ service, agent, agentNamespace: namespace }: Connection): Promise<number> {
  const leases = await service.list({ ...leaseKind, namespace }, { labelSelector: `${WATCHER_LABEL}=${agent}` });
  return leases.filter(({ metadata, spec }) => {
    if (metadata.annotations?.[CUT_OFF_ANNOTATION] || metadata.annotations?.[STARTING_ANNOTATION]) return false;
    const { renewTime = '', leaseDurationSeconds = 0 } = spec as { renewTime?: string; leaseDurationSeconds?: number };
    return Date.parse(renewTime) + leaseDurationSeconds * 1000 + LEASE_SLACK_MS > Date.now();
  }).length;
}

function readinessOf({ status, spec, object }: SetEntry): Pick<SetReport, 'ready' | 'state' | 'message'> {
  const condition = status.conditions?.find(({ type }) => type === 'Ready');
  if (condition && status.observedGeneration === object.metadata.generation)
    return { ready: condition.status === 'True', state: condition.reason, message: condition.message };
  if (spec.suspend) return { ready: false, state: 'Suspended', message: 'the set is suspended' };
  return { ready: false, state: 'Unobserved', message: 'no watcher has taken this spec up yet' };
}

/** `chosen` are those of `all` that were asked about. */
function reportOn(
  set: SetEntry,
  all: View[],
  chosen: View[],
  snapshot: Snapshot,
): Omit<SetReport, 'attention' | 'budget'> {
  const views = chosen.filter((view) => view.set?.name === set.name);
  const assessments = views.map(({ facts, configuration }) => assess(facts, configuration));
  const standing = (wanted: SyncStatus) => views.filter((_, index) => assessments[index]?.status === wanted);
  const noted = ({ facts, configuration }: View) => ({
    ...about(facts),
    reason: decide(facts, configuration).step.reason,
  });

  // Only the watcher hears of refusals, and it names the first few.
  const reported = new Map(set.status.failures?.map(({ object, message }) => [object, message]));
  const failures = views.flatMap((view, index) => {
    const reason = assessments[index]?.problem?.message ?? reported.get(formatObject(view.facts.object));
    return reason ? { ...about(view.facts), reason } : [];
  });
  const idle = idleRules(set, all);
  const readiness = readinessOf(set);
  return {
    name: set.name,
    ...readiness,
    counts: {
      synced: standing('synced').length,
      pending: standing('pending').length,
      deleting: standing('deleting').length,
      held: standing('held').length,
      failing: Math.max(failures.length, (chosen.length === all.length && set.status.failing) || 0),
      stray: standing('stray').length,
      retained: standing('retained').length,
      scheduled: standing('scheduled').length,
      hidden: standing('hidden').length,
    },
    holds: views.flatMap((view) => holdOf(view) ?? []),
    deletions: views
      .flatMap((view) => slowDeletionOf(view, snapshot) ?? [])
      .sort((a, b) => (a.since ?? '9').localeCompare(b.since ?? '9')),
    scheduled: scheduledOf(standing('scheduled')),
    waiting: views
      .filter((_, index) => assessments[index]?.waiting && assessments[index].status === 'pending')
      .map(noted),
    failures,
    strays: standing('stray').map(noted),
    retained: standing('retained').map(noted),
    idleRules: idle,
    warnings: [
      ...missingKinds(snapshot, set.kinds.keys()).filter((problem) => !readiness.message.includes(problem)),
      ...idle.map((index) => describeIdleRule(set, index)),
      ...configurationWarnings(set.configuration, snapshot),
    ],
  };
}

/** How the sets stand in a snapshot. Without `budgetLeases`, only the tenants whose budget is exhausted are known. */
export function setReportsOf(snapshot: Snapshot, request: StatusRequest, budgetLeases: KubeObject[] = []): SetReport[] {
  const sets = request.set ? [requireSet(snapshot, request.set)] : snapshot.catalog.sets;
  const views = snapshot.views().map(settled);
  const chosen = narrow(snapshot, views, request);
  const named = request.workspace ?? request.namespace;
  const tenants = new Set([named, ...chosen.map(({ facts }) => tenantOf(facts.object))]);
  return sets
    .map((set) => {
      const budget = budgetReportOf(set, budgetLeases, (tenant) => named === undefined || tenants.has(tenant));
      const report = { ...reportOn(set, views, chosen, snapshot), budget };
      return { ...report, attention: attentionFor(report) };
    })
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** {@link setReportsOf}, with what no snapshot holds: the watchers, and the dependents that block a deletion. */
export async function status(connection: Connection, request: StatusRequest): Promise<StatusReport> {
  const concerns = ({ name }: SetEntry) => !request.set || name === request.set;
  const leases = await listBudgetLeases(connection);
  const sets = await survey(connection, { concerns }, (snapshot) => setReportsOf(snapshot, request, leases));
  await addBlockers(
    connection,
    sets.flatMap(({ deletions }) => deletions),
  );
  const { agent, agentNamespace } = connection;
  return { agent, agentNamespace, watchers: await countWatchers(connection), sets };
}

export const needsAttention = ({ watchers, sets }: StatusReport): boolean =>
  watchers === 0 || sets.some(({ attention }) => attention.length > 0);
