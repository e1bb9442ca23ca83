import { type KindRef, kindKey, type ObjectRef, objectKey, type Place, type Source, sameJson } from '@kascade/api';
import { isContainer, namespaceKind, tenantOf } from '@kascade/rules';
import type { Catalog, KindPlan } from '../catalog.ts';
import { containersAround, contentsOf } from '../graph/containers.ts';
import { dependentsOf, reachedFrom } from '../graph/order.ts';
import { recordedPrimary, referrersOf, relatedCandidates } from '../graph/related.ts';
import { askersOf } from '../graph/strangers.ts';
import { wantedPlace } from '../graph/view.ts';
import { placeOf, type ServiceObject, type SourceName } from '../objects/describe-copy.ts';
import { keysOf, orderOf, primaryOf } from './derive.ts';
import { findingsOf } from './findings.ts';
import { afterCopy, afterSource } from './history.ts';
import { keys, keysFor } from './keys.ts';
import { evaluationOf } from './mapped.ts';
import { relatedEvaluationOf } from './mapped-related.ts';
import { shareValues } from './share.ts';
import {
  emptyPair,
  emptyStore,
  NONE,
  type Pair,
  pairOf,
  placedAt,
  placeGroup,
  refOf,
  type State,
  type Store,
  sameKind,
  setCounterparts,
  sourceKey,
  spaceOf,
  workspaceOf,
} from './state.ts';

const objectsOf = (pairs: Pair[]): ObjectRef[] => pairs.map(({ object }) => object);

/** As much of a pair as its life cycle rests on, but for its labels. */
const phaseOf = ({ source, copy }: Pair) => [
  source && Boolean(source.deletedAt),
  copy && [copy.marks.state, copy.marks.set, Boolean(copy.deletedAt), Boolean(copy.hold)],
];

/** All of a catalog that facts rest on. */
const essenceOf = ({ sets, setless }: Catalog) => [
  setless.hash,
  sets.map((set) => [set.hash, set.protected, set.status.kinds, set.status.copyKinds, set.status.budget?.exhausted]),
];

/** All of a pair that the sources which it controls rest on. */
const asOwner = ({ source, copy }: Pair) => [source?.uid, source?.policy.labels, copy !== undefined];

/** A rewrite may read anything of a primary. */
const mayRename = (before: Pair, after: Pair): boolean =>
  before.findings?.searches !== after.findings?.searches && after.primary?.uses.some(({ to }) => to?.rewrite) === true;

/** The places on the service cluster that a primary's copy refers to by name. */
const placesHeldBy = ({ primary }: Pair): { kind: string; place: Place }[] => [
  ...(primary?.needs?.present.map(({ use, place }) => ({ kind: use.kind, place })) ?? []),
  ...[...(primary?.asks ?? []), ...(primary?.standing ?? [])].flatMap(({ kind, from }) =>
    from.name ? { kind, place: { ...from, name: from.name } } : [],
  ),
];

/** The tenants whose budget in some set has been exhausted or renewed between two catalogs. */
function changedBudgets(before: Catalog, after: Catalog): Set<string> {
  const onlyIn = (one: Catalog, other: Catalog) =>
    one.sets.flatMap(({ name, status }) =>
      Object.keys(status.exhaustedTenants ?? {}).filter(
        (it) => !Object.hasOwn(other.get(name)?.status.exhaustedTenants ?? {}, it),
      ),
    );
  return new Set([...onlyIn(before, after), ...onlyIn(after, before)]);
}

/** Changes a state, keeps its pairs and its index in step, and tells of each object whose facts may have changed. */
export class Writer {
  /** By key: the pairs that a neighbour's change has outdated. */
  readonly #stale = new Map<string, ObjectRef>();

  constructor(
    private readonly state: State,
    private readonly onChange: (object: ObjectRef) => void = () => {},
  ) {}

