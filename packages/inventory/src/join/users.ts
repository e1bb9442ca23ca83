import { type Facts, kindKey, type Users } from '@kascade/api';
import { matchesLabels, policyOf } from '@kascade/rules';
import { mayReferTo, type Referrer, type Relations } from './relations.ts';
import type { Pair } from './shelf.ts';

const MAX_SAMPLE = 8;

/** Whether a primary refers to a source-origin object, by its name or its labels. */
export const uses = ({ primary }: Pair, used: Pick<Facts, 'object' | 'source' | 'copy'>): boolean =>
  primary?.uses.some(
    (use) => mayReferTo(use, used.object) && (!use.selector || matchesLabels(use.selector, policyOf(used)?.labels)),
  ) === true;

/** The primaries that use a source-origin object, in whatever state. */
export const usersOf = (relations: Relations, used: Pair): Referrer[] =>
  relations.referrersOf(used.object).filter((referrer) => referrer !== used && uses(referrer, used));

/**
 * Whether `user` uses `used`, directly or through others. Primaries can refer to each other in a ring, and must not
 * then wait for each other.
 */
export function leadsTo(relations: Relations, user: Pair, used: Pair): boolean {
  if (!user.primary?.uses.length) return false;
  const reached = new Set([used]);
  for (const pair of reached) {
    for (const next of usersOf(relations, pair)) {
      if (next === user) return true;
      reached.add(next);
    }
  }
  return false;
}

/** Counts an object's users, and names the sets of those that want it copied. Undefined if it has none. */
export function usageOf(relations: Relations, used: Pair): { users: Users; sets: string[] } | undefined {
  // A retained primary outlives its set, and with it the watch on its kind. The copy's mark then stands in for it.
  const retainedKinds = new Set(used.copy?.marks.keptFor?.filter((kind) => !relations.shelves.has(kind)));
  const users: Users = { live: 0, leaving: 0, kept: retainedKinds.size, sample: [] };
  const sets = new Set<string>();
  for (const user of usersOf(relations, used)) {
    const { state, set } = user.primary;
    if (state === 'gone') continue;
    if (state === 'leaving' && used.primary?.state === 'leaving' && leadsTo(relations, used, user)) continue;
    users[state]++;
    if (user.copy?.marks.state === 'retained') retainedKinds.add(kindKey(user.object));
    if (state !== 'kept' && set) sets.add(set);
    if (state === 'live' && users.sample.length < MAX_SAMPLE) users.sample.push(user.object);
  }
  if (retainedKinds.size > 0) users.retainedKinds = [...retainedKinds].sort();
  return users.live + users.leaving + users.kept > 0 ? { users, sets: [...sets] } : undefined;
}
