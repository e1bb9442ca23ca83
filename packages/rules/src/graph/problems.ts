import { type Facts, formatObject, MAX_REFERENCES, type Warning } from '@kascade/api';
import { activeUsers } from './users.ts';

/** What is wrong with an object's related objects, whatever its step. It counts as failing until a person acts. */
export function problemsOf(facts: Facts): Warning[] {
  const { source, copy } = facts;
  if (!source || source.deletedAt || !copy || copy.marks.state) return [];

  const problems = [...(source.overflow ?? []), ...(copy.overflow ?? [])].map((path) => ({
    reason: 'TooManyReferences',
    message: `${path} has over ${MAX_REFERENCES} names, and only the first are followed; what the others have is kept`,
  }));
  const { namespace } = copy.place;
  const apart = activeUsers(facts).find((it) => it.state === 'live' && (it.namespace ?? namespace) !== namespace);
  if (apart) {
    const message = `its copy is in the namespace ${namespace}, where that of ${formatObject(apart.object)} cannot use it: give that primary a related object of its own`;
    problems.push({ reason: 'RelatedElsewhere', message });
  }
  return problems;
}
