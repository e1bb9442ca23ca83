/** What the documentation promises for an object, read from the clusters alone. Nothing here asks packages/rules. */
import { durationMs, markKeys, orderKeys, type Resource, type Schedule, sourceKeys } from '@kascade/api';
import { isTerminating, type Kind, type Stored } from '../world/kinds.ts';
import { annotationOf, labelOf, type StoredSet, type World } from '../world/world.ts';

export const stateOf = (copy: Stored | undefined) => labelOf(copy, markKeys.stateLabel);
export const isLive = (source: Stored | undefined): source is Stored => source !== undefined && !isTerminating(source);
export const isOrdered = (set: StoredSet | undefined) => set?.spec.garbageCollect?.order === 'dependency';
export const revisionOf = (object: Stored | undefined) => Number(object?.metadata.resourceVersion ?? 0);
export const areNeighbours = (a: Stored, b: Stored) =>
  a.metadata.namespace === b.metadata.namespace && (a.kind !== b.kind || a.metadata.name !== b.metadata.name);

export const scheduleOf = (copy: Stored): Schedule | undefined =>
  stateOf(copy) === 'scheduled' ? JSON.parse(annotationOf(copy, markKeys.schedule) ?? '') : undefined;

export const hasLabels = (object: Stored, selector: Resource['selector']): boolean =>
  Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => labelOf(object, key) === value);

export const entryFor = (set: StoredSet | undefined, source: Stored): Resource | undefined =>
  set?.spec.resources.find(
    ({ kind, namespaces, selector }) =>
      kind === source.kind &&
      (namespaces?.includes(source.metadata.namespace ?? '') ?? true) &&
      hasLabels(source, selector),
  );

export const selectingSets = (world: World, source: Stored | undefined): StoredSet[] =>
  isLive(source) ? world.sets().filter((set) => !isTerminating(set) && entryFor(set, source)) : [];

/** The set whose policy holds for a copy: the linked one, unless only others select its source, and then the oldest. */
export function ownerOf(world: World, copy: Stored): StoredSet | undefined {
  const linked = world.setOf(copy);
  const selecting = selectingSets(world, world.source.at(copy));
  const age = ({ metadata }: StoredSet) => `${metadata.creationTimestamp} ${metadata.name}`;
  if (linked && selecting.includes(linked)) return linked;
  return selecting.sort((a, b) => (age(a) < age(b) ? -1 : 1))[0] ?? linked;
}

/** A source's annotations for policy. Once it has gone, those that its copy remembers stand in. */
function wishesFor(world: World, copy: Stored): { syncOptions?: string; gracePeriod?: string } {
  const source = world.source.at(copy);
  if (!source) return JSON.parse(annotationOf(copy, markKeys.policy) ?? '{}');
  return {
    syncOptions: annotationOf(source, sourceKeys.syncOptions),
    gracePeriod: annotationOf(source, sourceKeys.gracePeriod),
  };
}

export function optionOf(world: World, copy: Stored, name: 'Prune' | 'Delete' | 'Force'): string | undefined {
  const { locked = [], syncOptions = [] } = ownerOf(world, copy)?.spec ?? {};
  const wished = locked.includes(name) ? [] : (wishesFor(world, copy).syncOptions?.split(',') ?? []);
  return [...wished, ...syncOptions].find((entry) => entry.startsWith(name))?.split('=')[1];
}

export const graceMsOf = (world: World, copy: Stored): number =>
  durationMs(wishesFor(world, copy).gracePeriod ?? world.setOf(copy)?.spec.garbageCollect?.gracePeriod ?? '');

/** Guarantee 8: why no other object may take this copy along, if there is a reason. */
export function protectionOf(world: World, copy: Stored): string | undefined {
  if (isTerminating(copy)) return undefined;
  const never = optionOf(world, copy, 'Delete') === 'never' ? 'under Delete=never' : undefined;
  return stateOf(copy) ?? (annotationOf(copy, markKeys.hold) ? 'held' : never);
}

/** Whether an object's depends-on annotation names another. */
export function dependsOn(object: Stored | undefined, { kind, metadata }: Stored): boolean {
  return (
    annotationOf(object, orderKeys.dependsOn)?.endsWith(`/${metadata.namespace}/${kind}/${metadata.name}`) === true
  );
}

const phases: Partial<Record<Kind, number>> = { Secret: 0, ConfigMap: 0, Database: 1 };

/** By wave, and within a wave by kind. */
export const rankOf = (object: Stored): number =>
  2 * Number(annotationOf(object, orderKeys.wave) ?? 0) + (phases[object.kind] ?? 0);

/** The set names the kind, or has yet to finish with it. */
export const hasKind = (set: StoredSet | undefined, kind: Kind): boolean =>
  [...(set?.spec.resources ?? []), ...(set?.status?.kinds ?? [])].some((it) => it.kind === kind) ||
  (kind === 'Secret' && set?.spec.resources.some(({ related }) => related?.length) === true);
