import { digest, type Found, kindKey, type LabelSelector, MAX_REFERENCES, type RelationRef } from '@kascade/api';
import { hasTemplates, isMappedRelation } from '@kascade/api/mapping';
import type { Mapped } from '@kascade/mapping';
import {
  askOf,
  countsAsAnswer,
  matchesLabels,
  owningSet,
  readsStatus,
  relatedKindOf,
  selectingResource,
  serviceKindOf,
} from '@kascade/rules';
import { subjectOf } from '../graph/subject.ts';
import { failureOf } from '../objects/mapped.ts';
import { wholeOf } from '../objects/whole.ts';
import { keys } from './keys.ts';
import { all, type Lookup, type Route, refusal, routesOf } from './namespaces.ts';
import { nextSearchesOf, type Searches, searchesOf } from './searches.ts';
import { type Pair, type PlacedAsk, type PlacedUse, placeAs, placeGroup, type State, type Store } from './state.ts';

/** What a primary's entries of `related` find, where those have a mapping. */
export interface Findings {
  /** The index of the entry of `resources` that selects it. */
  resource: number;
  searches: Searches | undefined;
  nextSearches: Searches | undefined;
  facts: Found;
  /** While its copy is missing or behind: what that will use once it has been written. */
  next: PlacedUse[];
  asks: PlacedAsk[];
  /** The keys under which it hears that it may find something else. */
  keys: string[];
}

/** Some objects in one namespace. Without `origin`, all that the selector matches. */
interface Target extends Route {
  origin?: string;
  destination?: string;
  selector?: LabelSelector;
}

function targetsOf(lookup: Lookup, { source, copy }: Pair): Mapped<Target[]> | undefined {
  const { relation, names } = lookup.search;
  const { reference, rewrite } = relation;
  if (names.outcome === 'failed') return names;
  const { pairs, selector } = names.value;
  const referrer = relation.origin === 'source' ? source : copy;
  const referred = reference ? referrer?.references?.[reference] : undefined;
  if (reference && !referred) return undefined;

  const routes = routesOf(lookup);
  if (routes?.outcome !== 'mapped') return routes;
  const named = pairs ?? referred?.map((origin) => ({ origin, destination: rewrite ? undefined : origin })) ?? [{}];
  if (named.length * routes.value.length > MAX_REFERENCES || referrer?.overflow?.includes(reference ?? ''))
    return refusal(lookup.field, `the entry gives over ${MAX_REFERENCES} names, so none of them is followed`);
  const value = routes.value.flatMap((route) => named.map((it) => ({ ...route, ...it, selector })));
  return { outcome: 'mapped', value };
}

function useOf({ search: { relation, locator } }: Lookup, target: Target): PlacedUse {
  const { source: namespace, service, origin: name, destination, selector } = target;
  const to = { namespace: service, name: destination, rewrite: relation.rewrite && digest(relation.rewrite, 4) };
  return { kind: relatedKindOf(relation), selector, name, entry: relation.name, locator, namespace, to };
}

function expectedUses(lookup: Lookup, pair: Pair): PlacedUse[] {
  const targets = lookup.search.relation.origin === 'source' ? targetsOf(lookup, pair) : undefined;
  return targets?.outcome === 'mapped' ? targets.value.map((it) => useOf(lookup, it)) : [];
}

/** A rewrite needs the original, so it makes one ask for each that is there. */
function asksOf(
  { state, primary, home, search }: Lookup,
  target: Target,
  ref: RelationRef,
): Mapped<PlacedAsk[]> | undefined {
  const { relation, locator, mapping } = search;
  const { source: namespace, service, origin, destination, selector } = target;
  const store = state.stores.get(relatedKindOf(relation)) as Store;
  const from = { namespace: service, name: origin, as: placeAs(store, serviceKindOf(relation)) };
  const ask: PlacedAsk = {
    ...askOf(relation, locator),
    selector,
    namespace,
    name: destination,
    from,
    relation: ref,
    chosen: selector ? hasTemplates(relation.selector) : !mapping.spellsOutName(origin ?? ''),
    strays: service !== home && service !== '' && !mapping.spellsOut(service),
  };
  if (!relation.rewrite) return { outcome: 'mapped', value: [ask] };

  const group = placeGroup(from);
  const placed = origin ? [store.placed.get(group, origin)] : store.placed.values(group);
  const originals = placed
    .filter((it) => it?.original && (origin || matchesLabels(selector ?? {}, it.original.labels)))
    .flatMap((it) => wholeOf(it?.occupant) ?? [])
    .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  const asks: PlacedAsk[] = [];
  for (const original of originals) {
    const name = search.rename(original, (evaluate) => state.admitMapping(primary, evaluate));
    if (name?.outcome !== 'mapped') return name;
    asks.push({ ...ask, name: name.value, from: { ...from, name: original.metadata.name } });
  }
  return { outcome: 'mapped', value: asks };
}

