import {
  type Copy,
  type KindRef,
  kindKey,
  type LifeCycle,
  type ObjectRef,
  type Occupant,
  type Place,
  type RelationRef,
  type Source,
  type Use,
} from '@kascade/api';
import type { Ask, Dependency, Rank, References } from '@kascade/rules';
import type { AgentIdentity, Catalog, ServiceKind } from '../catalog.ts';
import type { View } from '../graph/view.ts';
import type { Binding } from '../objects/describe-binding.ts';
import type { ServiceObject, SourceName } from '../objects/describe-copy.ts';
import type { Findings } from './findings.ts';
import type { History } from './history.ts';
import type { Evaluation } from './mapped.ts';
import { Table } from './table.ts';
import { type Seat, TurnTable } from './turn-table.ts';

/** An ask, with its places on both sides. `namespace` and `name` are those on the source side. */
export interface PlacedAsk extends Ask {
  namespace: string;
  from: Omit<Place, 'name'> & { name?: string };
  relation?: RelationRef;
  /** What a tenant writes can decide which original it finds. */
  chosen?: boolean;
  /** The same for the original's namespace, which is not that of the primary's copy. */
  strays?: boolean;
}

/** An ask's half on the service cluster. */
export type StandingAsk = Pick<PlacedAsk, 'kind' | 'from' | 'selector'>;

export type PlacedUse = Use & { namespace: string };

/** A related object that a primary's copy refers to by name, and the place where it expects that. */
export interface Need {
  use: PlacedUse;
  place: Place;
}

/** An object that refers to related objects, as those see it. */
export interface Primary extends References {
  uses: PlacedUse[];
  asks: PlacedAsk[];
  /** What its copy names, while its mapped entries have no `asks`. */
  standing?: StandingAsk[];
  /** Under a `naming` of its entry's own, while it has no copy: the namespace for that, or null if it gets none. */
  goesTo?: string | null;
  /** Under a mapping: those of its copy, and those of the copy that its source now calls for. */
  needs?: { present: Need[]; wanted: Need[] };
  state: LifeCycle;
  set: string | undefined;
  sourceUid: string | undefined;
  terminating: boolean;
  copy: { uid: string; namespace: string } | undefined;
}

/** An object of a set under `order: dependency`. */
export interface Ordered {
  set: string;
  rank: Rank;
  dependsOn: ObjectRef[];
  /** What it names of other kinds or tenants. */
  outside: Dependency[];
}

/** All that is known under one source's name. A change replaces it. */
export interface Pair {
  readonly object: ObjectRef;
  readonly source: Source | undefined;
  /** The objects on the service cluster that are linked to the source, or held for it, oldest first. */
  readonly tied: readonly ServiceObject[];
  /** The first of those that is this agent's copy. A second is left alone until the first has gone. */
  readonly copy: Copy | undefined;
  /** The first that is not: api-syncagent's copy, or an object that is held for adoption. */
  readonly occupant: Occupant | undefined;
  readonly history: History;
  /** Set if the entry that selects its source has a mapping. */
  readonly mapped: Evaluation | undefined;
  /** Set if that entry has related objects with a mapping. */
  readonly findings: Findings | undefined;
  readonly primary: Primary | undefined;
  readonly order: Ordered | undefined;
  /** Set while it is coming or going in an order. */
  readonly seat: Seat | undefined;
  /** Where its copy would go, while it is to get one. */
  readonly wants: Place | undefined;
  /** Where it is entered in the index. */
  readonly keys: readonly string[];
}

/** How far one list-and-watch has come. Only `listed` says anything about which objects exist. */
export type WatchState =
  | { state: 'pending' }
  /** `servedAs`: the side lacks the set's version of the kind, and shows it in this one. */
  | { state: 'listed'; plural: string; namespaced?: boolean; servedAs?: string }
  | { state: 'missing' }
  | { state: 'failed'; problem: string };

/** One kind on the service cluster that the copies of a store's sources have. */
export interface Counterpart extends ServiceKind {
  watch: WatchState;
}

/** The objects of one kind on the source side, and their counterparts. */
export interface Store {
  readonly kind: KindRef;
  /** By endpoint, which is '' outside kcp. */
  readonly sourceWatches: Map<string, WatchState>;
  /** By key. There is more than one only under `copyAs`. */
  counterparts: ReadonlyMap<string, Counterpart>;
  /** Sums those up: see {@link setCounterparts}. */
  serviceWatch: WatchState;
  /** The kind's name in URLs, once a side has told it. */
  plural: string | undefined;
  /** Its CRD on the source is being deleted. */
  terminating: boolean;
  /** Objects that were passed over are being read, since a set may have come to need them. */
  relisting: boolean;
  /** By endpoint, then by {@link sourceKey}. A workspace that is on the move is shown by two endpoints. */
  readonly shown: Table<Source>;
  /** The service cluster's objects by {@link placeGroup}, then by name. */
  readonly placed: Table<ServiceObject>;
  /** By {@link spaceOf}, then by name. */
  readonly pairs: Table<Pair>;
}

