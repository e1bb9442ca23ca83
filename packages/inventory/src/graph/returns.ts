import { type EdgeOf, kindKey, objectKey } from '@kascade/api';
import { lifeCycleOf, matchesLabels, mayReferTo } from '@kascade/rules';
import { emptyPair, type Pair, pairOf, type State, type Store } from '../store/state.ts';
import { grouped } from './grouping.ts';
import { recordedPrimary, referrersOf } from './related.ts';
import { configurationOf, subjectOf } from './subject.ts';

/** The primaries whose copies ask for a service-origin object of this name. */
export function askedByEdges(state: State, store: Store, pair: Pair): EdgeOf<'asked-by'>[] {
  const recorded = recordedPrimary(pair);
  const edges = referrersOf(state, pair.object).flatMap(({ object, primary }): EdgeOf<'asked-by'>[] => {
    const asks = primary.asks.filter((ask) => mayReferTo(ask, pair.object));
    if (!primary.copy || asks.length === 0) return [];
    const { occupant, original } = store.placed.get(primary.copy.namespace, pair.object.name) ?? {};
    const owned = original?.owners.includes(primary.copy.uid) || undefined;
    return [
      {
        type: 'asked-by',
        object,
        state: primary.state,
        set: primary.set,
        sourceUid: primary.sourceUid,
        terminating: primary.terminating || undefined,
        recorded: (recorded && objectKey(recorded) === objectKey(object)) || undefined,
        asks: asks.map(({ entry, name, selector, cleanup }) => ({
          entry,
          named: name !== undefined || undefined,
          selected: (selector && original && matchesLabels(selector, original.labels)) || undefined,
          cleanup,
        })),
        original:
          occupant && !occupant.deletedAt
            ? { place: occupant.place, uid: occupant.uid, digest: original?.digest, owned }
            : undefined,
      },
    ];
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
