import {
  kindKey,
  type ObjectRef,
  objectKey,
  type Place,
  type Return,
  type Source,
  type Use,
  type Users,
} from '@kascade/api';
import { matchesLabels } from '@kascade/rules';
import { Multimap } from './multimap.ts';
import type { Ask, Primary } from './primary.ts';
import { type Pair, type Shelf, spaceOf } from './shelf.ts';

const MAX_SAMPLE = 8;
const ANY_NAME = '/';

type Referrer = Pair & { primary: Primary };
type Labels = Record<string, string> | undefined;

const inSpace = (kind: string, object: ObjectRef, name = ANY_NAME) => `${kind} ${spaceOf(object)} ${name}`;
const inNamespace = (kind: string, namespace: string, name = ANY_NAME) => `${kind} @${namespace} ${name}`;

const refersTo = (edge: Use, object: ObjectRef) =>
  edge.kind === kindKey(object) && (edge.name ?? object.name) === object.name;
const isUse = (use: Use, object: ObjectRef, labels: Labels) =>
  refersTo(use, object) && (!use.selector || matchesLabels(use.selector, labels));
const labelsOf = (pair: Pair | undefined) => (pair?.source?.policy ?? pair?.copy?.marks.policy)?.labels;

/** Which primaries refer to which related objects. */
export class Relations {
  /** Primaries by what they refer to: under the source's name for it, and under the service cluster's. */
  readonly #referrers = new Multimap<Pair>();
  /** Objects that were sent back, by the key of the primary that they record. */
  readonly #returned = new Multimap<Pair>();

  constructor(private readonly shelves: ReadonlyMap<string, Shelf>) {}

