import type { SetEntry, View } from '@kascade/inventory';
import { assess, matchesFacts } from '@kascade/rules';

/** The indexes of a set's rules that match none of its objects: often a misspelt name. */
export function idleRules({ name, spec }: SetEntry, views: View[]): number[] {
  const own = views.filter(
    ({ set, facts, configuration }) => set?.name === name && assess(facts, configuration).status !== 'unmanaged',
  );
  const rules = spec.garbageCollect?.rules ?? [];
  return rules.flatMap(({ selector }, index) => (own.some(({ facts }) => matchesFacts(selector, facts)) ? [] : index));
}

export const describeIdleRule = ({ spec }: SetEntry, index: number): string =>
  `rule ${index} matches nothing: ${JSON.stringify(spec.garbageCollect?.rules?.[index]?.selector)}`;
