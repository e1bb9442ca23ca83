import { type Configuration, type Facts, type Place, sameJson } from '@kascade/api';
import { edgesOf } from './case.ts';
import { activeUsers } from './graph/users.ts';
import { placeOf } from './naming.ts';
import { relatesKind, resourcesOfKind } from './selection.ts';

/**
 * Where a new copy goes. References hold only within a namespace, so it joins the copies of its primaries, or of its
 * related objects, if an earlier `naming` put those elsewhere.
 */
export function newPlaceOf(facts: Facts, configuration: Configuration, related: boolean): Place {
  if (facts.mapped?.place) return facts.mapped.place;
  const named = placeOf(configuration, facts.object, related);
  const beside = [...activeUsers(facts), ...edgesOf(facts, 'related')].flatMap(({ namespace }) => namespace ?? []);
  const [first] = beside;
  return first && named.namespace && !beside.includes(named.namespace) ? { ...named, namespace: first } : named;
}

/** Every place where a copy may have been made a moment ago: as a primary, or as a related object. */
export function possiblePlaces(facts: Facts, configuration: Configuration): Place[] {
  const { set } = configuration;
  const asRelated = set !== null && relatesKind(set.spec, facts.object, 'source');
  const asPrimary = !asRelated || resourcesOfKind(set.spec, facts.object).length > 0;
  const roles = [...(asPrimary ? [false] : []), ...(asRelated ? [true] : [])];
  const places = roles.flatMap((role) => [
    placeOf(configuration, facts.object, role),
    newPlaceOf(facts, configuration, role),
  ]);
  return places.filter((place, index) => places.findIndex((other) => sameJson(other, place)) === index);
}
