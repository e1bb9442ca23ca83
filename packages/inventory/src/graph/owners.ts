import { type Copy, type EdgeOf, kindKey, type OwnerReference } from '@kascade/api';
import { keys } from '../store/keys.ts';
import { type Pair, pairsAt, placeAs, placedAt, type State } from '../store/state.ts';
import { pairWithCopy } from './containers.ts';

/** So that an Observation stays small. Where there are more, the executor lists them. */
const MAX_OWNED = 128;

/** The pair whose copy an ownerReference names. An owner is in its dependent's namespace, or in none. */
function ownerOf({ stores }: State, { place }: Copy, owner: OwnerReference): Pair | undefined {
  const key = kindKey(owner);
  for (const store of stores.values()) {
    if (!store.counterparts.has(key)) continue;
    const at = (namespace: string) => placedAt(store, { namespace, name: owner.name, as: placeAs(store, owner) });
    const pair = pairWithCopy(store, at(place.namespace) ?? at(''));
    if (pair?.copy?.uid === owner.uid) return pair;
  }
  return undefined;
}

/** The copies that this copy owns, and those that it may own through objects that are no copies. */
export function ownsEdges(state: State, { copy }: Pair): EdgeOf<'owns'>[] {
  if (!copy) return [];
  const edges = pairsAt(state, keys.ownedIn(copy.place.namespace)).flatMap(({ object, copy: dependent }) => {
    if (!dependent?.owners || dependent.deletedAt || dependent.uid === copy.uid) return [];
    const mayLeadHere = dependent.owners.filter((it) => it.uid === copy.uid || !ownerOf(state, dependent, it));
    return mayLeadHere.map((owner): EdgeOf<'owns'> => ({ type: 'owns', object, place: dependent.place, owner }));
  });
  const last = edges[MAX_OWNED - 1];
  if (last && edges.length > MAX_OWNED) last.count = edges.length - MAX_OWNED + 1;
  return edges.slice(0, MAX_OWNED);
}
