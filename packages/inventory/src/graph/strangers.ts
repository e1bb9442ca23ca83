import { formatPlace, kindKey, type ObjectRef, type Place } from '@kascade/api';
import { areStrangers, matchesLabels } from '@kascade/rules';
import type { SourceName } from '../objects/describe-copy.ts';
import { keys } from '../store/keys.ts';
import {
  type Need,
  type Pair,
  type PlacedAsk,
  pairsAt,
  placeAs,
  placedAt,
  placeGroup,
  type State,
  type Store,
} from '../store/state.ts';

/** The primaries that may ask for the object at a place, with each such ask. Selectors are not looked at. */
export function askersOf(state: State, store: Store, place: Place): { primary: ObjectRef; ask: PlacedAsk }[] {
  const kind = kindKey(place.as ?? store.kind);
  const isFor = ({ from, ...ask }: PlacedAsk) =>
    from.namespace === place.namespace &&
    (from.name ?? place.name) === place.name &&
    (from.as ? kindKey(from.as) : ask.kind) === kind;
  return pairsAt(state, keys.asksFor(kind, place.namespace, place.name), keys.asksFor(kind, place.namespace)).flatMap(
    ({ object, primary }) => primary?.asks.filter(isFor).map((ask) => ({ primary: object, ask })) ?? [],
  );
}

/** A primary of another tenant than this object's asks for what is at that place. */
export function isAskedByStranger(state: State, store: Store, place: Place, object: ObjectRef): boolean {
  return askersOf(state, store, place).some(({ primary, ask: { kind, from, selector = {} } }) => {
    if (!areStrangers(primary, object)) return false;
    const asked = placedAt(state.stores.get(kind) ?? store, { ...place, as: from.as });
    return from.name !== undefined || (asked?.original !== undefined && matchesLabels(selector, asked.original.labels));
  });
}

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

/** A place that a primary's copy would refer to, where the copy of another tenant's source is. */
export function strangersPlaceFor({ stores }: State, { object, primary }: Pair): Place | undefined {
  const isStrangers = (need: Need) => {
    const store = stores.get(need.use.kind);
    const kinds = [...(store?.counterparts.values() ?? [])];
    return kinds.some(({ kind }) => {
      const { copy, of } = (store && placedAt(store, { ...need.place, as: placeAs(store, kind) })) ?? {};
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
