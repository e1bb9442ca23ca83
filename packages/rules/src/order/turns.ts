import type { Configuration, Facts, ReasonCode } from '@kascade/api';
import { edgesOf } from '../case.ts';
import type { Rank } from './rank.ts';
import { lacksDependency } from './waits.ts';

/** An object's position among those of its tenant that are coming, or going. */
export interface Turn {
  direction: 'coming' | 'going';
  rank: number;
  /** For a scheduled copy: the minute in which it was scheduled. */
  minute?: number;
  /** For a scheduled copy: the minute in which its deletion was asked for, if that was earlier. */
  askedMinute?: number;
  /** It waits for a dependency. If that is on its way it keeps the others waiting itself, and if not, nothing should. */
  aside?: boolean;
}

const coming: readonly ReasonCode[] = ['no-copy', 'copy-lost', 'awaits-mapping'];
const going: readonly ReasonCode[] = [
  'awaits-lists',
  'awaits-primary',
  'awaits-finalizer',
  'needs-approval',
  'scheduling',
  'scheduled',
  'deletion',
  'terminating',
];
const stray: readonly ReasonCode[] = ['left-as-stray', 'not-requested'];

const minuteOf = (time: string) => Math.floor(Date.parse(time) / 60_000);

/** `code` is the reason of its plan, were it to wait for no turn. Undefined if it delays nobody. */
export function turnOf(facts: Facts, { set }: Configuration, code: ReasonCode, rank: Rank): Turn | undefined {
  const { source, copy } = facts;
  if (!copy) {
    // Guarantee 3. Its finalizer tells of a copy that cannot be seen.
    if (code === 'kind-missing' && source?.deletedAt && source.protected)
      return { direction: 'going', rank: rank.deletion };
    const awaitsItsKind = code === 'kind-missing' && source !== undefined && !source.deletedAt;
    return coming.includes(code) || awaitsItsKind
      ? { direction: 'coming', rank: rank.creation, aside: lacksDependency(facts) }
      : undefined;
  }
  // A stray goes with its Namespace or CRD, and may need its operator for that.
  const goesWithContainer = stray.includes(code) && edgesOf(facts, 'within').length > 0;
  // A dependent that has just gone looks like a stray while its source's watch is ahead of its copy's.
  const awaitsStrays = code === 'needed' && edgesOf(facts, 'needed-by').every(({ state }) => state !== 'live');
  if (!going.includes(code) && !goesWithContainer && !awaitsStrays) return undefined;
  const turn: Turn = { direction: 'going', rank: rank.deletion };
  const { schedule } = copy.marks;
  if (!schedule) return turn;
  const minute = minuteOf(schedule.since);
  // A set's deletion asks for all at once.
  const asked = set?.deleting ? 0 : minuteOf(schedule.sourceDeletedAt ?? schedule.since);
  return { ...turn, minute, askedMinute: asked < minute ? asked : undefined };
}

/**
 * Whether `other` has its turn before `own`. A scheduled copy does not wait for one whose deletion was asked for well
 * after it was scheduled, or a steady flow of deletions would keep it for ever.
 */
export function goesAhead(other: Turn, own: Turn): boolean {
  if (own.direction === 'coming') return !other.aside && other.rank < own.rank;
  return other.rank > own.rank && (other.askedMinute ?? other.minute ?? 0) <= (own.minute ?? Infinity) + 1;
}
