import {
  type Copy,
  type EdgeOf,
  type Facts,
  formatObject,
  formatPlace,
  MAX_REFERENCES,
  type Place,
  type Warning,
} from '@kascade/api';
import { edgesOf } from '../case.ts';
import { activeUsers, needsElsewhere } from './users.ts';

const elsewhere = (where: string, { object }: EdgeOf<'used-by'>, advice: string): Warning[] => [
  {
    reason: 'RelatedElsewhere',
    message: `its copy is ${where}, where that of ${formatObject(object)} cannot use it: ${advice}`,
  },
];

/** A related object has one copy. Where no primary needs that any more it makes way for a new one, which is no problem. */
function misplacement(facts: Facts, copy: Copy): Warning[] {
  const users = activeUsers(facts);
  const stays = users.length > 0 || copy.marks.state || copy.hold || !copy.marks.related;
  const isRenamed = facts.mapped?.relation && copy.place.name !== facts.object.name;
  const mapped = edgesOf(facts, 'used-by').find(
    (it) => it.state === 'live' && (needsElsewhere(it, copy) || (isRenamed && it.namespace !== undefined)),
  );
  if (mapped && stays) {
    const advice = 'give that primary a related object of its own, or delete the copy if nothing uses it there';
    return elsewhere(formatPlace(copy.place), mapped, advice);
  }
  const { namespace } = copy.place;
  const apart =
    !copy.marks.state && users.find((it) => it.state === 'live' && (it.namespace ?? namespace) !== namespace);
  return apart
    ? elsewhere(`in the namespace ${namespace}`, apart, 'give that primary a related object of its own')
    : [];
}

export const sharingProblem = (place: Place): string =>
  `another tenant has a related object at ${formatPlace(place)} on the service cluster too: choose another name`;

function lookUpProblems({ source, found, sharedPlace }: Facts, copy: Copy): Warning[] {
  const problems = [...(source?.overflow ?? []), ...(copy.overflow ?? [])].map((path) => ({
    reason: 'TooManyReferences',
    message: `${path} has over ${MAX_REFERENCES} names, and only the first are followed; what the others have is kept`,
  }));
  if (sharedPlace) problems.push({ reason: 'Conflict', message: sharingProblem(sharedPlace) });
  const failure = found?.failure;
  return failure ? [...problems, { reason: 'MappingFailed', message: failure.detail ?? failure.summary }] : problems;
}

/** What is wrong with an object's related objects, whatever its step. It counts as failing until a person acts. */
export function problemsOf(facts: Facts): Warning[] {
  const { object, source, copy } = facts;
  if (facts.return?.ambiguous) {
    const message = `${object.kind} ${formatPlace(object)} is the name of several originals, and only one is sent back`;
    return [{ reason: 'Conflict', message }];
  }
  if (!source || source.deletedAt || !copy) return [];
  return [...(copy.marks.state ? [] : lookUpProblems(facts, copy)), ...misplacement(facts, copy)];
}
