import type { Facts, RemovalCause } from '@kascade/api';
import { none, type ReasonedStep } from '../case.ts';
import { because } from '../reasons.ts';

/** Guarantee 3. While a list of possible neighbours is lacking, neither having them nor having none is known. */
export function awaitLists({ gaps = [] }: Facts, cause: RemovalCause | undefined): ReasonedStep | undefined {
  const unlisted = gaps.flatMap(({ kind, holds, state }) => (state === 'unlisted' && holds !== 'related' ? kind : []));
  return unlisted.length > 0
    ? none(because(cause ? 'awaits-lists' : 'awaits-peers', cause, [...new Set(unlisted)].join(', ')))
    : undefined;
}
