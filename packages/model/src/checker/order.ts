import { markKeys, orderKeys, type Use } from '@kascade/api';
import { FINALIZER, isContainer, isTerminating, nameOf, type Stored } from '../world/kinds.ts';
import { annotationOf, type World } from '../world/world.ts';
import {
  areNeighbours,
  dependsOn,
  hasKind,
  hasLabels,
  isOrdered,
  optionOf,
  rankOf,
  revisionOf,
  scheduleOf,
  selectingSets,
  stateOf,
} from './terms.ts';
import { refersTo, relationsOf } from './uses.ts';

/** A copy that the service cluster serves in no version is known only by a source that keeps the finalizer for it. */
function isTold(world: World, copy: Stored): boolean {
  if (world.service.versionsOf(copy.kind).length > 0) return true;
  const source = world.source.at(copy);
  const isShown = source?.metadata.finalizers?.includes(FINALIZER) && world.source.versionsOf(copy.kind).length > 0;
  return isShown === true && annotationOf(source, orderKeys.dependsOn) === annotationOf(copy, orderKeys.dependsOn);
}

const peersOf = (world: World, copy: Stored) =>
  world.copies().filter((it) => {
    const set = world.setOf(copy);
    return areNeighbours(it, copy) && world.setOf(it) === set && hasKind(set, it.kind) && isTold(world, it);
  });

/** Once its source is deleted, that alone says what a copy depends on. */
function needs(world: World, dependent: Stored, dependency: Stored): boolean {
  const source = world.source.at(dependent);
  return dependsOn(isTerminating(source) ? source : dependent, dependency);
}

/** A primary's copy records what it uses, and its set may have added to that since. */
function isUserOf(world: World, primary: Stored, secret: Stored): boolean {
  if (secret.kind !== 'Secret' || !areNeighbours(primary, secret)) return false;
  if (refersTo(primary, relationsOf(world.setOf(world.copyOf(primary) ?? primary), primary, 'source'), secret))
    return true;
  const uses: Use[] = JSON.parse(annotationOf(primary, markKeys.uses) ?? '[]');
  const { name: own } = secret.metadata;
  return uses.some(({ name = own, selector }) => name === own && hasLabels(secret, selector));
}

/** A related object waits for its primary as a dependency does for its dependent, so a cycle can have both. */
export function isInCycle(world: World, copy: Stored): boolean {
  const all = [...world.source.all(), ...world.copies()];
  const reached = new Set([nameOf(copy)]);
  for (const name of reached) {
    const from = all.filter((it) => nameOf(it) === name);
    for (const next of all.filter((it) =>
      from.some((object) => dependsOn(object, it) || isUserOf(world, object, it)),
    )) {
      if (nameOf(next) === nameOf(copy)) return true;
      reached.add(nameOf(next));
    }
  }
  return false;
}

/** Waves and kinds order an object only where no edge does. */
function hasNoEdges(world: World, object: Stored): boolean {
  const sides = [world.source.at(object), world.service.at(object)];
  const hasOwn = sides.some((it) => annotationOf(it, orderKeys.dependsOn) || annotationOf(it, markKeys.uses));
  const mayUse =
    object.kind === 'Database' && world.sets().some(({ spec }) => spec.resources.some(({ related }) => related));
  const isNamed = [...world.source.all(), ...world.copies()].some((it) => dependsOn(it, object));
  return !hasOwn && !mayUse && !isNamed && object.kind !== 'Secret' && !isContainer(object);
}

/** The executor does not read waves afresh, so only what the watcher had heard of counts for those. */
const wasHeard = (world: World, heardUpTo: number, ...objects: Stored[]) =>
  objects.every((it) => revisionOf(world.source.at(it)) <= heardUpTo && revisionOf(world.service.at(it)) <= heardUpTo);

function goesBefore(world: World, other: Stored, copy: Stored): boolean {
  const [own, others] = [scheduleOf(copy), scheduleOf(other)];
  const [source, otherSource] = [world.source.at(copy), world.source.at(other)];
  const isKindGoing = isTerminating(world.source.containersOf(other)[1]);
  const isGoing = others ? !otherSource : isTerminating(otherSource) && !stateOf(other) && !isKindGoing;
  const isInTime = !own || (others !== undefined && others.since <= own.since);
  const isKept =
    optionOf(world, other, 'Delete') === 'never' ||
    !world.setOf(other)?.spec.resources.some(({ kind }) => kind === other.kind);
  return isGoing && isInTime && !isKept && rankOf(otherSource ?? other) > rankOf(source ?? copy);
}

export function objectionToGoingNow(
  world: World,
  copy: Stored,
  approvedInCycle: boolean,
  heardUpTo: number,
): string | undefined {
  if (!isOrdered(world.setOf(copy)) || isContainer(copy)) return undefined;
  const peers = peersOf(world, copy);
  const dependent = peers.find((it) => needs(world, it, copy));
  if (dependent && !approvedInCycle) return `${nameOf(dependent)} depends on it`;

  if (!hasNoEdges(world, copy)) return undefined;
  // Any peer may have had an edge to the one ahead until a moment ago.
  if (!wasHeard(world, heardUpTo, copy, ...peers.filter((it) => !isTerminating(world.source.at(it))))) return undefined;
  const hasJustLeft = (it: Stored) => (world.goneAt.get(nameOf(it)) ?? 0) > heardUpTo;
  const ahead = peers.find(
    (it) => goesBefore(world, it, copy) && wasHeard(world, heardUpTo, it) && !hasJustLeft(it) && hasNoEdges(world, it),
  );
  return ahead && `${nameOf(ahead)} goes first`;
}

export function objectionToComingNow(world: World, copy: Stored, heardUpTo: number): string | undefined {
  const set = world.setOf(copy);
  if (!isOrdered(set) || isContainer(copy)) return undefined;
  const ahead = world.source.all().find((source) => {
    const sets = selectingSets(world, source);
    const isComing =
      sets.length === 1 && sets[0] === set && !world.service.at(source) && !source.metadata.finalizers?.length;
    if (!isComing || !areNeighbours(source, copy) || !wasHeard(world, heardUpTo, source)) return false;
    return (
      dependsOn(copy, source) ||
      (source.kind !== 'Database' && rankOf(source) < rankOf(copy) && hasNoEdges(world, source))
    );
  });
  return ahead && `${nameOf(ahead)} comes first`;
}