  /** Records what a pair now refers to. Returns the related objects that this may concern. */
  link(pair: Pair, primary: Primary | undefined): ObjectRef[] {
    const before = this.relatedOf(pair);
    for (const key of this.#keysOf(pair)) this.#referrers.delete(key, pair);
    pair.primary = primary;
    for (const key of this.#keysOf(pair)) this.#referrers.add(key, pair);
    return [...before, ...this.relatedOf(pair)];
  }

  /** Call before a pair's source is replaced. */
  noteSource(pair: Pair, source: Source | undefined): void {
    if (pair.source?.returned) this.#returned.delete(objectKey(pair.source.returned.primary), pair);
    if (source?.returned) this.#returned.add(objectKey(source.returned.primary), pair);
  }

  /** Every object that a primary may refer to, or that was sent back for it. */
  relatedOf({ object, primary }: Pair): ObjectRef[] {
    const expand = (edge: Use, all: (shelf: Shelf) => Iterable<string>) => {
      const shelf = this.shelves.get(edge.kind);
      return shelf ? [...(edge.name ? [edge.name] : all(shelf))].map((name) => shelf.refOf({ ...object, name })) : [];
    };
    return [
      ...(primary?.uses ?? []).flatMap((use) => expand(use, ({ pairs }) => pairs.namesIn(spaceOf(object)))),
      ...(primary?.asks ?? []).flatMap((ask) =>
        expand(ask, ({ placed }) => placed.namesIn(primary?.copy?.namespace ?? '')),
      ),
      ...[...this.#returned.get(objectKey(object))].map((returned) => returned.object),
    ];
  }

  /** The names on the source side under which an object on the service cluster is asked for. */
  askedAs(shelf: Shelf, { namespace, name }: Place): ObjectRef[] {
    const kind = kindKey(shelf.kind);
    const askers = [
      ...this.#referrers.get(inNamespace(kind, namespace, name)),
      ...this.#referrers.get(inNamespace(kind, namespace)),
    ];
    return askers.map(({ object }) => shelf.refOf({ ...object, name }));
  }

  /** The primaries that use a source-origin object, and the sets of those that want it copied. */
  usersOf(object: ObjectRef, pair: Pair | undefined): { users: Users; sets: string[] } | undefined {
    const users: Users = { live: 0, leaving: 0, kept: 0, sample: [] };
    const sets = new Set<string>();
    for (const user of this.#users(object, pair)) {
      const { state, set } = user.primary;
      if (state === 'gone') continue;
      users[state]++;
      if (state !== 'kept' && set) sets.add(set);
      if (state === 'live' && users.sample.length < MAX_SAMPLE) users.sample.push(user.object);
    }
    return users.live + users.leaving + users.kept > 0 ? { users, sets: [...sets] } : undefined;
  }

  /** The facts about a service-origin object, or undefined if it neither is asked for nor was sent back. */
  returnOf(shelf: Shelf, object: ObjectRef, source: Source | undefined): Return | undefined {
    let offer: Return['offer'];
    let inUse = false;
    const recorded = source?.returned && objectKey(source.returned.primary);

    for (const asker of this.#candidates(object)) {
      const { state, copy, asks, set, sourceUid, terminating } = asker.primary;
      const placed = copy && shelf.placed.get(copy.namespace, object.name);
      const held = placed && 'occupant' in placed ? placed : undefined;
      const matches = (ask: Ask) => held?.original && ask.selector && matchesLabels(ask.selector, held.original.labels);
      // An original that is absent is no order to remove what was sent back of it.
      const ask = asks.find(
        (it) => refersTo(it, object) && (it.name || matches(it) || (!held && objectKey(asker.object) === recorded)),
      );
      if (!ask || !copy || (state === 'kept' && terminating)) continue;

      const permitted = Boolean(matches(ask) || held?.original?.owners.includes(copy.uid));
      inUse ||= permitted || objectKey(asker.object) === recorded;
      if (state !== 'live' || !held || held.occupant.deletedAt || !set || !sourceUid) continue;
      if (offer && (!permitted || (offer.permitted && objectKey(asker.object) !== recorded))) continue;
      const { place, uid } = held.occupant;
      const marks = { set, primary: asker.object, cleanup: ask.cleanup };
      offer = {
        place,
        uid,
        digest: (permitted && held.original?.digest) || '',
        permitted,
        primaryUid: sourceUid,
        marks,
      };
    }
    return offer || source?.returned ? { inUse, offer } : undefined;
  }

  /** The related objects that must be dealt with before a primary's source is released. */
  *outstanding(primary: Pair, isSelected: (pair: Pair) => boolean): Iterable<ObjectRef> {
    for (const object of this.relatedOf(primary)) {
      const shelf = this.shelves.get(kindKey(object));
      const pair = shelf?.find(object);
      if (!shelf || !pair?.source) continue;
      const { source } = pair;
      if (source.returned?.cleanup && !source.deletedAt && !this.returnOf(shelf, object, source)?.inUse) yield object;
      if (!source.protected || !primary.primary?.uses.some((use) => isUse(use, object, labelsOf(pair)))) continue;
      if (!this.#isNeededBeyond(primary, pair) && !isSelected(pair)) yield object;
    }
  }

  /** Another primary has yet to be released, and will wait for this object in its turn. */
  #isNeededBeyond(primary: Pair, related: Pair): boolean {
    for (const other of this.#users(related.object, related)) {
      if (other !== primary && (other.primary.state === 'live' || other.primary.state === 'leaving')) return true;
    }
    return false;
  }

  *#users(object: ObjectRef, pair: Pair | undefined): Iterable<Referrer> {
    for (const candidate of this.#candidates(object)) {
      if (candidate !== pair && candidate.primary.uses.some((use) => isUse(use, object, labelsOf(pair))))
        yield candidate;
    }
  }

  *#candidates(object: ObjectRef): Iterable<Referrer> {
    const named = this.#referrers.get(inSpace(kindKey(object), object, object.name));
    yield* named as Iterable<Referrer>;
    for (const pair of this.#referrers.get(inSpace(kindKey(object), object)))
      if (!named.has(pair)) yield pair as Referrer;
  }

  #keysOf({ object, primary }: Pair): string[] {
    if (!primary) return [];
    return [
      ...[...primary.uses, ...primary.asks].map(({ kind, name }) => inSpace(kind, object, name)),
      ...primary.asks.map(({ kind, name }) => inNamespace(kind, primary.copy?.namespace ?? '', name)),
    ];
  }
}