/** A bound kcp workspace. */
export interface Workspace extends Binding {
  endpoint: string;
}

export interface Workspaces {
  /** False until the slice has been read, and every endpoint has answered or failed once. */
  heard: boolean;
  /** The endpoints that have yet to tell their workspaces. */
  unlisted: ReadonlySet<string>;
  /** By cluster name, then by endpoint. */
  readonly bindings: Table<Workspace>;
}

/** What an inventory holds. Only this package sees it, and only store/ changes it. */
export interface State {
  readonly identity: AgentIdentity;
  /** In ms since the epoch. */
  readonly now: () => number;
  catalog: Catalog;
  /** By a kind's key. */
  readonly stores: Map<string, Store>;
  /** Undefined outside kcp. */
  readonly workspaces: Workspaces | undefined;
  /** Objects by what they point at (see keys.ts), then by their own key. */
  readonly index: Table<ObjectRef>;
  readonly turns: TurnTable;
  /** Adds the SyncRequest that is open for an object, which may put that on its way out. */
  readonly withRequest: (view: View) => View;
  /** Evaluates an object's expressions, or gives undefined if that has to wait. */
  readonly admitMapping: <Answer>(object: ObjectRef, evaluate: () => Answer) => Answer | undefined;
}

export const spaceOf = ({ workspace, namespace }: Omit<SourceName, 'name'>): string => `${workspace}/${namespace}`;
export const sourceKey = (name: SourceName): string => `${spaceOf(name)}/${name.name}`;

export const placeGroup = ({ namespace, as }: Omit<Place, 'name'>): string =>
  as ? `${kindKey(as)}/${namespace}` : namespace;

export const placedAt = ({ placed }: Store, place: Place): ServiceObject | undefined =>
  placed.get(placeGroup(place), place.name);

/** What a place has for `as`, if the object there is of this kind. */
export function placeAs(store: Store, kind: KindRef): KindRef | undefined {
  const watched = store.counterparts.get(kindKey(kind))?.kind ?? kind;
  return unlessSame(watched, store.kind);
}

export const sameKind = (a: KindRef, b: KindRef): boolean => a.kind === b.kind && a.apiVersion === b.apiVersion;

/** A place names its object's own kind only where that is not the source's. */
export const unlessSame = (own: KindRef, source: KindRef): KindRef | undefined =>
  sameKind(own, source) ? undefined : own;

const GRAVEST_FIRST: WatchState['state'][] = ['failed', 'pending', 'listed', 'missing'];

/** A copy may be of any of these kinds, so none is known to be absent unless all of them are known. */
export function setCounterparts(store: Store, counterparts: Counterpart[]): void {
  const gravity = ({ watch }: Counterpart) => GRAVEST_FIRST.indexOf(watch.state);
  store.counterparts = new Map(counterparts.map((it) => [kindKey(it.kind), it]));
  store.serviceWatch = counterparts.toSorted((a, b) => gravity(a) - gravity(b))[0]?.watch ?? { state: 'pending' };
}

export const refOf = ({ kind }: Store, { workspace, namespace, name }: SourceName): ObjectRef => ({
  apiVersion: kind.apiVersion,
  kind: kind.kind,
  workspace,
  namespace,
  name,
});

export const pairOf = ({ stores }: State, object: ObjectRef): Pair | undefined =>
  stores.get(kindKey(object))?.pairs.get(spaceOf(object), object.name);

/** The pairs that are entered under any of these keys, each once. */
export function pairsAt(state: State, ...keys: string[]): Pair[] {
  const pairs = new Set<Pair>();
  for (const key of keys) {
    for (const object of state.index.values(key)) {
      const pair = pairOf(state, object);
      if (pair) pairs.add(pair);
    }
  }
  return [...pairs];
}

/** A workspace that moves appears at its new endpoint before it leaves the old one. */
export const workspaceOf = ({ workspaces }: State, name: string): Workspace | undefined =>
  workspaces?.bindings.values(name).at(-1);

/** Shared by the many pairs that have no such list. */
export const NONE: readonly never[] = [];

export const emptyPair = (object: ObjectRef): Pair => ({
  object,
  source: undefined,
  tied: NONE,
  copy: undefined,
  occupant: undefined,
  history: {},
  mapped: undefined,
  findings: undefined,
  primary: undefined,
  order: undefined,
  seat: undefined,
  wants: undefined,
  keys: NONE,
});

export const emptyStore = (kind: KindRef): Store => ({
  kind,
  sourceWatches: new Map(),
  counterparts: new Map(),
  serviceWatch: { state: 'pending' },
  plural: undefined,
  terminating: false,
  relisting: false,
  shown: new Table(),
  placed: new Table(),
  pairs: new Table(),
});

/** A state that starts as this one, and takes changes without passing them on. */
export function overlayOn(state: State): State {
  const stores = [...state.stores].map(([key, store]): [string, Store] => [
    key,
    { ...store, shown: new Table(store.shown), placed: new Table(store.placed), pairs: new Table(store.pairs) },
  ]);
  return { ...state, stores: new Map(stores), index: new Table(state.index), turns: new TurnTable(state.turns) };
}
