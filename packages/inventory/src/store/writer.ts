import { kindKey, type ObjectRef, objectKey, type Place, type Source, sameJson } from '@kascade/api';
import { isContainer } from '@kascade/rules';
import type { Catalog } from '../catalog.ts';
import { containersAround, contentsOf } from '../graph/containers.ts';
import { recordedPrimary, relatedCandidates } from '../graph/related.ts';
import type { ServiceObject, SourceName } from '../objects/describe-copy.ts';
import { keysOf, primaryOf } from './derive.ts';
import { afterCopy, afterSource } from './history.ts';
import { keys, keysFor } from './keys.ts';
import {
  emptyPair,
  emptyStore,
  NONE,
  type Pair,
  pairOf,
  refOf,
  type State,
  type Store,
  sourceKey,
  spaceOf,
  workspaceOf,
} from './state.ts';

/** All of a catalog that facts rest on. */
const essenceOf = ({ sets, setless }: Catalog) => [
  setless.hash,
  sets.map((set) => [set.hash, set.protected, set.status.kinds, set.status.budget?.exhausted]),
];

/** All of a pair that the sources which it controls rest on. */
const asOwner = ({ source, copy }: Pair) => [source?.uid, source?.policy.labels, copy !== undefined];

/** Changes a state, keeps its pairs and its index in step, and tells of each object whose facts may have changed. */
export class Writer {
  constructor(
    private readonly state: State,
    private readonly onChange: (object: ObjectRef) => void = () => {},
  ) {}

  configure(catalog: Catalog): void {
    const { state } = this;
    const unchanged = sameJson(essenceOf(catalog), essenceOf(state.catalog));
    state.catalog = catalog;
    if (unchanged) return;

    const plans = catalog.plans();
    for (const [key, store] of state.stores) {
      if (plans.get(key)?.kind.apiVersion === store.kind.apiVersion) continue;
      state.stores.delete(key);
      for (const pair of store.pairs.all()) this.#forget(pair);
    }
    for (const [key, { kind }] of plans) if (!state.stores.has(key)) state.stores.set(key, emptyStore(kind));
    this.refreshAll();
  }

  /** Undefined takes the source away. */
  putSource(store: Store, endpoint: string, name: SourceName, source: Source | undefined): void {
    store.shown.set(endpoint, sourceKey(name), source);
    this.#refresh(store, name);
  }

