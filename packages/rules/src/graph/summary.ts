import type { Configuration, Facts } from '@kascade/api';
import { fateOf } from '../fate.ts';
import { returnOf } from './offers.ts';
import { awaitsRelated } from './release-order.ts';
import { usersOf } from './users.ts';

/** The facts, with what follows from their edges. Those of an Observation without a time hold only that. */
export function summarise(facts: Facts, configuration: Configuration): Facts {
  if (!facts.now) return facts;
  const returning = returnOf(facts, configuration);
  if (returning) return { ...facts, users: undefined, return: returning, awaitsRelated: undefined };

  const users = usersOf(facts, configuration);
  const counted = users || facts.users || facts.return ? { ...facts, users, return: undefined } : facts;
  const awaits = !fateOf(counted, configuration).wanted && awaitsRelated(counted, configuration);
  return awaits || facts.awaitsRelated ? { ...counted, awaitsRelated: awaits || undefined } : counted;
}
