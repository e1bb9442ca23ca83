import { formatPlace, kindKey, type ObjectRef, type Place } from '@kascade/api';
import { areStrangers, matchesLabels } from '@kascade/rules';
import type { SourceName } from '../objects/describe-copy.ts';
import { keys } from '../store/keys.ts';
import {
  type Need,
  type Pair,
  type PlacedAsk,
  type Primary,
  pairsAt,
  placeAs,
  placedAt,
  placeGroup,
  type StandingAsk,
  type State,
  type Store,
} from '../store/state.ts';

/** The primaries that may ask for the object at a place, with each such ask that `asksOf` gives. */
function asksAt<Ask extends StandingAsk>(state: State, store: Store, place: Place, asksOf: (it: Primary) => Ask[]) {
  const kind = kindKey(place.as ?? store.kind);
  const isFor = ({ from, ...ask }: Ask) =>
    from.namespace === place.namespace &&
    (from.name ?? place.name) === place.name &&
    (from.as ? kindKey(from.as) : ask.kind) === kind;
  return pairsAt(state, keys.asksFor(kind, place.namespace, place.name), keys.asksFor(kind, place.namespace)).flatMap(
    ({ object, primary, copy }) =>
      (primary ? asksOf(primary) : []).filter(isFor).map((ask) => ({ primary: object, copy, ask })),
  );
}

/** Selectors are not looked at. */
export const askersOf = (state: State, store: Store, place: Place): { primary: ObjectRef; ask: PlacedAsk }[] =>
  asksAt(state, store, place, ({ asks }) => asks);

/** The primaries of other tenants than this object's that ask for what is at that place, each with that original. */
function strangersAsking(state: State, store: Store, place: Place, object: ObjectRef) {
  const all = asksAt(state, store, place, ({ asks, standing = [] }) => [...asks, ...standing]);
  return all.flatMap(({ primary, copy, ask: { kind, from, selector = {} } }) => {
    if (!areStrangers(primary, object)) return [];
    const { original } = placedAt(state.stores.get(kind) ?? store, { ...place, as: from.as }) ?? {};
    const isAsked = from.name !== undefined || (original && matchesLabels(selector, original.labels));
    return isAsked ? { copy, original } : [];
  });
}

export const isAskedByStranger = (state: State, store: Store, place: Place, object: ObjectRef): boolean =>
  strangersAsking(state, store, place, object).length > 0;

/** Ownership counts, as any tenant can ask for any name, and would so keep others from what they refer to. */
const isStrangersOriginal = (state: State, store: Store, place: Place, object: ObjectRef): boolean =>
  strangersAsking(state, store, place, object).some(
    ({ copy, original }) => copy && original?.owners.includes(copy.uid),
  );

/** A namespace on the service cluster has the copy of a primary of another tenant than this object's. */
export function holdsStrangers({ stores }: State, namespace: string, object: ObjectRef): boolean {
  return [...stores.values()].some((store) =>
    [...store.counterparts.values()].some(({ kind }) =>
      store.placed
        .values(placeGroup({ namespace, as: placeAs(store, kind) }))
        .some(({ copy, of }) => copy && !copy.marks.related && areStrangers(of, object)),
    ),
  );
}

/** The very object that a primary refers to, which an entry may find in a namespace that is not the primary's. */
const isMeant = ({ use }: Need, primary: ObjectRef, source: SourceName): boolean =>
  source.workspace === primary.workspace && source.namespace === use.namespace && source.name === use.name;

/** A place that a primary's copy would refer to, where the copy of another tenant's source is, or its original. */
export function strangersPlaceFor(state: State, { object, primary }: Pair): Place | undefined {
  const isStrangers = (need: Need) => {
    const store = state.stores.get(need.use.kind);
    if (!store) return false;
    return [...store.counterparts.values()].some(({ kind }) => {
      const place = { ...need.place, as: placeAs(store, kind) };
      const { copy, of, original } = placedAt(store, place) ?? {};
      if (original) return isStrangersOriginal(state, store, place, object);
      return copy && of && areStrangers(of, object) && !isMeant(need, object, of);
    });
  };
  return primary?.needs?.wanted.find(isStrangers)?.place;
}

/** The copy of another tenant's primary refers to this place, and would get what is put there. */
export function isNeededByStranger(state: State, place: Place, object: ObjectRef): boolean {
  const isHere = (need: Need) => need.use.kind === kindKey(object) && formatPlace(need.place) === formatPlace(place);
  return pairsAt(state, keys.needs(kindKey(object), place)).some(
    ({ object: other, primary }) =>
      areStrangers(other, object) &&
      primary?.needs?.present.some((need) => isHere(need) && !isMeant(need, other, object)),
  );
}
