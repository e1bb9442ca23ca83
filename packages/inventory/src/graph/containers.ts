import { type EdgeOf, groupOf, kindKey, type LifeCycle, type ObjectRef, type Place } from '@kascade/api';
import { DEFINITION, goesTogether, isContainer, lifeCycleOf, NAMESPACE } from '@kascade/rules';
import { placeOf, type ServiceObject } from '../objects/describe-copy.ts';
import { type Counterpart, type Pair, placeAs, placeGroup, type State, type Store, spaceOf } from '../store/state.ts';
import { grouped } from './grouping.ts';
import { configurationOf, subjectOf } from './subject.ts';

/** The pair that has this object on the service cluster as its copy. */
export function pairWithCopy(store: Store | undefined, placed: ServiceObject | undefined): Pair | undefined {
  const pair = placed?.copy && store?.pairs.get(spaceOf(placed.of), placed.of.name);
  return pair?.copy === placed?.copy ? pair : undefined;
}

/** The name of a kind's CRD. */
function definitionName(store: Store, { kind, watch }: Counterpart): string {
  return `${watch.state === 'listed' ? watch.plural : store.plural}.${groupOf(kind.apiVersion)}`;
}

/** The Namespace and the CRD of a copy, where those are copies too. */
export function containersAround({ stores }: State, object: ObjectRef, { namespace, as }: Place): Pair[] {
  const copied = (kind: string, name: () => string) => {
    const store = stores.get(kind);
    return (store && pairWithCopy(store, store.placed.get('', name()))) ?? [];
  };
  const own = stores.get(kindKey(object));
  const definition = () => {
    const counterpart = own?.counterparts.get(kindKey(as ?? object));
    return own && counterpart ? definitionName(own, counterpart) : '';
  };
  return [copied(NAMESPACE, () => namespace), copied(DEFINITION, definition)].flat();
}

/** The pairs whose copies are in the copy of a Namespace or a CRD. */
export function contentsOf({ stores }: State, { object, copy }: Pair): Pair[] {
  if (!copy || !isContainer(object)) return [];
  const { name } = copy.place;
  const inside = (store: Store, counterpart: Counterpart): ServiceObject[] => {
    const as = placeAs(store, counterpart.kind);
    if (kindKey(object) === NAMESPACE) return store.placed.values(placeGroup({ namespace: name, as }));
    if (definitionName(store, counterpart) !== name) return [];
    return store.placed.all().filter((it) => kindKey(placeOf(it).as ?? store.kind) === kindKey(counterpart.kind));
  };
  return [...stores.values()].flatMap((store) => {
    const placed = [...store.counterparts.values()].flatMap((counterpart) => inside(store, counterpart));
    return placed.flatMap((it) => pairWithCopy(store, it) ?? []);
  });
}

/** The life cycle of a pair that has a copy, under the set that it is linked to. */
export function lifeCycleIn(state: State, pair: Pair): LifeCycle {
  const subject = subjectOf(state, state.stores.get(kindKey(pair.object)) as Store, pair);
  return lifeCycleOf(subject, configurationOf(state, subject));
}

export const isLeaving = (state: State, container: Pair): boolean =>
  ['leaving', 'scheduled'].includes(lifeCycleIn(state, container));

export function containsEdges(state: State, container: Pair): EdgeOf<'contains'>[] {
  const edges = contentsOf(state, container).map((content): EdgeOf<'contains'> => {
    return {
      type: 'contains',
      object: content.object,
      state: lifeCycleIn(state, content),
      retained: (content.copy?.marks.state === 'retained' && !content.copy.deletedAt) || undefined,
      together: goesTogether(container.object, content.object) || undefined,
    };
  });
  return grouped(edges);
}
