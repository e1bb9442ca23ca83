import { type EdgeOf, formatPlace, kindKey, type RelationRef, type Use } from '@kascade/api';
import { isMappedRelation } from '@kascade/api/mapping';
import { locatorOf } from '@kascade/rules';
import type { SetEntry } from '../catalog.ts';
import { failureOf } from '../objects/mapped.ts';
import { entryAt } from '../objects/related-projection.ts';
import { wholeOf } from '../objects/whole.ts';
import type { Pair, State } from '../store/state.ts';
import { holdsStrangers } from './strangers.ts';

type Destination = Pick<EdgeOf<'used-by'>, 'relation' | 'place' | 'failure' | 'overflow'>;

/** The entry that gave a use. After an edit of how it finds objects, its name still tells it. */
function relationOf(set: SetEntry | undefined, user: Pair, use: Use): RelationRef | undefined {
  const live = user.findings?.searches?.entries.find(
    ({ locator, relation }) => locator === use.locator && relation.name === use.entry,
  );
  if (live && user.findings) return { resource: user.findings.resource, related: live.index };

  const candidates = (set?.spec.resources ?? []).flatMap((resource, index) => {
    if (kindKey(resource) !== kindKey(user.object) || index !== (user.findings?.resource ?? index)) return [];
    return (resource.related ?? []).flatMap((relation, related) =>
      relation.origin === 'source' && kindKey(relation) === use.kind && isMappedRelation(relation)
        ? { ref: { resource: index, related }, name: relation.name, locator: locatorOf(resource, relation) }
        : [],
    );
  });
  return (candidates.find((it) => it.locator === use.locator) ?? candidates.find((it) => it.name === use.entry))?.ref;
}

function destinationOf(state: State, user: Pair, use: Use, used: Pair): Destination {
  const set = state.catalog.get(user.primary?.set);
  const relation = relationOf(set, user, use);
  const { to } = use;
  if (!to) return { relation, overflow: true };

  const { namespace } = to;
  const isOwn = !namespace || namespace === user.copy?.place.namespace || namespace === used.copy?.place.namespace;
  if (!isOwn && !entryAt(set, relation)?.mapping.spellsOut(namespace) && holdsStrangers(state, namespace, user.object))
    return { relation, failure: `no copy may go to the namespace ${namespace}, which has those of another tenant` };
  if (!to.rewrite) return { relation, place: { namespace, name: to.name ?? used.object.name } };

  const search = user.findings?.searches?.entries.find(({ locator }) => locator === use.locator);
  const original = wholeOf(used.source);
  const name = original && search?.rename(original, (evaluate) => state.admitMapping(used.object, evaluate));
  if (!name) return { relation, overflow: true };
  return name.outcome === 'failed'
    ? { relation, failure: failureOf(name.problem).summary }
    : { relation, place: { namespace, name: name.value } };
}

/** Where a primary needs the copy of a related object, by the uses that a mapping gave. The first use of a place wins. */
export function destinationsOf(state: State, user: Pair, uses: Use[], used: Pair): Destination[] {
  const byPlace = new Map<string, Destination>();
  for (const use of uses) {
    const destination = destinationOf(state, user, use, used);
    const key = destination.place ? formatPlace(destination.place) : '';
    if (!byPlace.has(key)) byPlace.set(key, destination);
  }
  return [...byPlace.values()];
}
