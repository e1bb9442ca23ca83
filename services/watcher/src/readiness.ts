import { kindKey } from '@kascade/api';
import { kindsInSpec, type SetEntry, sightOf, type Tracker } from '@kascade/inventory';

const MAX_NAMED = 5;

export interface Readiness {
  status: 'True' | 'False';
  reason: string;
  message: string;
}

/** What keeps one kind of a set from being served, with the reason of the condition. */
function* problemsOf({ inventory, troubles }: Tracker, set: SetEntry): Iterable<[string, string]> {
  if (set.problem) yield ['Invalid', `the spec cannot be read, so nothing is written: ${set.problem}`];
  if (set.spec.suspend) yield ['Suspended', `the set is suspended${set.deleting ? ', so its deletion waits' : ''}`];
  if (set.deleting) yield ['Draining', 'the set is being deleted'];
  for (const trouble of troubles.values()) yield ['Unreachable', trouble];

  for (const [key, kind] of set.kinds) {
    const shelf = inventory.shelves.get(key);
    if (!shelf) continue;
    for (const { side, state, message } of shelf.gaps) {
      const advice =
        side === 'source' && inventory.workspaces
          ? ' (does the APIExport export it, or have a permission claim for it?)'
          : '';
      yield state === 'missing' ? ['KindMissing', `${message}${advice}`] : ['ListFailed', message];
    }
    if (!kindsInSpec(set.spec).some((it) => kindKey(it) === key)) continue;
    if (shelf.kind.apiVersion !== kind.apiVersion) {
      yield [
        'VersionConflict',
        `${kind.kind} is copied as ${shelf.kind.apiVersion}, the version that an older set names`,
      ];
    }
    const unclaimed = [...(inventory.workspaces?.byName ?? [])]
      .filter(
        ([name, { endpoint, deleting }]) =>
          !deleting &&
          shelf.sourceFeeds.get(endpoint)?.state === 'listed' &&
          sightOf(shelf, inventory.workspaces, name) === 'none',
      )
      .map(([name, { path }]) => (path ? `${path} (${name})` : name))
      .sort();
    if (unclaimed.length > 0) {
      const more = unclaimed.length > MAX_NAMED ? ` and ${unclaimed.length - MAX_NAMED} more` : '';
      yield [
        'ClaimMissing',
        `the permission claim for ${shelf.plural} is not accepted in ${unclaimed.slice(0, MAX_NAMED).join(', ')}${more}`,
      ];
    }
  }
}

/** A set's Ready condition. Objects that fail are counted, and do not make it false. */
export function readinessOf(tracker: Tracker, set: SetEntry): Readiness {
  const problems = [...problemsOf(tracker, set)];
  const [first] = problems;
  if (first)
    return {
      status: 'False',
      reason: first[0],
      message: [...new Set(problems.map(([, text]) => text))].join('; ').slice(0, 4000),
    };
  const unbound = tracker.inventory.workspaces?.byName.size === 0;
  return {
    status: 'True',
    reason: 'Watching',
    message: unbound ? 'no workspace is bound yet' : 'every kind is watched on both sides',
  };
}
