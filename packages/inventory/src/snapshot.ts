import {
  type Copy,
  type Edge,
  type EdgeOf,
  type Gap,
  type KindRef,
  kindKey,
  type ObjectRef,
  objectKey,
  type Source,
  type Visibility,
} from '@kascade/api';
import type { AgentIdentity, Catalog, SetEntry } from './catalog.ts';
import { primaryGaps } from './graph/gaps.ts';
import { isSentFor, relatedCandidates, usedByEdges, uses } from './graph/related.ts';
import { askedByEdges, sentForEdges } from './graph/returns.ts';
import { visibilityOf } from './graph/subject.ts';
import { type View, viewOf } from './graph/view.ts';
import { type KindStatus, statusOf } from './kind-status.ts';
import { keys } from './store/keys.ts';
import { emptyPair, overlayOn, pairOf, type State, type Workspace, workspaceOf } from './store/state.ts';
import { Writer } from './store/writer.ts';

/** A source with its copy, as last seen: also while a list is failing, when there is no view of it. */
export interface Seen {
  readonly object: ObjectRef;
  readonly source: Source | undefined;
  readonly copy: Copy | undefined;
}

/** What to take as true of an object. A part that is left out stays as it is, and null takes it away. */
export interface Supposition {
  object: ObjectRef;
  source?: Source | null;
  copy?: Copy | null;
}

type TenantFilter = (tenant: Pick<ObjectRef, 'workspace' | 'namespace'>) => boolean;

/**
 * Reads an inventory, and cannot change it. It is no copy: it shows the inventory as it is, so read all that must fit
 * together in one turn of the event loop.
 */
export class Snapshot {
  readonly #state: State;

  constructor(state: State) {
    this.#state = state;
  }

  get identity(): AgentIdentity {
    return this.#state.identity;
  }

  get catalog(): Catalog {
    return this.#state.catalog;
  }

  get onKcp(): boolean {
    return this.#state.workspaces !== undefined;
  }

  /** `failing`: an endpoint has not told its workspaces. Outside kcp there are none to wait for. */
  get workspaceListing(): 'pending' | 'failing' | 'listed' {
    const { heard = true, unlisted } = this.#state.workspaces ?? {};
    return heard ? (unlisted?.size ? 'failing' : 'listed') : 'pending';
  }

  workspaces(): Workspace[] {
    return [...(this.#state.workspaces?.bindings.groups() ?? [])].flatMap((name) => this.workspace(name) ?? []);
  }

  workspace(name: string): Workspace | undefined {
    return workspaceOf(this.#state, name);
  }

  /** Undefined if no set names the kind with that key. */
  kind(key: string): KindStatus | undefined {
    const store = this.#state.stores.get(key);
    return store && statusOf(store);
  }

  /** Those of one set, or of all. */
  kinds(set?: SetEntry): KindStatus[] {
    return [...(set?.kinds ?? this.#state.stores).keys()].flatMap((key) => this.kind(key) ?? []);
  }

  visibility(kind: KindRef, workspace: string): Visibility | undefined {
    const store = this.#state.stores.get(kindKey(kind));
    return store && visibilityOf(this.#state, store, workspace);
  }

  seen(kind: KindRef): Seen[] {
    return this.#state.stores.get(kindKey(kind))?.pairs.all() ?? [];
  }

  /** It refers to related objects, or may. */
  isPrimary(object: ObjectRef): boolean {
    return pairOf(this.#state, object)?.primary !== undefined;
  }

  /** The facts about one object, or undefined while too little is known to act on it. */
  view(object: ObjectRef): View | undefined {
    return viewOf(this.#state, object);
  }

  /** Every object that has a source or a copy, or may be yet to be sent back. With `isAmong`, only those tenants'. */
  objects(isAmong?: TenantFilter): ObjectRef[] {
    return [...this.#byKey(isAmong).values()];
  }

  /** Of all those, in order. */
  views(): View[] {
    return [...this.#byKey()].sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([, object]) => this.view(object) ?? []);
  }

  #byKey(isAmong: TenantFilter = () => true): Map<string, ObjectRef> {
    const objects = new Map<string, ObjectRef>();
    for (const pair of [...this.#state.stores.values()].flatMap(({ pairs }) => pairs.all())) {
      const { workspace } = pair.object;
      if (isAmong(pair.object)) objects.set(objectKey(pair.object), pair.object);
      if (!pair.primary?.asks.some(({ namespace }) => isAmong({ workspace, namespace }))) continue;
      for (const object of relatedCandidates(this.#state, pair).filter(isAmong)) objects.set(objectKey(object), object);
    }
    return objects;
  }

  /** The related objects of a primary that exist: those that it uses, and those that were sent back for it. */
  relatedTo(object: ObjectRef): { object: ObjectRef; origin: 'source' | 'service' }[] {
    const primary = pairOf(this.#state, object);
    if (!primary) return [];
    return relatedCandidates(this.#state, primary).flatMap((candidate) => {
      const related = pairOf(this.#state, candidate);
      const origin = related?.source?.returned ? 'service' : 'source';
      const isRelated = related && (origin === 'service' ? isSentFor(primary, related) : uses(primary, related));
      return isRelated ? [{ object: candidate, origin }] : [];
    });
  }

  /** What an object depends on under `order: dependency`. Its view has those edges only while it is to have a copy. */
  dependenciesOf(object: ObjectRef): readonly ObjectRef[] {
    return pairOf(this.#state, object)?.order?.dependsOn ?? [];
  }

  /** The primaries that use an object, whether or not its own kind is listed. */
  usersOf({ object, source, copy }: Pick<View['facts'], 'object' | 'source' | 'copy'>): EdgeOf<'used-by'>[] {
    return usedByEdges(this.#state, { ...(pairOf(this.#state, object) ?? emptyPair(object)), source, copy });
  }

  /** The kinds that may have more of those, and cannot be seen. */
  unseenUsersOf({ object, copy }: Pick<View['facts'], 'object' | 'copy'>): Gap[] {
    return primaryGaps(this.#state, { ...emptyPair(object), copy });
  }

  /** The primaries that ask for an object that was sent back, or were sent it, whether or not its own kind is listed. */
  askersOf({ object, source }: Pick<View['facts'], 'object' | 'source'>): Edge[] {
    const store = this.#state.stores.get(kindKey(object));
    const pair = { ...emptyPair(object), source };
    return store ? [...askedByEdges(this.#state, store, pair), ...sentForEdges(this.#state, pair)] : [];
  }

  /** Some source of that set has an annotation for the order. */
  asksForOrder(set: string): boolean {
    return this.#state.index.first(keys.asksForOrder(set)) !== undefined;
  }

  /** An overlay in which these things are so. */
  suppose(suppositions: Supposition[]): Snapshot {
    const state = overlayOn(this.#state);
    const writer = new Writer(state);
    for (const { object, source, copy } of suppositions) {
      const store = state.stores.get(kindKey(object));
      const place = (copy ?? pairOf(state, object)?.copy)?.place;
      const endpoint = workspaceOf(state, object.workspace)?.endpoint ?? '';
      if (store && source !== undefined) writer.putSource(store, endpoint, object, source ?? undefined);
      if (store && place && copy !== undefined)
        writer.putServiceObject(store, place, copy ? { copy, of: object } : undefined);
    }
    return new Snapshot(state);
  }

  /** An overlay under other sets. Kinds, versions and references that this one does not watch are not listed in it. */
  under(catalog: Catalog): Snapshot {
    const state = overlayOn(this.#state);
    new Writer(state).configure(catalog);
    return new Snapshot(state);
  }
}