/** Adds one entry's answer. An entry that has none leaves no trace but its failure, and so changes nothing. */
function addAnswer(findings: Findings, lookup: Lookup, pair: Pair): void {
  const { relation, index, locator } = lookup.search;
  const { facts } = findings;
  const fromSource = relation.origin === 'source';
  if (relation.namespace?.selector)
    findings.keys.push(keys.selectsNamespaces(fromSource ? lookup.primary.workspace : undefined));

  const targets = targetsOf(lookup, pair);
  if (targets?.outcome === 'failed') facts.failure ??= failureOf(targets.problem);
  if (targets?.outcome !== 'mapped') return;

  if (fromSource) {
    const uses = targets.value.map((it) => useOf(lookup, it));
    facts.uses.push(...uses);
    const bothHaveStatus = [pair.source, pair.copy].every((it) => wholeOf(it)?.status !== undefined);
    if (countsAsAnswer(relation, uses, bothHaveStatus)) facts.locators.push(locator);
    return;
  }
  const kind = kindKey(serviceKindOf(relation));
  if (relation.rewrite) findings.keys.push(...targets.value.map(({ service }) => keys.rewritesIn(kind, service)));
  const asks = targets.value.map((it) => asksOf(lookup, it, { resource: findings.resource, related: index }));
  if (!asks.every((it) => it !== undefined)) return;
  const answer = all(asks);
  if (answer.outcome === 'failed') {
    // The cause may quote an original that this tenant is not to see.
    facts.failure ??= { summary: failureOf(answer.problem).summary };
    return;
  }
  findings.asks.push(...answer.value.flat());
  // An original that is named and absent has no name on the source side, and is no order to remove what was sent of it.
  const isUnnamed = (it: Mapped<PlacedAsk[]>) => relation.reference && it.outcome === 'mapped' && it.value.length === 0;
  if (!asks.some(isUnnamed)) facts.locators.push(locator);
}

/** Undefined unless a set selects the source by an entry whose related objects have a mapping. */
export function findingsOf(state: State, store: Store, pair: Pair): Findings | undefined {
  const { sets } = state.catalog;
  if (!pair.source || sets.every(({ mappings }) => mappings.size === 0)) return undefined;
  const subject = subjectOf(state, store, pair);
  const set = owningSet(sets, subject);
  const resource = set && selectingResource(set.spec, subject);
  const mapping = resource?.related?.some(isMappedRelation) ? set?.mappings.get(resource) : undefined;
  if (!set || !resource || !mapping) return undefined;

  const selection = { set, resource, mapping, workspacePath: subject.workspacePath };
  const index = set.spec.resources.indexOf(resource);
  const [searches, next] = [searchesOf(state, pair, selection), nextSearchesOf(state, pair, selection)];
  const lookupsIn = ({ home, entries }: Searches): Lookup[] =>
    entries.map((search) => {
      const field = `spec.resources[${index}].related[${search.index}]`;
      return { state, primary: pair.object, home, search, field };
    });

  const findings: Findings = {
    resource: index,
    searches,
    nextSearches: next ?? undefined,
    facts: { locators: [], uses: [], waiting: next === null || undefined },
    next: [],
    asks: [],
    keys: [],
  };
  for (const lookup of searches ? lookupsIn(searches) : []) addAnswer(findings, lookup, pair);
  const isCopyLost = !pair.copy && pair.source.protected;
  for (const lookup of next ? lookupsIn(next) : []) {
    const uses = expectedUses(lookup, pair);
    findings.next.push(...uses);
    // The record has gone with the lost copy, and the next will have no status to find these by.
    if (isCopyLost && readsStatus(lookup.search.relation)) findings.facts.uses.push(...uses);
  }
  return findings;
}