  configure(catalog: Catalog): void {
    const { state } = this;
    const unchanged = sameJson(essenceOf(catalog), essenceOf(state.catalog));
    const tenants = changedBudgets(state.catalog, catalog);
    state.catalog = catalog;
    if (unchanged && tenants.size > 0) this.refreshAll((object) => tenants.has(tenantOf(object)));
    if (unchanged) return;

    const plans = catalog.plans();
    for (const [key, store] of state.stores) {
      if (plans.get(key)?.kind.apiVersion === store.kind.apiVersion) continue;
      state.stores.delete(key);
      for (const pair of store.pairs.all()) this.#forget(pair);
    }
    for (const [key, { kind }] of plans) if (!state.stores.has(key)) state.stores.set(key, emptyStore(kind));
    for (const [key, store] of state.stores) this.#followCounterparts(store, plans.get(key) as KindPlan);
    this.refreshAll();
  }

  #followCounterparts(store: Store, { serviceKinds }: KindPlan): void {
    const watched = [...store.counterparts.values()];
    const wanted = serviceKinds.map((it) => ({
      ...it,
      watch: watched.find(({ kind }) => sameKind(kind, it.kind))?.watch ?? ({ state: 'pending' } as const),
    }));
    setCounterparts(store, wanted);
    const isWanted = (kind: KindRef) => wanted.some((it) => sameKind(it.kind, kind));
    if (watched.every(({ kind }) => isWanted(kind))) return;
    for (const place of store.placed.all().map(placeOf))
      if (!isWanted(place.as ?? store.kind)) this.putServiceObject(store, place, undefined);
  }

  /** Undefined takes the source away. */
  putSource(store: Store, endpoint: string, name: SourceName, source: Source | undefined): void {
    store.shown.set(endpoint, sourceKey(name), source);
    this.refresh(store, name);
  }

  /** Takes away a source that no watch has seen go, so the moment of its leaving tells nothing of how it went. */
  evictSource(store: Store, endpoint: string, name: SourceName): void {
    const pair = store.pairs.get(spaceOf(name), name.name);
    if (pair)
      store.pairs.set(spaceOf(name), name.name, { ...pair, history: { ...pair.history, finalizedAt: undefined } });
    this.putSource(store, endpoint, name, undefined);
  }

  /** Undefined empties the place. */
  putServiceObject(store: Store, place: Place, object: ServiceObject | undefined): void {
    const previous = placedAt(store, place);
    store.placed.set(placeGroup(place), place.name, object);

    const staysTied = previous?.of && object?.of && sourceKey(previous.of) === sourceKey(object.of);
    if (previous?.of) {
      const successor = staysTied ? [object] : [];
      this.refresh(store, previous.of, ({ tied }) => ({
        tied: tied.flatMap((it) => (it === previous ? successor : it)),
      }));
    }
    if (object?.of && !staysTied) this.refresh(store, object.of, ({ tied }) => ({ tied: [...tied, object] }));

    for (const waiting of this.state.index.values(keys.wants(store.kind, place))) this.refresh(store, waiting);
    this.#spreadOriginal(store, place, previous, object);
  }

  /** Tells the primaries that may ask for an object on the service cluster, or look in it if it is a Namespace. */
  #spreadOriginal(
    store: Store,
    place: Place,
    before: ServiceObject | undefined,
    after: ServiceObject | undefined,
  ): void {
    const { index } = this.state;
    const kind = kindKey(place.as ?? store.kind);
    const labelsOf = (it: ServiceObject | undefined) => it && [it.original?.labels, it.copy?.marks.policy.labels];
    if (before?.original || after?.original) this.#markStale(index.values(keys.rewritesIn(kind, place.namespace)));
    if (kind === namespaceKind.kind && !sameJson(labelsOf(before), labelsOf(after)))
      this.#markStale(index.values(keys.selectsNamespaces()));
    this.#rebuildStale();

    for (const primary of index.values(keys.needs(kindKey(store.kind), place))) this.onChange(primary);
    for (const { primary, ask } of askersOf(this.state, store, place)) {
      const name = { workspace: primary.workspace, namespace: ask.namespace, name: ask.name ?? place.name };
      if (ask.kind === kindKey(store.kind)) this.#announce(refOf(store, name));
    }
  }

  /** Kascade deleted this copy itself, so its absence will be no loss. */
  noteDeleted(store: Store, name: SourceName, uid: string): void {
    const pair = store.pairs.get(spaceOf(name), name.name);
    if (pair && (pair.copy?.uid ?? uid) === uid)
      store.pairs.set(spaceOf(name), name.name, { ...pair, history: { ...pair.history, hadCopy: false } });
  }

  /** For a change that can concern any object: of the sets, of a watch, or of a workspace. */
  refreshAll(only: (object: ObjectRef) => boolean = () => true): void {
    for (const store of this.state.stores.values()) {
      for (const pair of store.pairs.all()) {
        if (!only(pair.object)) continue;
        this.refresh(store, pair.object);
        // What has yet to be sent back has no pair of its own.
        if (pair.primary?.asks.length)
          for (const related of relatedCandidates(this.state, pair)) this.#announce(related);
      }
    }
  }

  /** Builds a pair anew from what the watches show, and then each neighbour that this may change. */
  refresh(store: Store, name: SourceName, change?: (pair: Pair) => Pick<Pair, 'tied'>): void {
    this.#rebuild(store, name, change);
    this.#rebuildStale();
  }

  #rebuildStale(): void {
    // A Map visits what is added during the walk. Chains of dependencies are as long as tenants make them.
    for (const [key, object] of this.#stale) {
      this.#stale.delete(key);
      const own = this.state.stores.get(kindKey(object));
      if (own) this.#rebuild(own, object);
    }
  }

  #rebuild(store: Store, name: SourceName, change?: (pair: Pair) => Pick<Pair, 'tied'>): void {
    const { state } = this;
    const before = store.pairs.get(spaceOf(name), name.name) ?? emptyPair(refOf(store, name));
    const { tied } = change?.(before) ?? before;
    const endpoint = state.workspaces ? workspaceOf(state, name.workspace)?.endpoint : '';
    const source = endpoint === undefined ? undefined : store.shown.get(endpoint, sourceKey(name));
    const copy = tied.find((it) => it.copy)?.copy;
    const occupant = tied.find((it) => it.occupant)?.occupant;
    if (source && copy) shareValues(source, copy);
    const history = afterCopy({ ...before, history: afterSource(before, source, state.now()) }, copy);

    // An array that has grown keeps room for sixteen more, and a slice has none.
    const pair = { ...before, source, tied: tied === before.tied ? tied : tied.slice(), copy, occupant, history };
    pair.mapped = evaluationOf(state, store, pair) ?? relatedEvaluationOf(state, store, pair);
    pair.findings = findingsOf(state, store, pair);
    pair.primary = primaryOf(state, store, pair);
    Object.assign(pair, orderOf(state, pair));
    pair.wants = wantedPlace(state, store, pair);
    const pointsAt = [...keysOf(state, store, pair)];
    pair.keys = pointsAt.length > 0 ? pointsAt : NONE;
    const isEmpty = !source && tied.length === 0 && !history.deletedOutright && !this.#isShown(store, name);
    store.pairs.set(spaceOf(name), name.name, isEmpty ? undefined : pair);
    this.#reindex(before, pair);
    this.#reseat(before, pair);
    this.#spread(before, pair);
  }

  /** A source in a workspace that is not known yet keeps its pair, so that the workspace's coming refreshes it. */
  #isShown({ shown }: Store, name: SourceName): boolean {
    return [...shown.groups()].some((endpoint) => shown.get(endpoint, sourceKey(name)));
  }

  #forget(pair: Pair): void {
    const nothing = emptyPair(pair.object);
    this.#reindex(pair, nothing);
    this.#reseat(pair, nothing);
    this.#spread(pair, nothing);
  }

  #reindex(before: Pair, after: Pair): void {
    if (before.keys === after.keys) return;
    const own = objectKey(after.object);
    const kept = new Set(after.keys);
    for (const key of before.keys) if (!kept.has(key)) this.state.index.set(key, own, undefined);
    for (const key of kept) this.state.index.set(key, own, after.object);
  }

  #reseat(before: Pair, after: Pair): void {
    if (sameJson(before.seat, after.seat)) return;
    const { turns } = this.state;
    if (before.seat) for (const behind of turns.remove(before.object, before.seat)) this.onChange(behind);
    if (after.seat) for (const behind of turns.add(after.object, after.seat)) this.onChange(behind);
  }

  /** Passes a pair's change on along its edges. */
  #spread(before: Pair, after: Pair): void {
    const { state } = this;
    const { object } = after;
    this.#announce(object);
    const sentFor = recordedPrimary(before);
    if (sentFor) this.onChange(sentFor);

    const movedOn = !sameJson(phaseOf(before), phaseOf(after));
    if (movedOn || mayRename(before, after) || !sameJson(before.primary, after.primary))
      for (const pair of [before, after]) this.#markStale(relatedCandidates(state, pair));
    if (before.primary && !sameJson(placesHeldBy(before), placesHeldBy(after))) this.#spreadNeeds(before);
    if (before.order || after.order) this.#spreadOrder(before, after, movedOn);
    // A dependency that no set selects is in no order, and yet its dependents wait for it while it is absent.
    else if (movedOn) this.#markStale(objectsOf(dependentsOf(state, after)));

    if (kindKey(object) === namespaceKind.kind) this.#spreadLabels(before, after);

    const owners = [before, after].flatMap(({ source }) => source?.uid ?? []);
    const controlled = [...new Set(owners)].flatMap((uid) => [...state.index.values(keys.controlledBy(uid))]);
    if (controlled.length > 0 && !sameJson(asOwner(before), asOwner(after))) this.#markStale(controlled);

    const place = (after.copy ?? before.copy)?.place;
    if (place) for (const container of containersAround(state, object, place)) this.onChange(container.object);
    if (isContainer(object) && (movedOn || before.copy?.hold || after.copy?.hold || after.copy?.marks.schedule))
      this.#markStale(objectsOf(contentsOf(state, after.copy ? after : before)));

    const claimed = keys.claimedIn(object.workspace);
    if (before.keys.includes(claimed) && !state.index.first(claimed)) {
      const pairs = [...state.stores.values()].flatMap((store) => store.pairs.all());
      for (const other of objectsOf(pairs)) if (other.workspace === object.workspace) this.onChange(other);
    }
  }

  /** A place that a copy no longer refers to may be what another tenant's object has waited for. */
  #spreadNeeds(pair: Pair): void {
    for (const { kind, place } of placesHeldBy(pair)) {
      const store = this.state.stores.get(kind);
      if (store) this.#markStale(this.state.index.values(keys.wants(store.kind, place)));
    }
  }

  /** A Namespace's labels are among the facts of all that is in it. */
  #spreadLabels(before: Pair, after: Pair): void {
    const labelsOf = ({ source }: Pair) => source && (source.policy.labels ?? {});
    if (sameJson(labelsOf(before), labelsOf(after))) return;
    this.#markStale(this.state.index.values(keys.selectsNamespaces(after.object.workspace)));
    if (this.state.catalog.namespaceLabelKeys.length === 0) return;
    const space = spaceOf({ workspace: after.object.workspace, namespace: after.object.name });
    for (const { pairs } of this.state.stores.values()) this.#markStale(objectsOf(pairs.values(space)));
  }

  #spreadOrder(before: Pair, after: Pair, movedOn: boolean): void {
    const { state } = this;
    const dependents = (pair: Pair) => dependentsOf(state, pair);
    const edgesChanged = !sameJson(before.order?.dependsOn, after.order?.dependsOn);
    const dependencies = [before, after].flatMap(({ order }) => order?.dependsOn ?? []);
    const wasReleased = before.source?.protected && !after.source?.protected;
    if (movedOn || edgesChanged || wasReleased) this.#markStale(dependencies);
    if (edgesChanged && dependencies.length > 0) {
      const reached = reachedFrom(after, dependents);
      const touchesCycle = dependencies.some((it) => reached.has(objectKey(it)));
      if (touchesCycle) this.#markStale(objectsOf([...reached.values()]));
    }
    if (!sameJson(before.order?.rank, after.order?.rank))
      this.#markStale(objectsOf([...dependents(after), ...referrersOf(state, after.object)]));
    else if (movedOn || before.order?.set !== after.order?.set) this.#markStale(objectsOf(dependents(after)));
  }

  #markStale(objects: ObjectRef[]): void {
    for (const object of objects) this.#stale.set(objectKey(object), object);
  }

  /** An object's plan is among the facts of the primaries that wait for it. */
  #announce(object: ObjectRef): void {
    this.onChange(object);
    for (const key of keysFor(keys.mayAwait, object))
      for (const primary of this.state.index.values(key)) this.onChange(primary);
    const pair = pairOf(this.state, object);
    const sentFor = pair && recordedPrimary(pair);
    if (sentFor) this.onChange(sentFor);
  }
}
