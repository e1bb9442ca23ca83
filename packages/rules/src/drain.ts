import type { Configuration, Facts } from '@kascade/api';
import { mustLeaveOwners } from './graph/owners.ts';
import { primaryKindsOf } from './selection.ts';

/** Whether a set that is letting go of a kind is done with this object: no unretained copy is left, and no finalizer. */
export function isDrained(facts: Facts, configuration: Configuration): boolean {
  const { source, copy } = facts;
  const { set } = configuration;
  if (source?.protected) return false;
  if (!copy) return true;
  if (copy.marks.state !== 'retained' || mustLeaveOwners(facts, configuration)) return false;
  // A retained primary is watched for as long as its set copies related objects that it uses.
  return !set || set.deleting || !copy.marks.uses?.some(({ kind }) => primaryKindsOf(set.spec, kind).length > 0);
}
