import { kindKey } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import type { Mapping } from '@kascade/mapping';
import { relatedKindOf, resourcesOfKind, selectingResource, serviceKindOf } from '@kascade/rules';
import { subjectOf } from '../graph/subject.ts';
import { wholeOf } from '../objects/whole.ts';
import { type EntrySearch, searchesOfCopy } from './searches.ts';
import { type Pair, placeAs, type StandingAsk, type State, type Store } from './state.ts';

/** By the copy. */
const answers = new WeakMap<KubeObject, { mapping: Mapping; entries: EntrySearch[] }>();

function asksOf(state: State, { copy }: Pair, { relation, names, namespaces }: EntrySearch): StandingAsk[] {
  const [kind, own] = [relatedKindOf(relation), serviceKindOf(relation)];
  const store = state.stores.get(kind);
  if (!store || relation.origin !== 'service' || names.outcome === 'failed') return [];
  const watch = store.counterparts.get(kindKey(own))?.watch;
  const routed = namespaces.outcome === 'mapped' ? namespaces.value.pairs?.map(({ origin }) => origin) : undefined;
  const where = watch?.state === 'listed' && watch.namespaced === false ? [''] : (routed ?? []);

  const { pairs, selector } = names.value;
  const referred = relation.reference ? (copy?.references?.[relation.reference] ?? []) : [undefined];
  const named = pairs?.map(({ origin }) => origin) ?? referred;
  const as = placeAs(store, own);
  return where.flatMap((namespace) => named.map((name) => ({ kind, selector, from: { namespace, name, as } })));
}

/**
 * What a copy's mapped entries name on the service cluster while they cannot be evaluated with its source, as when it
 * is retained, scheduled or behind. Nothing is sent back for these. They keep other tenants from what is still its own.
 */
export function standingAsksOf(state: State, store: Store, pair: Pair): StandingAsk[] | undefined {
  const copy = pair.findings?.searches || pair.copy?.marks.related ? undefined : wholeOf(pair.copy);
  const set = copy && state.catalog.get(pair.copy?.marks.set);
  if (!copy || !set) return undefined;
  const subject = subjectOf(state, store, pair);
  const resource = selectingResource(set.spec, subject) ?? resourcesOfKind(set.spec, pair.object)[0];
  const mapping = resource?.related?.some(({ origin }) => origin === 'service') && set.mappings.get(resource);
  if (!resource || !mapping) return undefined;

  const selection = { set, resource, mapping, workspacePath: subject.workspacePath };
  const earlier = answers.get(copy);
  const entries =
    earlier && earlier.mapping === mapping
      ? earlier.entries
      : state.admitMapping(pair.object, () => searchesOfCopy(pair, selection, copy));
  if (!entries) return pair.primary?.standing ?? pair.primary?.asks;
  answers.set(copy, { mapping, entries });
  return entries.flatMap((search) => asksOf(state, pair, search));
}
