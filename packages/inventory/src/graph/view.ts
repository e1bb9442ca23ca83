import { type Edge, type EdgeOf, type Facts, kindKey, type ObjectRef, type Occupant, type Place } from '@kascade/api';
import {
  assess,
  contentStateOf,
  edgesOf,
  fateOf,
  isExhaustedFor,
  isMadeByCluster,
  isOutdated,
  newPlaceOf,
  owningSet,
  referringSets,
  selectingResource,
  summarise,
} from '@kascade/rules';
import type { Cited, SetEntry } from '../catalog.ts';
import { keys } from '../store/keys.ts';
import {
  emptyPair,
  type Pair,
  pairOf,
  pairsAt,
  placedAt,
  refOf,
  type State,
  type Store,
  type WatchState,
  workspaceOf,
} from '../store/state.ts';
import { containersAround, containsEdges, isLeaving } from './containers.ts';
import { contentGaps, peerGaps, primaryGaps, relatedGaps } from './gaps.ts';
import { grouped } from './grouping.ts';
import { withBoundedLabels } from './labels.ts';
import { dependsOnEdges, neededByEdges, turnFacts } from './order.ts';
import { ownsEdges } from './owners.ts';
import { leadsTo, usedBy, usedByEdges } from './related.ts';
import { askedByEdges, sentForEdges } from './returns.ts';
import { isAskedByStranger, isNeededByStranger, strangersPlaceFor } from './strangers.ts';
import { isKnown, sourceWatchOf, subjectOf, unbindingSince, visibilityOf } from './subject.ts';

/** The two arguments of the policy function, for one object. */
export interface View extends Cited {
  facts: Facts;
  set: SetEntry | undefined;
}

const unlessEmpty = <Item>(list: Item[]): Item[] | undefined => (list.length > 0 ? list : undefined);
const versionOf = (watch: WatchState | undefined) => (watch?.state === 'listed' ? watch.servedAs : undefined);

function withEdges(facts: Facts, edges: Edge[]): Facts {
  return edges.length > 0 ? { ...facts, edges: [...(facts.edges ?? []), ...edges] } : facts;
}

function viewUnder({ catalog }: State, set: SetEntry | undefined, facts: Facts): View {
  const { configuration, hash } = set ?? catalog.setless;
  return { set, configuration, hash, facts: summarise(facts, configuration) };
}

/** The watch of the kind that a pair's copy has, or is to get. */
function serviceWatchOf(store: Store, { source, copy, mapped }: Pair): WatchState {
  if (store.counterparts.size < 2 || (!copy && (!source || source.deletedAt))) return store.serviceWatch;
  const kind = (copy ? copy.place.as : mapped?.facts.as) ?? store.kind;
  return store.counterparts.get(kindKey(kind))?.watch ?? store.serviceWatch;
}

/** A pair under its set, with the edges that tell whether it should have a copy. */
function firstViewOf(state: State, store: Store, pair: Pair): View {
  const { object, workspacePath, namespaceLabels, source, copy, formerUses, occupant, hidden, controller } =
    withBoundedLabels(subjectOf(state, store, pair), state.catalog);
  const serviceWatch = serviceWatchOf(store, pair);
  const servedAs = {
    source: versionOf(sourceWatchOf(state, store, object.workspace)),
    service: versionOf(serviceWatch),
  };
  const edges = unlessEmpty(usedByEdges(state, pair));
  const set = owningSet(
    state.catalog.sets,
    { object, workspacePath, namespaceLabels, source, copy, controller },
    referringSets({ edges, copy }),
  );
  // Spelled out, since a spread here is the costliest line of the watcher.
  return viewUnder(state, set, {
    object,
    now: new Date(state.now()).toISOString(),
    servedAs: servedAs.source || servedAs.service ? servedAs : undefined,
    kindMissing: serviceWatch.state === 'missing' || undefined,
    workspacePath,
    namespaceLabels,
    endpoint: workspaceOf(state, object.workspace)?.endpoint,
    source,
    controller,
    hidden,
    visibility: hidden ? visibilityOf(state, store, object.workspace) : undefined,
    unbindingSince: unbindingSince(state, store, object),
    outrun: pair.history.deletedOutright || undefined,
    kindTerminating: store.terminating || undefined,
    copy,
    copyLost: (!copy && pair.history.hadCopy) || undefined,
    formerUses,
    occupant: copy ? undefined : occupant,
    mapped: pair.mapped?.facts,
    found: pair.findings?.facts,
    edges,
    gaps: copy || source?.returned ? unlessEmpty(primaryGaps(state, pair)) : undefined,
    budgetExhausted: (set?.spec.deletionBudget && isExhaustedFor(set.status, { object, copy })) || undefined,
  });
}

