import { type EdgeOf, kindKey, objectKey, type Place } from '@kascade/api';
import { isReservedNamespace, lifeCycleOf, matchesLabels, mayReferTo } from '@kascade/rules';
import { entryAt } from '../objects/related-projection.ts';
import { wholeOf } from '../objects/whole.ts';
import { emptyPair, type Pair, type PlacedAsk, pairOf, placedAt, type State, type Store } from '../store/state.ts';
import { grouped } from './grouping.ts';
import { type Referrer, recordedPrimary, referrersOf } from './related.ts';
import { returnFactsOf } from './return-facts.ts';
import { holdsStrangers, isAskedByStranger } from './strangers.ts';
import { configurationOf, subjectOf } from './subject.ts';

type Asker = EdgeOf<'asked-by'>;

/** The asks of one primary that have the same original, and the same mapping for it. */
type Asks = [PlacedAsk, ...PlacedAsk[]];

const placeAskedBy = ({ from }: PlacedAsk, { object }: Pair): Place => {
  const place = { namespace: from.namespace, name: from.name ?? object.name };
  return from.as ? { ...place, as: from.as } : place;
};

function byOriginal(asks: PlacedAsk[], pair: Pair): Asks[] {
  const groups = new Map<string, Asks>();
  for (const ask of asks) {
    const key = JSON.stringify([placeAskedBy(ask, pair), ask.relation]);
    groups.set(key, [...(groups.get(key) ?? []), ask] as Asks);
  }
  return [...groups.values()];
}

function originalFor(state: State, store: Store, pair: Pair, asker: Referrer, asks: Asks): Asker['original'] {
  const [first] = asks;
  const { occupant, original } = placedAt(store, placeAskedBy(first, pair)) ?? {};
  if (!occupant || occupant.deletedAt) return undefined;
  const { place, uid } = occupant;
  const owned = original?.owners.includes(asker.primary.copy?.uid ?? '') || undefined;
  const plain = { place, uid, digest: original?.digest, owned };
  if (!original || !asks.some(({ relation, anyOwner }) => relation || anyOwner)) return plain;
  const isPassedOver = first.relation && !first.from.name && !matchesLabels(first.selector ?? {}, original.labels);
  if (isPassedOver) return plain;

  const isChosen = asks.some(({ chosen, anyOwner }) => chosen ?? anyOwner);
  const mayBeAnothers = () =>
    isReservedNamespace(state.identity.agentNamespace, place.namespace) ||
    isAskedByStranger(state, store, place, asker.object);
  const entry = entryAt(state.catalog.get(asker.primary.set), first.relation);
  const mapped = entry && returnFactsOf(state, entry, wholeOf(occupant), pair);
  if (entry && !mapped) return undefined;
  return {
    ...plain,
    foreign: (!owned && first.strays && holdsStrangers(state, place.namespace, asker.object)) || undefined,
    chosen: (!owned && isChosen) || undefined,
    contested: (!owned && isChosen && mayBeAnothers()) || undefined,
    ...mapped,
  };
}

/** The primaries whose copies ask for a service-origin object of this name. */
export function askedByEdges(state: State, store: Store, pair: Pair): Asker[] {
  const recorded = recordedPrimary(pair);
  const edgeOf = (asker: Referrer, asks: Asks): Asker => {
    const { object, primary } = asker;
    const { original } = placedAt(store, placeAskedBy(asks[0], pair)) ?? {};
    return {
      type: 'asked-by',
      object,
      state: primary.state,
      set: primary.set,
      sourceUid: primary.sourceUid,
      terminating: primary.terminating || undefined,
      recorded: (recorded && objectKey(recorded) === objectKey(object)) || undefined,
      asks: asks.map(({ entry, name, selector, anyOwner, cleanup }) => ({
        entry,
        named: name !== undefined || undefined,
        selected: (selector && original && matchesLabels(selector, original.labels)) || undefined,
        anyOwner,
        cleanup,
      })),
      relation: asks[0].relation,
      mapped: Boolean(asker.mapped ?? asks[0].relation) || undefined,
      apart: object.namespace !== pair.object.namespace || undefined,
      original: originalFor(state, store, pair, asker, asks),
    };
  };
  const edges = referrersOf(state, pair.object).flatMap((asker) => {
    const asks = asker.primary.copy ? asker.primary.asks.filter((ask) => mayReferTo(ask, pair.object)) : [];
    return byOriginal(asks, pair).map((group) => edgeOf(asker, group));
  });
  return grouped(edges);
}

/** The primary that an object was sent back for, whether or not it still asks. */
export function sentForEdges(state: State, pair: Pair): EdgeOf<'sent-for'>[] {
  const object = recordedPrimary(pair);
  if (!object) return [];
  const store = state.stores.get(kindKey(object));
  if (!store) return [{ type: 'sent-for', object, state: 'kept', hidden: true, entries: [] }];

  const recorded = pairOf(state, object) ?? emptyPair(object);
  const subject = subjectOf(state, store, recorded);
  return [
    {
      type: 'sent-for',
      object,
      state: lifeCycleOf(subject, configurationOf(state, subject)),
      hidden: subject.hidden,
      terminating: subject.source?.deletedAt !== undefined || undefined,
      hasCopy: subject.copy !== undefined || undefined,
      entries: recorded.primary?.entries ?? [],
    },
  ];
}
