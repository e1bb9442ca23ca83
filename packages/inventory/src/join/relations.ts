import { kindKey, type ObjectRef, objectKey, type Place, type Source, type Use } from '@kascade/api';
import { Multimap } from './multimap.ts';
import type { Primary } from './primary.ts';
import { type Pair, type Shelf, spaceOf } from './shelf.ts';

/** Stands for a selector, which may match any name. No object can be called this. */
const ANY_NAME = '/';

export type Referrer = Pair & { primary: Primary };

const sourceKey = (kind: string, object: ObjectRef, name = ANY_NAME) => `${kind} ${spaceOf(object)} ${name}`;
const serviceKey = (kind: string, namespace: string, name = ANY_NAME) => `${kind} @${namespace} ${name}`;

/** A use or an ask has this object's kind, and its name or none. The selector is not looked at. */
export const mayReferTo = ({ kind, name }: Use, object: ObjectRef): boolean =>
  kind === kindKey(object) && (name ?? object.name) === object.name;

/** The primary that an object was sent back for. Tenants can write that mark, so it counts only in its own namespace. */
export function recordedPrimary(object: ObjectRef, source: Source | undefined): ObjectRef | undefined {
  const primary = source?.returned?.primary;
  return primary && spaceOf(primary) === spaceOf(object) ? primary : undefined;
}

function keysOf({ object, primary }: Pair): string[] {
  if (!primary) return [];
  return [
    ...[...primary.uses, ...primary.asks].map(({ kind, name }) => sourceKey(kind, object, name)),
    ...primary.asks.map(({ kind, name }) => serviceKey(kind, primary.copy?.namespace ?? '', name)),
  ];
}

/** An index between primaries and the objects that they may refer to. users.ts and returns.ts say which they do. */
export class Relations {
  /** Primaries by what they refer to: under the source's name for it, and under the service cluster's. */
  readonly #referrers = new Multimap<Pair>();
  /** Objects that were sent back, by the key of the primary that they record. */
  readonly #returned = new Multimap<Pair>();

  constructor(readonly shelves: ReadonlyMap<string, Shelf>) {}

  /** Records what a pair now refers to. Returns the related objects that this may concern. */
  link(pair: Pair, primary: Primary | undefined): ObjectRef[] {
    const before = this.relatedOf(pair);
    for (const key of keysOf(pair)) this.#referrers.delete(key, pair);
    pair.primary = primary;
    for (const key of keysOf(pair)) this.#referrers.add(key, pair);
    return [...before, ...this.relatedOf(pair)];
  }

  /** Call before a pair's source is replaced. */
  noteSource(pair: Pair, source: Source | undefined): void {
    const before = recordedPrimary(pair.object, pair.source);
    const after = recordedPrimary(pair.object, source);
    if (before) this.#returned.delete(objectKey(before), pair);
    if (after) this.#returned.add(objectKey(after), pair);
  }

  /** Every object that a primary may refer to, or that was sent back for it. */
  relatedOf({ object, primary }: Pair): ObjectRef[] {
    const expand = (edge: Use, all: (shelf: Shelf) => Iterable<string>) => {
      const shelf = this.shelves.get(edge.kind);
      return shelf ? [...(edge.name ? [edge.name] : all(shelf))].map((name) => shelf.refOf({ ...object, name })) : [];
    };
    const besideSource = (shelf: Shelf) => shelf.pairs.namesIn(spaceOf(object));
    const besideCopy = (shelf: Shelf) => shelf.placed.namesIn(primary?.copy?.namespace ?? '');
    return [
      ...(primary?.uses ?? []).flatMap((use) => expand(use, besideSource)),
      ...(primary?.asks ?? []).flatMap((ask) => expand(ask, besideCopy)),
      ...[...this.#returned.get(objectKey(object))].map((returned) => returned.object),
    ];
  }

  /** Every primary that may refer to an object. */
  referrersOf(object: ObjectRef): Referrer[] {
    const named = this.#referrers.get(sourceKey(kindKey(object), object, object.name));
    const selecting = this.#referrers.get(sourceKey(kindKey(object), object));
    return [...new Set([...named, ...selecting])] as Referrer[];
  }

  /** The names on the source side under which an object on the service cluster may be asked for. */
  askedAs(shelf: Shelf, { namespace, name }: Place): ObjectRef[] {
    const kind = kindKey(shelf.kind);
    const askers = [
      ...this.#referrers.get(serviceKey(kind, namespace, name)),
      ...this.#referrers.get(serviceKey(kind, namespace)),
    ];
    return askers.map(({ object }) => shelf.refOf({ ...object, name }));
  }
}
