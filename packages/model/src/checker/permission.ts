import { markKeys, sameJson } from '@kascade/api';
import { isContainer, isTerminating, type Stored } from '../world/kinds.ts';
import { annotationOf, labelOf, type World } from '../world/world.ts';
import { graceMsOf, isLive, optionOf, scheduleOf, selectingSets, stateOf } from './terms.ts';

const withoutMarks = (entries: Record<string, string> = {}) =>
  Object.fromEntries(Object.entries(entries).filter(([key]) => !/^(kascade\.dev|syncagent\.kcp\.io)\//.test(key)));

export const hasContentOf = (source: Stored, copy: Stored): boolean => {
  const contentOf = ({ kind, spec, metadata }: Stored) => [
    kind === 'Namespace' || spec,
    withoutMarks(metadata.labels),
    withoutMarks(metadata.annotations),
  ];
  return sameJson(contentOf(source), contentOf(copy));
};

/** Its source is there, so only a change by its author can ask for a new copy. */
export function objectionToRecreating(world: World, copy: Stored, approved: boolean): string | undefined {
  const source = world.source.at(copy);
  if (!isLive(source) || isContainer(copy) || stateOf(copy) === 'retained') return 'it may not be re-created';
  if (hasContentOf(source, copy) && !approved) return 'its author changed nothing';
  // A Secret that no set selects may just have gone over to the set of a primary that uses it.
  const usersSets = copy.kind === 'Secret' && selectingSets(world, source).length === 0 ? world.sets() : [];
  const mayForce = usersSets.some(({ spec }) => spec.syncOptions?.includes('Force=always'));
  if (optionOf(world, copy, 'Force') !== 'always' && !mayForce) return 'Force is not allowed';
  const option = optionOf(world, copy, 'Delete');
  return option === 'never' || (option === 'confirm' && !approved) ? `Delete=${option}` : undefined;
}

/** Whether anybody has asked for this copy to go. */
function isRequested(world: World, copy: Stored): boolean {
  const source = world.source.at(copy);
  const set = world.setOf(copy);
  const [, definition] = world.source.containersOf(copy);
  if (isTerminating(source) && isTerminating(definition)) return false;
  // The guarantees' one exception: a source that goes within a second of its first finalizer counts as deleted.
  if (!source && world.clock.now - Date.parse(copy.metadata.creationTimestamp ?? '') < 2000) return true;
  if (isTerminating(set)) return set?.spec.garbageCollect?.onSetDelete === 'delete' && source !== undefined;
  const isInLeavingContainer = world.service
    .containersOf(copy)
    .some((it) => it && (annotationOf(it, markKeys.approved) || scheduleOf(it)?.approval));
  if (isTerminating(source) || isInLeavingContainer) return true;
  // Under Prune=confirm, the approval is the request.
  const prunes = set?.spec.autoSync?.prune === true || optionOf(world, copy, 'Prune') === 'confirm';
  return source !== undefined && (prunes || labelOf(copy, markKeys.relatedLabel) === 'true');
}

/** What the set and the options have against a copy's deletion, or against its being scheduled. */
export function objectionToRemoving(
  world: World,
  copy: Stored,
  approved: boolean,
  wasAsked: boolean,
): string | undefined {
  const source = world.source.at(copy);
  const set = world.setOf(copy);
  const schedule = scheduleOf(copy);
  if (stateOf(copy) === 'retained') return 'it is retained';
  if (selectingSets(world, source).length > 0) return 'its source is there, and selected';
  if (!schedule && !wasAsked && !isRequested(world, copy) && !(approved && !source)) return 'nobody asked for that';
  if (!set || (isTerminating(set) && set.spec.garbageCollect?.onSetDelete !== 'delete')) return 'its set lets it stay';

  const goesWithSet = schedule ? schedule.step === 'delete' : isTerminating(set) && isLive(source);
  for (const name of goesWithSet ? (['Delete'] as const) : (['Prune', 'Delete'] as const)) {
    const option = optionOf(world, copy, name);
    if (option === 'never' || (option === 'confirm' && !approved)) return `${name}=${option}`;
  }
  return undefined;
}

/** The DELETE itself must also wait for its time, and a container's for an approval. */
export function objectionToDeletingNow(world: World, copy: Stored, approved: boolean): string | undefined {
  const schedule = scheduleOf(copy);
  if (isTerminating(copy)) return 'it is terminating already';
  if (labelOf(copy, markKeys.holdsCopiesLabel)) return 'it was made to hold copies';
  if (isContainer(copy) && !approved) return 'a container needs approval';
  if (schedule) return world.clock.now < Date.parse(schedule.at) ? `it is scheduled for ${schedule.at}` : undefined;
  return graceMsOf(world, copy) > 0 ? 'it had no grace period' : undefined;
}