/** Where the copies of a primary's related objects are. */
const placeEdges = (state: State, pair: Pair): EdgeOf<'related'>[] =>
  grouped(
    usedBy(state, pair).flatMap(({ object, copy, mapped }): EdgeOf<'related'>[] =>
      copy && !copy.marks.state && !mapped?.facts.relation
        ? [{ type: 'related', object, namespace: copy.place.namespace }]
        : [],
    ),
  );

function placeOfNewCopy(state: State, pair: Pair, { facts, set, configuration }: View): Place | undefined {
  if (facts.mapped?.failure || facts.mapped?.waiting) return undefined;
  const selected = set && selectingResource(set.spec, facts);
  if (!selected && (!facts.users || isMadeByCluster(facts))) return undefined;
  return newPlaceOf(withEdges(facts, placeEdges(state, pair)), configuration, !selected);
}

/** Where a copy would go, for a source that has none and is selected or used. */
export const wantedPlace = (state: State, store: Store, pair: Pair): Place | undefined =>
  pair.source && !pair.copy ? placeOfNewCopy(state, pair, firstViewOf(state, store, pair)) : undefined;

/** What stands at a place, as a source that is not its own sees it. */
function occupantAt({ identity }: State, store: Store, place: Place | undefined): Occupant | undefined {
  const placed = place && placedAt(store, place);
  if (!placed?.copy) return placed?.occupant;
  const { workspace, namespace, name } = placed.of;
  const link = { agent: identity.agent, legacy: false, workspace, namespace, name };
  return { uid: placed.copy.uid, resourceVersion: placed.copy.resourceVersion, place: placed.copy.place, link };
}

/** The view of an object that goes from the service cluster to the source side, if this is one. */
function returnViewOf(state: State, store: Store, pair: Pair, { facts, set }: View): View | undefined {
  const edges = [...askedByEdges(state, store, pair), ...sentForEdges(state, pair)];
  if (edges.length === 0 && !facts.return) return undefined;
  const asked = viewUnder(state, set, withEdges(facts, edges)).facts;
  if (!asked.return) return undefined;

  const { offer } = asked.return;
  return viewUnder(state, state.catalog.get((offer?.marks ?? facts.source?.returned)?.set), {
    ...asked,
    // Under a narrowed claim, what is sent back may still be among what is shown.
    hidden: (facts.hidden && facts.visibility !== 'partial') || undefined,
    occupant:
      facts.occupant ?? (facts.source && !facts.source.returned ? occupantAt(state, store, offer?.place) : undefined),
    mapped: undefined,
    budgetExhausted: undefined,
  });
}

/** A view that has the plans of no neighbours in it, and so can be asked for by those. */
function ownViewOf(state: State, store: Store, pair: Pair): View {
  const view = firstViewOf(state, store, pair);
  const returning = returnViewOf(state, store, pair, view);
  if (returning) return returning;
  const place = pair.copy || pair.occupant ? undefined : placeOfNewCopy(state, pair, view);
  const occupant = occupantAt(state, store, place);
  const isAsked = (it: Place) => view.set?.mappings.size && isAskedByStranger(state, store, it, pair.object);
  const isNeeded = place && !occupant?.link && (isNeededByStranger(state, place, pair.object) || isAsked(place));
  const sharedPlace = isNeeded ? place : strangersPlaceFor(state, pair);
  return occupant || sharedPlace
    ? { ...view, facts: { ...view.facts, ...(occupant && { occupant }), sharedPlace } }
    : view;
}

/** Undefined while too little is known to act on the object. */
function knownViewOf(state: State, object: ObjectRef): { view: View; pair: Pair } | undefined {
  const store = state.stores.get(kindKey(object));
  if (!store || !isKnown(state, store, object.workspace)) return undefined;
  const known = pairOf(state, object);
  const pair = known ?? emptyPair(refOf(store, object));
  const view = ownViewOf(state, store, pair);
  return known || view.facts.return ? { view, pair } : undefined;
}