  /** Undefined empties the place. */
  putServiceObject(store: Store, place: Place, object: ServiceObject | undefined): void {
    const previous = store.placed.get(place.namespace, place.name);
    store.placed.set(place.namespace, place.name, object);

    const staysTied = previous?.of && object?.of && sourceKey(previous.of) === sourceKey(object.of);
    if (previous?.of) {
      const successor = staysTied ? [object] : [];
      this.#refresh(store, previous.of, ({ tied }) => ({
        tied: tied.flatMap((it) => (it === previous ? successor : it)),
      }));
    }
    if (object?.of && !staysTied) this.#refresh(store, object.of, ({ tied }) => ({ tied: [...tied, object] }));

    const kind = kindKey(store.kind);
    for (const waiting of this.state.index.values(keys.wants(store.kind, place))) this.#announce(waiting);
    for (const key of [keys.asksFor(kind, place.namespace, place.name), keys.asksFor(kind, place.namespace)]) {
      for (const asker of this.state.index.values(key)) this.#announce(refOf(store, { ...asker, name: place.name }));
    }
  }

  /** Kascade deleted this copy itself, so its absence will be no loss. */
  noteDeleted(store: Store, name: SourceName, uid: string): void {
    const pair = store.pairs.get(spaceOf(name), name.name);
    if (pair && (pair.copy?.uid ?? uid) === uid)
      store.pairs.set(spaceOf(name), name.name, { ...pair, history: { ...pair.history, hadCopy: false } });
  }

  /** For a change that can concern any object: of the sets, of a watch, or of a workspace. */
  refreshAll(only: (object: SourceName) => boolean = () => true): void {
    for (const store of this.state.stores.values()) {
      for (const pair of store.pairs.all()) {
        if (!only(pair.object)) continue;
        this.#refresh(store, pair.object);
        // What has yet to be sent back has no pair of its own.
        if (pair.primary?.asks.length)
          for (const related of relatedCandidates(this.state, pair)) this.#announce(related);
      }
    }
  }

  /** Builds a pair anew from what the watches show. */
  #refresh(store: Store, name: SourceName, change?: (pair: Pair) => Pick<Pair, 'tied'>): void {
    const { state } = this;
    const before = store.pairs.get(spaceOf(name), name.name) ?? emptyPair(refOf(store, name));
    const { tied } = change?.(before) ?? before;
    const endpoint = state.workspaces ? workspaceOf(state, name.workspace)?.endpoint : '';
    const source = endpoint === undefined ? undefined : store.shown.get(endpoint, sourceKey(name));
    const copy = tied.find((it) => it.copy)?.copy;
    const occupant = tied.find((it) => it.occupant)?.occupant;
    const history = afterCopy({ ...before, history: afterSource(before, source, state.now()) }, copy);

    const pair = {
      object: before.object,
      source,
      tied,
      copy,
      occupant,
      history,
      primary: before.primary,
      keys: before.keys,
    };
    pair.primary = primaryOf(state, store, pair);
    const pointsAt = [...keysOf(state, store, pair)];
    pair.keys = pointsAt.length > 0 ? pointsAt : NONE;
    const isEmpty = !source && tied.length === 0 && !history.deletedOutright && !this.#isShown(store, name);
    store.pairs.set(spaceOf(name), name.name, isEmpty ? undefined : pair);
    this.#reindex(before, pair);
    this.#spread(before, pair);
  }

  /** A source in a workspace that is not known yet keeps its pair, so that the workspace's coming refreshes it. */
  #isShown({ shown }: Store, name: SourceName): boolean {
    return [...shown.groups()].some((endpoint) => shown.get(endpoint, sourceKey(name)));
  }

  #forget(pair: Pair): void {
    const nothing = emptyPair(pair.object);
    this.#reindex(pair, nothing);
    this.#spread(pair, nothing);
  }

  #reindex(before: Pair, after: Pair): void {
    if (before.keys === after.keys) return;
    const own = objectKey(after.object);
    const kept = new Set(after.keys);
    for (const key of before.keys) if (!kept.has(key)) this.state.index.set(key, own, undefined);
    for (const key of kept) this.state.index.set(key, own, after.object);
  }

  /** Passes a pair's change on along its edges. */
  #spread(before: Pair, after: Pair): void {
    const { state } = this;
    const { object } = after;
    this.#announce(object);
    const sentFor = recordedPrimary(before);
    if (sentFor) this.onChange(sentFor);

    const lookChanged =
      !sameJson(before.primary, after.primary) ||
      !before.copy !== !after.copy ||
      before.copy?.marks.state !== after.copy?.marks.state;
    if (lookChanged) for (const pair of [before, after]) this.#refreshEach(relatedCandidates(state, pair));

    const owners = [before, after].flatMap(({ source }) => source?.uid ?? []);
    const controlled = [...new Set(owners)].flatMap((uid) => [...state.index.values(keys.controlledBy(uid))]);
    if (controlled.length > 0 && !sameJson(asOwner(before), asOwner(after))) this.#refreshEach(controlled);

    const place = (after.copy ?? before.copy)?.place;
    if (place) for (const container of containersAround(state, object, place)) this.onChange(container.object);
    if (isContainer(object) && (before.copy?.hold || after.copy?.hold))
      for (const content of contentsOf(state, after)) this.#announce(content.object);

    const claimed = keys.claimedIn(object.workspace);
    if (before.keys.includes(claimed) && !state.index.first(claimed))
      this.refreshAll(({ workspace }) => workspace === object.workspace);
  }

  #refreshEach(objects: ObjectRef[]): void {
    for (const object of objects) {
      const store = this.state.stores.get(kindKey(object));
      if (store) this.#refresh(store, object);
    }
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
