import { formatPlace, kindKey, type LabelSelector, type ObjectRef } from '@kascade/api';
import { hasTemplates } from '@kascade/api/mapping';
import type { Mapped, Pair as Names } from '@kascade/mapping';
import {
  areStrangers,
  isReservedNamespace,
  matchesLabels,
  namespaceKind,
  relatedKindOf,
  serviceKindOf,
} from '@kascade/rules';
import { sourceWatchOf, visibilityOf } from '../graph/subject.ts';
import { placeOf } from '../objects/describe-copy.ts';
import type { EntrySearch } from './searches.ts';
import { type State, spaceOf } from './state.ts';

/** A namespace of related objects on the source side, and theirs on the service cluster. '' is for a cluster-scoped kind. */
export interface Route {
  source: string;
  service: string;
}

/** Undefined stands for an answer that takes a list which has not come in. */
type Answer<Value> = Mapped<Value> | undefined;

/** A primary, and one of its entries. `field` is that entry's place in its set, and `home` the namespace of its copy. */
export interface Lookup {
  state: State;
  primary: ObjectRef;
  home: string;
  search: EntrySearch;
  field: string;
}

export const refusal = (field: string, message: string): Mapped<never> => ({
  outcome: 'failed',
  problem: { code: 'Refused', field, message },
});

/** The first failure, or else all the values. */
export function all<Value>(answers: Mapped<Value>[]): Mapped<Value[]> {
  const values: Value[] = [];
  for (const answer of answers) {
    if (answer.outcome === 'failed') return answer;
    values.push(answer.value);
  }
  return { outcome: 'mapped', value: values };
}

function selectedNamespaces({ state, primary, search }: Lookup, selector: LabelSelector): string[] | undefined {
  const store = state.stores.get(namespaceKind.kind);
  if (!store) return undefined;
  if (search.relation.origin === 'source') {
    if (visibilityOf(state, store, primary.workspace) !== 'whole') return undefined;
    const pairs = store.pairs.values(spaceOf({ ...primary, namespace: '' }));
    return pairs.flatMap(({ object, source }) =>
      source && matchesLabels(selector, source.policy.labels) ? object.name : [],
    );
  }
  if (store.serviceWatch.state !== 'listed') return undefined;
  const placed = store.placed.values('');
  return placed
    .filter(
      ({ original, copy }) => (original || copy) && matchesLabels(selector, (original ?? copy?.marks.policy)?.labels),
    )
    .map((it) => formatPlace(placeOf(it)));
}

function namespacePairs(lookup: Lookup): Answer<Names[]> {
  const { namespaces, renameNamespace } = lookup.search;
  if (namespaces.outcome === 'failed') return namespaces;
  const { pairs, selector } = namespaces.value;
  if (!selector) return { outcome: 'mapped', value: pairs ?? [] };
  const selected = selectedNamespaces(lookup, selector)?.sort();
  if (!selected) return undefined;
  if (pairs) return { outcome: 'mapped', value: pairs.filter(({ origin }) => selected.includes(origin)) };
  return all(
    selected.map((origin) => {
      const renamed = renameNamespace(origin);
      return renamed.outcome === 'failed'
        ? renamed
        : { outcome: 'mapped', value: { origin, destination: renamed.value } };
    }),
  );
}

/** Why no tenant may lead an entry to these namespaces. One that the set itself names is the operator's choice. */
function objectionTo({ state, primary, home, search }: Lookup, { source, service }: Route): string | undefined {
  const { mapping, relation } = search;
  const selector = relation.namespace?.selector;
  const isListed = mapping.spellsOut(source) || (selector !== undefined && !hasTemplates(selector));
  if (areStrangers(primary, { ...primary, namespace: source }) && !isListed)
    return "outside kcp, another namespace of the source is another tenant's, unless the entry spells it out";

  const isReserved = isReservedNamespace(state.identity.agentNamespace, service);
  if (relation.origin === 'service' && isReserved && service !== home && !mapping.spellsOut(service))
    return 'nothing is sent back from a reserved namespace, unless the entry spells it out';
  return undefined;
}

/** Where an entry's objects are, on both sides. */
export function routesOf(lookup: Lookup): Answer<Route[]> {
  const { state, primary, search, field } = lookup;
  const { relation } = search;
  const store = state.stores.get(relatedKindOf(relation));
  const onSource = store && sourceWatchOf(state, store, primary.workspace);
  const onService = store?.counterparts.get(kindKey(serviceKindOf(relation)))?.watch;
  if (onSource?.state !== 'listed' || onService?.state !== 'listed') return undefined;
  const [inSource, inService] = [onSource.namespaced !== false, onService.namespaced !== false];
  if (!inSource && !inService) return { outcome: 'mapped', value: [{ source: '', service: '' }] };

  const pairs = namespacePairs(lookup);
  if (pairs?.outcome !== 'mapped') return pairs;
  const routes = pairs.value.map(({ origin, destination }): Route => {
    const [source, service] = relation.origin === 'source' ? [origin, destination] : [destination, origin];
    return { source: inSource ? source : '', service: inService ? service : '' };
  });
  const objection = routes.map((route) => objectionTo(lookup, route)).find(Boolean);
  return objection ? refusal(`${field}.namespace`, objection) : { outcome: 'mapped', value: routes };
}
