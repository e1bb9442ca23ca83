import type { Configuration, EdgeOf, Facts, ReasonCode } from '@kascade/api';
import { edgesOf } from '../case.ts';
import { referencesOf } from './primary.ts';

/**
 * The reasons that lead to a source's release. A related object with any other keeps its finalizer: it is still wanted,
 * or a stray, or another primary has yet to go and will wait for it in its turn.
 */
const leadsToRelease: readonly (ReasonCode | undefined)[] = [
  'left-as-stray',
  'retention',
  'retained',
  'still-used',
  'holds-kept-copy',
  'awaits-lists',
  'awaits-related',
  'awaits-finalizer',
  'needed-for-good',
  'settling-deletions',
  'goes-later',
  'scheduling',
  'scheduled',
  'needs-approval',
  'deletion',
  'terminating',
  'release',
  'hold-ended',
];

/** A related object that goes before its primary's source. In a ring nobody waits. */
export const goesFirst = ({ code, finalizer, ring }: EdgeOf<'related'>): boolean =>
  code === 'withdrawal' || (finalizer === true && !ring && leadsToRelease.includes(code));

/** A primary's source is released last: on kcp, the agent's access to its related objects may end with it. */
export function awaitsRelated(facts: Facts, configuration: Configuration): boolean {
  const { source, copy, gaps } = facts;
  if (!source?.protected) return false;
  if (edgesOf(facts, 'keeps-access-to').length > 0) return true;
  if (!referencesOf(facts, configuration)) return false;
  // Who is the last to use a related object is only known once the copy is dealt with.
  if (copy && !copy.marks.state) return true;
  if (gaps?.some(({ holds }) => holds === 'related')) return true;
  // Nothing is deleted, and each related source is released on its own.
  const { set } = configuration;
  if (set?.deleting && set.spec.garbageCollect?.onSetDelete !== 'delete') return false;
  return edgesOf(facts, 'related').some(goesFirst);
}
