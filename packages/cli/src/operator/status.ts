import { formatObject, WATCHER_LABEL } from '@kascade/api';
import { connectSides, type Inventory, type SetEntry, type View } from '@kascade/inventory';
import { type Client, leaseKind } from '@kascade/kube';
import { assess, configurationWarnings, decide, type Standing, spendFrom } from '@kascade/rules';
import { addBlockers, type SlowDeletion, slowDeletionOf } from './deletions.ts';
import { type Held, holdOf } from './holds.ts';
import { describeIdleRule, idleRules } from './idle-rules.ts';
import { type About, about } from './layout.ts';
import { missingKinds, type OperatorFlags, requireSet, survey, viewsOf } from './survey.ts';

export type Noted = About & { reason: string };

export interface SetReport {
  name: string;
  ready: boolean;
  /** The reason of the Ready condition, or `Unobserved` if no watcher has taken this spec up. */
  state: string;
  message: string;
  counts: Record<Exclude<Standing, 'unmanaged' | 'conflict'> | 'failing', number>;
  budget?: { max: number; per: string; spent: number; exhausted: boolean };
  holds: Held[];
  deletions: SlowDeletion[];
  failures: Noted[];
  strays: Noted[];
  idleRules: number[];
  warnings: string[];
}

export interface StatusReport {
  agent: string;
  agentNamespace: string;
  /** Those whose Lease is current by this machine's clock. */
  watchers: number;
  sets: SetReport[];
}

const LEASE_SLACK_MS = 10_000;

async function countWatchers(service: Client, { agent, agentNamespace: namespace }: OperatorFlags): Promise<number> {
  const leases = await service.list({ ...leaseKind, namespace }, { labelSelector: `${WATCHER_LABEL}=${agent}` });
  return leases.filter(({ spec }) => {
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

function reportOn(set: SetEntry, all: View[], inventory: Inventory): SetReport {
  const views = all.filter((view) => view.set?.name === set.name);
  const standings = views.map(({ facts, configuration }) => assess(facts, configuration).standing);
  const standing = (wanted: Standing) => views.filter((_, index) => standings[index] === wanted);
  const noted = ({ facts, configuration }: View) => ({
    ...about(facts),
    reason: decide(facts, configuration).step.reason,
  });

  // Only the watcher hears of refusals, and it names the first few.
  const reported = new Map(set.status.failures?.map(({ object, message }) => [object, message]));
  const failures = views.flatMap((view, index) => {
    if (standings[index] === 'conflict') return noted(view);
    const reason = reported.get(formatObject(view.facts.object));
    return reason ? { ...about(view.facts), reason } : [];
  });
  const limit = set.spec.deletionBudget;
  const idle = idleRules(set, views);
  const readiness = readinessOf(set);
  return {
    name: set.name,
    ...readiness,
    counts: {
      synced: standing('synced').length,
      pending: standing('pending').length,
      deleting: standing('deleting').length,
      held: standing('held').length,
      failing: Math.max(failures.length, set.status.failing ?? 0),
      stray: standing('stray').length,
      retained: standing('retained').length,
      hidden: standing('hidden').length,
    },
    budget: limit && {
      ...limit,
      spent: spendFrom(set.status.budget, limit, [], new Date()).spent.length,
      exhausted: set.status.budget?.exhausted === true,
    },
    holds: views.flatMap((view) => holdOf(view) ?? []),
    deletions: views
      .flatMap((view) => slowDeletionOf(view, inventory) ?? [])
      .sort((a, b) => (a.since ?? '9').localeCompare(b.since ?? '9')),
    failures,
    strays: standing('stray').map(noted),
    idleRules: idle,
    warnings: [
      ...missingKinds(inventory, set.kinds.keys()).filter((problem) => !readiness.message.includes(problem)),
      ...idle.map((index) => describeIdleRule(set, index)),
      ...configurationWarnings(set.configuration),
    ],
  };
}

/** How the sets stand, counted afresh from both APIs. It only reads. */
export async function status(name: string | undefined, flags: OperatorFlags): Promise<StatusReport> {
  const sides = connectSides(flags);
  const sets = await survey(flags, sides, { concerns: (set) => !name || set.name === name }, (inventory) => {
    const chosen = name ? [requireSet(inventory, name)] : inventory.catalog.sets;
    const views = viewsOf(inventory);
    return chosen.map((set) => reportOn(set, views, inventory)).sort((a, b) => a.name.localeCompare(b.name));
  });
  await addBlockers(
    sides.service,
    sets.flatMap(({ deletions }) => deletions),
  );
  const { agent, agentNamespace } = flags;
  return { agent, agentNamespace, watchers: await countWatchers(sides.service, flags), sets };
}

export const needsAttention = ({ watchers, sets }: StatusReport): boolean =>
  watchers === 0 || sets.some(({ ready, counts }) => !ready || counts.held + counts.failing + counts.stray > 0);
