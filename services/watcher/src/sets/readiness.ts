import { publisherKeys } from '@kascade/api';
import { brokenExpressionsOf, type KindStatus, type SetEntry, type Snapshot, type Tracker } from '@kascade/inventory';
import { namesKind } from '@kascade/rules';
import type { SetCensus } from '../summaries/census.ts';

const MAX_NAMED = 5;

export interface Readiness {
  status: 'True' | 'False';
  reason: string;
  message: string;
}

/** What keeps one kind of a set from being served, with the reason of the condition. */
function* problemsOf({ inventory: { snapshot }, troubles }: Tracker, set: SetEntry): Iterable<[string, string]> {
  if (set.problem) yield ['Invalid', `the spec cannot be read, so nothing is written: ${set.problem}`];
  for (const problem of brokenExpressionsOf(set)) yield ['InvalidMapping', problem];
  if (set.spec.suspend) yield ['Suspended', `the set is suspended${set.deleting ? ', so its deletion waits' : ''}`];
  if (set.deleting) yield ['Draining', 'the set is being deleted'];
  const publishError = set.object.metadata.annotations?.[publisherKeys.error];
  if (publishError) yield ['PublishFailed', `its PublishedResource is not applied: ${publishError}`];
  for (const trouble of troubles.values()) yield ['Unreachable', trouble];

  for (const [key, kind] of set.kinds) {
    const status = snapshot.kind(key);
    if (!status) continue;
    for (const { side, state, message } of status.problems) {
      const mayLackClaim = side === 'source' && state === 'missing' && snapshot.onKcp;
      const advice = mayLackClaim ? ' (does the APIExport export it, or have a permission claim for it?)' : '';
      yield state === 'failed' ? ['ListFailed', message] : ['KindMissing', `${message}${advice}`];
    }
    if (!namesKind(set.spec, kind)) continue;
    const { apiVersion } = status.kind;
    if (apiVersion !== kind.apiVersion)
      yield ['VersionConflict', `${kind.kind} is copied as ${apiVersion}, the version that an older set names`];
    const unclaimed = unclaimedWorkspaces(snapshot, status);
    if (unclaimed.length > 0) {
      const more = unclaimed.length > MAX_NAMED ? ` and ${unclaimed.length - MAX_NAMED} more` : '';
      const named = `${unclaimed.slice(0, MAX_NAMED).join(', ')}${more}`;
      yield ['ClaimMissing', `the permission claim for ${status.plural} is not accepted in ${named}`];
    }
  }
}

function unclaimedWorkspaces(snapshot: Snapshot, { kind, sources }: KindStatus): string[] {
  return snapshot
    .workspaces()
    .filter(({ deletedAt, endpoint }) => !deletedAt && sources.get(endpoint)?.state === 'listed')
    .filter(({ workspace }) => snapshot.visibility(kind, workspace) === 'unclaimed')
    .map(({ workspace, path }) => (path ? `${path} (${workspace})` : workspace))
    .sort();
}

/** A set's Ready condition. Objects that fail are counted, and do not make it false. */
export function readinessOf(tracker: Tracker, set: SetEntry, census: SetCensus): Readiness {
  const problems = [...problemsOf(tracker, set), ...census.problems];
  const [first] = problems;
  if (first)
    return {
      status: 'False',
      reason: first[0],
      message: [...new Set(problems.map(([, text]) => text))].join('; ').slice(0, 4000),
    };
  const { snapshot } = tracker.inventory;
  const unbound = snapshot.onKcp && snapshot.workspaces().length === 0;
  return {
    status: 'True',
    reason: 'Watching',
    message: unbound ? 'no workspace is bound yet' : 'every kind is watched on both sides',
  };
}
