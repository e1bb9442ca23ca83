import { formatPlace } from '@kascade/api';
import type { Fate } from '../forecast/fates.ts';

interface Consequence {
  fate?: Fate;
  afterGracePeriod?: boolean;
}

const goingIn = (fate: Fate): Fate[] => (fate.goes ? [fate, ...fate.branches.flatMap(goingIn)] : []);

const nameOf = (fate: Fate) => `${fate.kind} ${formatPlace(fate)}`;

/** For each item, what would now follow from it that was not shown. A controller may replace a dependent with its like. */
export function surprisesIn(now: Consequence[], shown: Consequence[]): (string | undefined)[] {
  const expected = shown.flatMap(({ fate }) => (fate ? goingIn(fate) : []));
  const names = new Set(expected.map(nameOf));
  const likenessOf = ({ kind, namespace }: Fate) => `${kind} ${namespace}`;
  const dependents = new Set(expected.filter(({ relation }) => relation === 'dependent').map(likenessOf));
  const isExpected = (it: Fate) =>
    names.has(nameOf(it)) || (it.relation === 'dependent' && dependents.has(likenessOf(it)));

  return now.map(({ fate, afterGracePeriod }, index) => {
    const unshown = fate && goingIn(fate).find((it) => !isExpected(it));
    if (unshown) return `it would now also delete ${nameOf(unshown)}, which was not shown`;
    const isSooner = fate && shown[index]?.afterGracePeriod && !afterGracePeriod;
    return isSooner ? 'it would no longer get the grace period that was shown' : undefined;
  });
}
