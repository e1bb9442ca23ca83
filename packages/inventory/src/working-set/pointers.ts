import { type KindRef, kindKey, type ObjectRef, type Place, type Source } from '@kascade/api';
import { recordedPrimary } from '../graph/related.ts';
import { keys, keysFor } from '../store/keys.ts';
import { type Pair, pairOf, type State, spaceOf } from '../store/state.ts';

/** An object that a pair's facts rest on, if it exists. Without `name`, all of that space. `kind` is its store's key. */
export interface Pointer {
  side: 'source' | 'service';
  kind: string;
  space: string;
  name?: string;
}

const toSource = (kind: string, space: Parameters<typeof spaceOf>[0], name?: string): Pointer => ({
  side: 'source',
  kind,
  space: spaceOf(space),
  name,
});

const toPlace = (kind: string, { namespace, name }: { namespace: string; name?: string }): Pointer => ({
  side: 'service',
  kind,
  space: spaceOf({ workspace: '', namespace }),
  name,
});

/** All that may be passed over, and yet bears on a pair. The two functions below go the other way, through the index. */
export function* pointersOf(pair: Pair): Iterable<Pointer> {
  const { object, source, primary, order, wants } = pair;
  const { workspace } = object;
  if (!source) yield toSource(kindKey(object), object, object.name);
  if (wants) yield toPlace(kindKey(object), wants);
  for (const dependency of order?.dependsOn ?? []) yield toSource(kindKey(dependency), dependency, dependency.name);
  const sentFor = recordedPrimary(pair);
  if (sentFor) yield toSource(kindKey(sentFor), sentFor, sentFor.name);
  if (source?.controlledBy) {
    const { name } = source.controlledBy;
    for (const namespace of [object.namespace, ''])
      yield toSource(kindKey(source.controlledBy), { workspace, namespace }, name);
  }
  if (!primary) return;
  const { uses, asks, standing = [], needs } = primary;
  for (const { kind, namespace, name } of [...uses, ...asks]) yield toSource(kind, { workspace, namespace }, name);
  for (const { kind, from } of [...asks, ...standing]) yield toPlace(kind, from);
  for (const { use, place } of needs ? [...needs.present, ...needs.wanted] : []) yield toPlace(use.kind, place);
}

const isAnyEntered = ({ index }: State, all: string[]): boolean => all.some((key) => index.first(key) !== undefined);

export function isSourcePointedAt(state: State, object: ObjectRef, { uid }: Pick<Source, 'uid'>): boolean {
  const hasCopy = (pairOf(state, object)?.tied.length ?? 0) > 0;
  return (
    hasCopy ||
    isAnyEntered(state, [
      ...keysFor(keys.refersTo, object),
      keys.dependsOn(object),
      keys.sentFor(object),
      keys.controlledBy(uid),
    ])
  );
}

export function isPlacePointedAt(state: State, kind: KindRef, place: Place): boolean {
  const own = kindKey(place.as ?? kind);
  return isAnyEntered(state, [
    keys.wants(kind, place),
    keys.needs(kindKey(kind), place),
    keys.asksFor(own, place.namespace, place.name),
    keys.asksFor(own, place.namespace),
  ]);
}