/** A view that has all that keeps a copy, and nothing of whose turn it is, which follows from it. */
export function unorderedViewOf(state: State, pair: Pair): View {
  const view = ownViewOf(state, state.stores.get(kindKey(pair.object)) as Store, pair);
  if (!pair.copy || fateOf(view.facts, view.configuration).wanted) return view;
  return { ...view, facts: withEdges(view.facts, [...withinEdges(state, pair), ...neededByEdges(state, pair)]) };
}

/** Adds what an object that is coming or going waits for under `order: dependency`. */
function withTurn(state: State, pair: Pair, { facts, set }: View): Facts {
  if (!pair.seat || !set) return facts;
  const { behind, burst } = turnFacts(state, pair);
  const gaps = unlessEmpty([...(facts.gaps ?? []), ...peerGaps(state, set, pair)]);
  return { ...withEdges(facts, behind), burst, gaps };
}

function reasonOf(state: State, { object }: Pair, edges: Edge[] = []) {
  const view = knownViewOf(state, object)?.view;
  return view && assess(withEdges(view.facts, edges), view.configuration).code;
}

/** How far the related objects of a primary have come, once its own copy is dealt with. */
function relatedEdges(state: State, pair: Pair): EdgeOf<'related'>[] {
  const related = [...usedBy(state, pair), ...pairsAt(state, keys.sentFor(pair.object))];
  return grouped(
    related.map((it) => ({
      type: 'related',
      object: it.object,
      code: reasonOf(state, it, neededByEdges(state, it)),
      finalizer: it.source?.protected || undefined,
      namespace: it.copy?.place.namespace,
      ring: leadsTo(state, it, pair) || undefined,
    })),
  );
}

function withinEdges(state: State, { object, copy }: Pair): EdgeOf<'within'>[] {
  const leaving = copy ? containersAround(state, object, copy.place).filter((it) => isLeaving(state, it)) : [];
  return leaving.flatMap((container) => {
    const code = reasonOf(state, container);
    return code ? [{ type: 'within', object: container.object, code }] : [];
  });
}

/** A claimed object that waits for this one as its related object must not be waited for in turn. */
function accessEdges(state: State, { facts }: View): EdgeOf<'keeps-access-to'>[] {
  const claimed = state.index.first(keys.claimedIn(facts.object.workspace));
  const isExported = facts.unbindingSince === undefined;
  return claimed && isExported && edgesOf(facts, 'used-by').length === 0
    ? [{ type: 'keeps-access-to', object: claimed }]
    : [];
}

/** The facts about one object, or undefined while too little is known to act on it. Only edges that can matter are in it. */
export function viewOf(state: State, object: ObjectRef): View | undefined {
  const own = knownViewOf(state, object);
  if (!own || own.view.facts.return) return own?.view;
  const { view, pair } = own;
  const { source, copy, primary } = pair;

  const fate = fateOf(view.facts, view.configuration);
  if (fate.wanted) {
    const { mapped } = view.facts;
    const mayRecreate = copy && isOutdated(contentStateOf(pair.object, fate.resource, fate.source, copy, mapped));
    const edges = copy ? (mayRecreate ? ownsEdges(state, pair) : []) : placeEdges(state, pair);
    const facts = withEdges(view.facts, [...edges, ...dependsOnEdges(state, pair)]);
    return facts === view.facts && !pair.seat ? view : { ...view, facts: withTurn(state, pair, { ...view, facts }) };
  }
  if (!copy && !source?.protected) return view;

  const hasOnlyReleaseLeft = primary && source?.protected && (!copy || copy.marks.state);
  const facts = withEdges(view.facts, [
    ...(hasOnlyReleaseLeft ? relatedEdges(state, pair) : []),
    ...containsEdges(state, pair),
    ...withinEdges(state, pair),
    ...neededByEdges(state, pair),
    ...ownsEdges(state, pair),
    ...accessEdges(state, view),
  ]);
  const gaps = [
    ...(facts.gaps ?? []),
    ...contentGaps(state, pair),
    ...(hasOnlyReleaseLeft ? relatedGaps(state, pair) : []),
  ];
  return viewUnder(state, view.set, withTurn(state, pair, { ...view, facts: { ...facts, gaps: unlessEmpty(gaps) } }));
}
