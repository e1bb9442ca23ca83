import { formatPlace, type KindRef, kindKey, type ObjectRef, type Place, type Source, sameJson } from '@kascade/api';
import { NAMESPACE } from '@kascade/rules';
import { type AgentIdentity, Catalog } from './catalog.ts';
import type { View } from './graph/view.ts';
import { placeOf, type ServiceObject, type SourceName } from './objects/describe-copy.ts';
import { Snapshot } from './snapshot.ts';
import {
  type State,
  type Store,
  sameKind,
  setCounterparts,
  sourceKey,
  type WatchState,
  type Workspace,
} from './store/state.ts';
import { Table } from './store/table.ts';
import { TurnTable } from './store/turn-table.ts';
import { Writer } from './store/writer.ts';
import { WorkingSet } from './working-set/working-set.ts';

export interface InventoryOptions {
  onKcp?: boolean;
  /** In ms since the epoch. */
  now?: () => number;
  /** Adds the SyncRequest that is open for an object. Call {@link Inventory.reconsider} when its answer may have changed. */
  withRequest?: (view: View) => View;
  /** May put a mapping off, by giving undefined. Call {@link Inventory.reconsider} when its turn has come. */
  admitMapping?: State['admitMapping'];
  /** Gives it a {@link WorkingSet}. Without one it holds every object. */
  partial?: boolean;
}

export interface ListedSource {
  name: SourceName;
  source: Source;
}

/**
 * Both sides of every kind that the sets name, joined by link. It is told what the watches show, and is read through
 * its {@link snapshot}. It does no I/O, and holds digests, not objects, unless a mapping reads those. `endpoint` is '' outside kcp.
 */
export class Inventory {
  readonly snapshot: Snapshot;
  readonly workingSet: WorkingSet | undefined;
  /** Called for each object whose facts may have changed. */
  onChange: (object: ObjectRef) => void = () => {};
  readonly #state: State;
  readonly #writer: Writer;

