import type { Configuration, Facts, Marks, RemovalCause, Resource, Source } from '@kascade/api';
import { belongingOf } from './belonging.ts';
import { hasKind, wantedKindOf } from './content-state.ts';
import { keptForOf } from './graph/users.ts';
import { usesToRecord } from './graph/uses.ts';
import { isExcluded, relatesKind, resourcesOfKind, selectingResource } from './selection.ts';

export interface Wanted {
  wanted: true;
  source: Source;
  /** Absent if it is wanted only because a primary refers to it. */
  resource?: Resource;
  marks: Marks;
}

export type Fate = Wanted | { wanted: false; cause: RemovalCause };

/** Whether the object should have a copy. No sync option has a say in this: they govern the steps that follow. */
export function fateOf(facts: Facts, { set }: Configuration): Fate {
  const { object, source, copy, users } = facts;
  const unwanted = (cause: RemovalCause): Fate => ({ wanted: false, cause });
  if (!set) return unwanted('dropped');
  const belonging = belongingOf(facts);
  // A primary that names an owned object needs it under that name, whoever else makes one.
  const isNeeded = belonging !== 'made-by-cluster' && (copy?.marks.related || users?.live);
  if (belonging && !isNeeded) return unwanted(belonging);
  if (set.deleting) return unwanted('set-deleted');

  const related = relatesKind(set.spec, object, 'source');
  if (source && !source.deletedAt) {
    const resource = selectingResource(set.spec, facts);
    if (resource || (related && users && users.live + users.leaving > 0)) {
      const marks = {
        set: set.name,
        policy: source.policy,
        uses: usesToRecord(facts, resource, source),
        related: resource ? undefined : true,
        keptFor: keptForOf(facts),
      };
      return { wanted: true, source, resource, marks };
    }
  }

  if (copy && !(copy.marks.related ? related : resourcesOfKind(set.spec, object).length > 0))
    return unwanted('dropped');
  if (facts.hidden) return unwanted('hidden');
  if (!source && !facts.outrun) return unwanted('vanished');
  if (!source || source.deletedAt) return unwanted(facts.kindTerminating ? 'kind-deleted' : 'source-deleted');
  if (copy?.marks.related) return unwanted('unreferenced');
  return unwanted(isExcluded(set.spec, facts) ? 'excluded' : 'deselected');
}

/** The set sends status back, or on to a related copy, and the two sides differ in it. */
export function isStatusBehind(facts: Facts, { set }: Configuration): boolean {
  const { object, source, copy, mapped } = facts;
  if (!set || !source || !copy || copy.marks.state || mapped?.statusFailure || mapped?.waiting) return false;
  if (mapped?.relation) return mapped.copyStatus !== undefined && mapped.copyStatus !== (copy.statusDigest ?? '');
  if ((source.statusDigest ?? '') === (mapped?.status ?? copy.statusDigest ?? '')) return false;
  const resource = selectingResource(set.spec, facts);
  // The entry's steps were not written for the status of another kind.
  return resource?.syncStatus === true && hasKind(copy, object, wantedKindOf(object, resource, mapped));
}
