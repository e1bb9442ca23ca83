import type { Facts, RemovalCause } from '@kascade/api';
import { none, type ReasonedStep } from '../case.ts';
import { because } from '../reasons.ts';

/** Guarantee 3. While a list of possible primaries or contents is lacking, neither having them nor having none is known. */
export function awaitLists({ gaps = [] }: Facts, cause: RemovalCause): ReasonedStep | undefined {
  const unlisted = gaps.flatMap(({ kind, holds, state }) => (state === 'unlisted' && holds !== 'related' ? kind : []));
  return unlisted.length > 0 ? none(because('awaits-lists', cause, [...new Set(unlisted)].join(', '))) : undefined;
}
