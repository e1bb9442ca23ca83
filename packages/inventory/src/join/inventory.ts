import {
  formatPlace,
  type KindRef,
  kindKey,
  type ObjectRef,
  objectKey,
  type Place,
  type Source,
  sameJson,
} from '@kascade/api';
import type { ServiceObject, SourceName } from '../objects/describe-copy.ts';
import { type AgentIdentity, Catalog, type SetEntry } from './catalog.ts';
import { Multimap } from './multimap.ts';
import { OutrunSources } from './outrun.ts';
import { primaryOf } from './primary.ts';
import { Relations } from './relations.ts';
import { setOf } from './set-of.ts';
import { type Feed, type Pair, Shelf } from './shelf.ts';
import { sightOf, type Workspaces } from './sight.ts';

export const placeKey = (kind: KindRef, place: Place): string => `${kindKey(kind)} @${formatPlace(place)}`;

/** Both sides of every kind that the sets name, joined by link. It does no I/O, and holds digests, not objects. */
export class Inventory {
  readonly shelves = new Map<string, Shelf>();
  readonly relations = new Relations(this.shelves);
  readonly outrun = new OutrunSources();
  catalog: Catalog;
  workspaces: Workspaces;
  /** Called for each object whose facts may have changed. */
  onChange: (object: ObjectRef) => void = () => {};

  /** Objects whose facts rest on another object or place, by the key of that. An entry serves once. */
  readonly #dependents = new Multimap<Pair>();

  constructor(readonly identity: AgentIdentity) {
    this.catalog = new Catalog(identity, [], undefined);
  }

  configure(catalog: Catalog): void {
    const essence = ({ sets, setless }: Catalog) => [
      setless.hash,
      sets.map((set) => [set.hash, set.protected, set.status.kinds, set.status.budget?.exhausted]),
    ];
    const unchanged = sameJson(essence(catalog), essence(this.catalog));
    this.catalog = catalog;
    if (unchanged) return;

    const plans = catalog.plans();
    for (const [key, shelf] of this.shelves) {
      if (plans.get(key)?.kind.apiVersion === shelf.kind.apiVersion) continue;
      for (const pair of shelf.pairs) {
        this.relations.link(pair, undefined);
        this.relations.noteSource(pair, undefined);
        this.onChange(pair.object);
      }
      this.shelves.delete(key);
    }
    for (const [key, { kind }] of plans) if (!this.shelves.has(key)) this.shelves.set(key, new Shelf(kind));
    this.touchAll();
  }

  *pairs(): Iterable<Pair> {
    for (const shelf of this.shelves.values()) yield* shelf.pairs;
  }

  find(object: ObjectRef): Pair | undefined {
    return this.shelves.get(kindKey(object))?.find(object);
  }

  /** The lists of every kind of a set, on both sides. */
  feedsOf({ kinds }: SetEntry): Feed[] {
    return [...kinds.keys()].flatMap((key) => this.shelves.get(key)?.feeds ?? []);
  }

  /** Undefined takes the source away. */
  putSource(shelf: Shelf, name: SourceName, source: Source | undefined): void {
    const pair = shelf.ensure(name);
    // A finalizer that is there at first sight tells of a copy that was made earlier.
    if (source && pair.source?.uid !== source.uid) pair.hadCopy = source.protected || pair.copy !== undefined;
    this.outrun.noteSource(pair, source);
    this.relations.noteSource(pair, source);
    pair.source = source;
    this.#touch(shelf, pair);
  }

  /** Undefined empties the place. */
  putServiceObject(shelf: Shelf, place: Place, object: ServiceObject | undefined): void {
    const previous = shelf.placed.get(place.namespace, place.name);
    const earlier = previous && ('object' in previous ? previous : previous.of && shelf.find(previous.of));
    if (earlier && previous === earlier) earlier.copy = undefined;
    else if (earlier && previous && 'occupant' in previous && earlier.rival === previous.occupant)
      earlier.rival = undefined;

    const pair = object?.of && shelf.ensure(object.of);
    if (!object) shelf.placed.delete(place.namespace, place.name);
    else if (!object.copy) {
      shelf.placed.set(place.namespace, place.name, object);
      if (pair) pair.rival = object.occupant;
    } else if (pair && !pair.copy) {
      shelf.placed.set(place.namespace, place.name, pair);
      pair.hadCopy ||= !object.copy.deletedAt;
      pair.copy = object.copy;
    } else {
      // A second copy of one source is left alone, like any other object in the way.
      const { uid, resourceVersion } = object.copy;
      shelf.placed.set(place.namespace, place.name, { occupant: { uid, resourceVersion, place } });
    }

    if (earlier && earlier !== pair) {
      this.outrun.forget(earlier);
      this.#touch(shelf, earlier);
    }
    if (pair) this.#touch(shelf, pair);
    this.#wake(placeKey(shelf.kind, place));
    for (const asked of this.relations.askedAs(shelf, place)) this.onChange(asked);
  }

  /** Kascade deleted this copy itself, so its absence will be no loss. */
  noteDeleted(object: ObjectRef, uid: string): void {
    const pair = this.find(object);
    if (pair && (pair.copy?.uid ?? uid) === uid) pair.hadCopy = false;
  }

  /** Has `pair` reported as changed when the object or place with that key next changes. */
  dependOn(key: string, pair: Pair): void {
    this.#dependents.add(key, pair);
  }

  /** For a change that can concern any object: of the sets, of a feed, or of a workspace. */
  touchAll(only: (object: ObjectRef) => boolean = () => true): void {
    for (const shelf of this.shelves.values()) {
      for (const pair of shelf.pairs) {
        if (!only(pair.object)) continue;
        this.#touch(shelf, pair);
        if (pair.primary?.asks.length) for (const related of this.relations.relatedOf(pair)) this.onChange(related);
      }
    }
  }

  #touch(shelf: Shelf, pair: Pair): void {
    const hidden = !pair.source && sightOf(shelf, this.workspaces, pair.object.workspace) !== 'whole';
    const primary = primaryOf(pair, setOf(this.catalog, pair), hidden);
    if (!sameJson(primary, pair.primary)) {
      for (const related of this.relations.link(pair, primary)) {
        this.onChange(related);
        this.#wake(objectKey(related));
      }
    }
    shelf.dropIfEmpty(pair);
    this.onChange(pair.object);
    this.#wake(objectKey(pair.object));
  }

  #wake(key: string): void {
    for (const pair of this.#dependents.take(key)) this.onChange(pair.object);
  }
}
