import { type Configuration, type EdgeOf, type Facts, formatPlace, type Gap, kindKey, type Users } from '@kascade/api';
import { edgesOf } from '../case.ts';
import { lifeCycleOf } from './life-cycle.ts';

const MAX_SAMPLE = 8;

/** The primary's mapping needs the copy at another place than it is at, so it has no use for this one. */
export const needsElsewhere = ({ place }: EdgeOf<'used-by'>, copy: Facts['copy']): boolean =>
  place !== undefined && copy !== undefined && formatPlace(place) !== formatPlace(copy.place);

/** The primaries that have a say over a related object. A name past a list's limit keeps a copy, and makes none. */
export const activeUsers = (facts: Pick<Facts, 'edges' | 'copy'>): EdgeOf<'used-by'>[] =>
  edgesOf(facts, 'used-by').filter(
    (it) => it.state !== 'gone' && (facts.copy ? !needsElsewhere(it, facts.copy) : !it.overflow),
  );

/** The sets whose primaries want a related object copied. */
export const referringSets = (facts: Pick<Facts, 'edges' | 'copy'>): (string | undefined)[] =>
  activeUsers(facts).flatMap(({ state, set }) => (state === 'live' || state === 'leaving' ? set : []));

const primaryGaps = ({ gaps = [] }: Facts): Gap[] => gaps.filter(({ holds }) => holds === 'primaries');

/** Counts a related object's primaries. Undefined if it has none. */
export function usersOf(facts: Facts, configuration: Configuration): Users | undefined {
  const remembered = facts.copy?.marks.keptFor;
  const gaps = primaryGaps(facts);
  const users: Users = { live: 0, leaving: 0, kept: 0, sample: [] };
  const kinds = new Set(remembered?.filter((kind) => gaps.some((gap) => gap.kind === kind)));

  // Guarantee 3. A kind that used the copy, and can no longer be seen, is taken to use it still.
  const unseen = gaps.filter(({ kind, state }) => state !== 'unlisted' && (remembered?.includes(kind) ?? true));
  if (facts.copy) users.kept = unseen.length;

  for (const { object, state, ring, hidden, count = 1 } of activeUsers(facts)) {
    // Primaries that refer to each other in a ring must not wait for each other.
    if (state === 'gone' || (ring && state === 'leaving' && lifeCycleOf(facts, configuration) === 'leaving')) continue;
    users[state] = (users[state] ?? 0) + count;
    // Guarantee 3. Its author may have deleted both, and then the primary's copy goes first.
    if (hidden && (!facts.source || facts.source.deletedAt)) users.kept += count;
    kinds.add(kindKey(object));
    if (state === 'live' && users.sample.length < MAX_SAMPLE) users.sample.push(object);
  }
  if (kinds.size > 0) users.kinds = [...kinds].sort();
  return users.kinds || users.kept > 0 ? users : undefined;
}

/** What a related copy remembers of its primaries. */
export const keptForOf = ({ users }: Facts): string[] | undefined => users?.kinds ?? users?.retainedKinds;
