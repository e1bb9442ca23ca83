import type { Configuration, Use } from '@kascade/api';
import { type Subject, selectingResource, usesOf } from '@kascade/rules';
import type { Need, Pair, Primary } from './state.ts';

/** Where a primary's copy expects its related objects. Only a mapping lets that be among another tenant's copies. */
export function needsOf(pair: Pair, subject: Subject, { set }: Configuration): Primary['needs'] {
  const { object, source, copy, mapped, findings } = pair;
  if (!mapped && !findings) return undefined;
  const home = (mapped?.facts.place ?? copy?.place)?.namespace;
  const needOf = (use: Use): Need[] => {
    const { namespace = home, name } = use.to ?? { name: use.name };
    if (namespace === undefined || !name || !use.name) return [];
    return [{ use: { ...use, namespace: use.namespace ?? object.namespace }, place: { namespace, name } }];
  };
  const plain = set && source && usesOf(selectingResource(set.spec, subject), source);
  const found = findings?.nextSearches ? findings.next : findings?.facts.uses;
  return {
    present: [...(copy?.marks.uses ?? []), ...(findings?.facts.uses ?? [])].flatMap(needOf),
    wanted: [...(plain || []), ...(found ?? [])].flatMap(needOf),
  };
}
