import { type Copy, type EdgeOf, kindKey, type OwnerReference } from '@kascade/api';
import { keys } from '../store/keys.ts';
import { type Pair, pairsAt, type State } from '../store/state.ts';
import { pairWithCopy } from './containers.ts';

/** Of each sort, so that an Observation stays small. */
const MAX_OWNED = 128;

/** The pair whose copy an ownerReference names. An owner is in its dependent's namespace, or in none. */
function ownerOf({ stores }: State, { place }: Copy, owner: OwnerReference): Pair | undefined {
  const store = stores.get(kindKey(owner));
  const pair = pairWithCopy(store, store?.placed.get(place.namespace, owner.name) ?? store?.placed.get('', owner.name));
  return pair?.copy?.uid === owner.uid ? pair : undefined;
}

/** The copies that this copy owns, and the protected ones that it may own through objects that are no copies. */
export function ownsEdges(state: State, { copy }: Pair): EdgeOf<'owns'>[] {
  if (!copy) return [];
  const edgesAt = (key: string, leadsHere: (dependent: Copy, owner: OwnerReference) => boolean) =>
    pairsAt(state, key).flatMap(({ object, copy: dependent }) => {
      if (!dependent?.owners || dependent.deletedAt || dependent.uid === copy.uid) return [];
      const owners = dependent.owners.filter((owner) => leadsHere(dependent, owner));
      return owners.map((owner): EdgeOf<'owns'> => ({ type: 'owns', object, place: dependent.place, owner }));
    });

  const direct = edgesAt(keys.ownedBy(copy.uid), (_, { uid }) => uid === copy.uid);
  const indirect = edgesAt(
    keys.protectedIn(copy.place.namespace),
    (dependent, owner) => !ownerOf(state, dependent, owner),
  );
  const last = direct[MAX_OWNED - 1];
  if (last && direct.length > MAX_OWNED) last.count = direct.length - MAX_OWNED + 1;
  return [...direct.slice(0, MAX_OWNED), ...indirect.slice(0, MAX_OWNED)];
}

export const ownedByEdges = (state: State, { copy }: Pair): EdgeOf<'owned-by'>[] =>
  copy?.owners?.flatMap((reference) => {
    const owner = ownerOf(state, copy, reference);
    return owner?.copy
      ? [{ type: 'owned-by', object: owner.object, set: owner.copy.marks.set, uid: reference.uid }]
      : [];
  }) ?? [];