  constructor(
    { agent, agentNamespace }: AgentIdentity,
    {
      onKcp = false,
      now = Date.now,
      withRequest = (view) => view,
      admitMapping = (_, evaluate) => evaluate(),
      partial = false,
    }: InventoryOptions = {},
  ) {
    const identity = { agent, agentNamespace };
    this.#state = {
      identity,
      now,
      catalog: new Catalog(identity, [], undefined),
      stores: new Map(),
      workspaces: onKcp ? { heard: false, unlisted: new Set(), bindings: new Table() } : undefined,
      index: new Table(),
      turns: new TurnTable(),
      withRequest,
      admitMapping,
    };
    const announce = (object: ObjectRef) => this.onChange(object);
    this.#writer = new Writer(this.#state, announce);
    this.workingSet = partial ? new WorkingSet(this.#state, this.#writer, announce) : undefined;
    this.snapshot = new Snapshot(this.#state);
  }

  configure(catalog: Catalog): void {
    this.#writer.configure(catalog);
    this.workingSet?.noteCatalog();
  }

  /** With `all`, these replace what the endpoint showed of the kind. Undefined for `watch` means that it has ended. */
  setSourceWatch(kind: KindRef, endpoint: string, watch: WatchState | undefined, all?: ListedSource[]): void {
    const store = this.#storeOf(kind);
    if (!store || (!all && sameJson(watch, store.sourceWatches.get(endpoint)))) return;
    if (all) this.#replaceSources(store, endpoint, all);
    if (watch) store.sourceWatches.set(endpoint, watch);
    else store.sourceWatches.delete(endpoint);
    if (watch?.state === 'listed') store.plural = watch.plural;
    this.#writer.refreshAll();
  }

  /** With `all`, these replace what the service cluster showed of the kind, or under `copyAs` of the kind `as`. */
  setServiceWatch(kind: KindRef, watch: WatchState, all?: ServiceObject[], as = kind): void {
    const store = this.#storeOf(kind);
    const own = store?.counterparts.get(kindKey(as));
    if (!store || !own || !sameKind(own.kind, as) || (!all && sameJson(watch, own.watch))) return;
    if (all) this.#replaceServiceObjects(store, as, all);
    setCounterparts(
      store,
      [...store.counterparts.values()].map((it) => (it === own ? { ...it, watch } : it)),
    );
    if (watch.state === 'listed' && kindKey(as) === kindKey(kind)) store.plural ??= watch.plural;
    this.#writer.refreshAll();
  }

  /** Undefined takes the source away. */
  putSource(kind: KindRef, endpoint: string, name: SourceName, source: Source | undefined): void {
    const store = this.#storeOf(kind);
    if (store) this.#writer.putSource(store, endpoint, name, source);
    if (kindKey(kind) === NAMESPACE)
      this.workingSet?.noteSurroundings({ workspace: name.workspace, namespace: name.name });
  }

  putServiceObject(kind: KindRef, object: ServiceObject): void {
    const store = this.#storeOf(kind);
    if (store) this.#writer.putServiceObject(store, placeOf(object), object);
  }

  removeServiceObject(kind: KindRef, place: Place): void {
    const store = this.#storeOf(kind);
    if (store) this.#writer.putServiceObject(store, place, undefined);
  }

  /** Whether the kind's CRD on the source is being deleted. */
  setKindTerminating(kind: KindRef, terminating: boolean): void {
    const store = this.#storeOf(kind);
    if (!store || store.terminating === terminating) return;
    store.terminating = terminating;
    this.#writer.refreshAll();
  }

  /** Has an object looked at again, though no watch has told of a change. */
  reconsider(object: ObjectRef): void {
    // An alarm may have been set before the set named another version of the kind.
    const store = this.#state.stores.get(kindKey(object));
    if (!store) return;
    this.#writer.refresh(store, object);
    // What is sent back is mapped when it is looked at, and this may be its turn.
    if (this.#state.catalog.compiled.size > 0) this.snapshot.view(object);
  }

  /** See {@link WorkingSet.complete}. */
  complete(object: ObjectRef): boolean {
    return this.workingSet?.complete(object) ?? true;
  }

  /** Kascade deleted this copy itself, so its absence will be no loss. */
  noteDeleted(object: ObjectRef, uid: string): void {
    const store = this.#storeOf(object);
    if (store) this.#writer.noteDeleted(store, object, uid);
  }

  /** By cluster name: what an endpoint now says of these workspaces. Undefined means that it has the workspace no more. */
  putWorkspaces(endpoint: string, changes: ReadonlyMap<string, Workspace | undefined>): void {
    const bindings = this.#state.workspaces?.bindings;
    const changed = [...changes].filter(([name, workspace]) => !sameJson(workspace, bindings?.get(name, endpoint)));
    for (const [name, workspace] of changed) bindings?.set(name, endpoint, workspace);
    const names = new Set(changed.map(([name]) => name));
    if (names.size === 0) return;
    this.#writer.refreshAll(({ workspace }) => names.has(workspace));
    const [workspace = '', ...others] = names;
    this.workingSet?.noteSurroundings(others.length > 0 ? undefined : { workspace });
  }

  /** `heard`: every endpoint has answered or failed once. `unlisted` have yet to tell their workspaces. */
  setWorkspaceListing(heard: boolean, unlisted: ReadonlySet<string>): void {
    const { workspaces } = this.#state;
    if (!workspaces) return;
    const before = this.snapshot.workspaceListing;
    Object.assign(workspaces, { heard, unlisted: new Set(unlisted) });
    if (this.snapshot.workspaceListing !== before) this.#writer.refreshAll();
  }

  /** Undefined for a watch that the sets no longer ask for, whose last words must not count. */
  #storeOf(kind: KindRef): Store | undefined {
    const store = this.#state.stores.get(kindKey(kind));
    return store?.kind.apiVersion === kind.apiVersion ? store : undefined;
  }

  #replaceSources(store: Store, endpoint: string, all: ListedSource[]): void {
    const listed = new Set(all.map(({ name }) => sourceKey(name)));
    for (const { object } of store.pairs.all()) {
      const isGone = store.shown.get(endpoint, sourceKey(object)) && !listed.has(sourceKey(object));
      if (isGone) this.#writer.evictSource(store, endpoint, object);
    }
    for (const { name, source } of all) this.#writer.putSource(store, endpoint, name, source);
  }

  #replaceServiceObjects(store: Store, as: KindRef, all: ServiceObject[]): void {
    const listed = new Set(all.map((object) => formatPlace(placeOf(object))));
    for (const place of store.placed.all().map(placeOf)) {
      const isGone = sameKind(place.as ?? store.kind, as) && !listed.has(formatPlace(place));
      if (isGone) this.#writer.putServiceObject(store, place, undefined);
    }
    for (const object of all) this.#writer.putServiceObject(store, placeOf(object), object);
  }
}
