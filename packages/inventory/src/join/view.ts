import { type Facts, kindKey, type ObjectRef, type Occupant, objectKey, type Return } from '@kascade/api';
import { placeOf, relatesKind, selectingResource } from '@kascade/rules';
import { type Cited, kindsInSpec, type SetEntry } from './catalog.ts';
import { type Inventory, placeKey } from './inventory.ts';
import { setOf } from './set-of.ts';
import type { Pair, Shelf } from './shelf.ts';
import { sightOf } from './sight.ts';

/** The two arguments of the policy function, for one object. */
export interface View extends Cited {
  facts: Facts;
  set: SetEntry | undefined;
}

/** Both sides of the kind are known well enough to act on, in this workspace. */
function isKnown(inventory: Inventory, shelf: Shelf | undefined, workspace: string): boolean {
  const state = shelf?.serviceFeed.state;
  return (
    !shelf ||
    ((state === 'listed' || state === 'missing') && sightOf(shelf, inventory.workspaces, workspace) !== 'unknown')
  );
}

/** Every primary that could refer to this object is known, so having no user means something. */
function areUsersKnown(inventory: Inventory, object: ObjectRef): boolean {
  return inventory.catalog.sets
    .filter(({ spec }) => relatesKind(spec, object, 'source') || relatesKind(spec, object, 'service'))
    .every(({ kinds }) =>
      [...kinds.keys()].every((kind) => isKnown(inventory, inventory.shelves.get(kind), object.workspace)),
    );
}

function isSelected({ catalog }: Inventory, { object, source }: Pair): boolean {
  return catalog.sets.some(
    ({ spec, deleting }) => !deleting && !source?.deletedAt && selectingResource(spec, object, source?.policy.labels),
  );
}

function awaitsRelated(inventory: Inventory, pair: Pair, set: SetEntry | undefined): boolean {
  if (!pair.primary || !pair.source?.protected) return false;
  // Who is the last to use a related object is only known once the copy is dealt with.
  if (pair.copy && !pair.copy.marks.state) return true;
  const kinds = set?.spec.resources.flatMap(({ related = [] }) => related.map(kindKey)) ?? [];
  if (!kinds.every((kind) => isKnown(inventory, inventory.shelves.get(kind), pair.object.workspace))) return true;
  // Nothing is deleted, and each related source is released on its own.
  if (set?.deleting && set.spec.garbageCollect?.onSetDelete !== 'delete') return false;
  for (const related of inventory.relations.outstanding(pair, (other) => isSelected(inventory, other))) {
    const returned = inventory.find(related)?.source?.returned;
    const returner = inventory.catalog.get(returned?.set);
    if (returned && !(returner && relatesKind(returner.spec, related, 'service'))) continue;
    inventory.dependOn(objectKey(related), pair);
    return true;
  }
  return false;
}

function occupantOf(
  inventory: Inventory,
  shelf: Shelf,
  pair: Pair,
  { configuration }: Cited,
  related: boolean,
): Occupant | undefined {
  if (pair.copy) return undefined;
  if (pair.rival || !pair.source) return pair.rival;
  const place = placeOf(configuration, pair.object, related);
  const placed = shelf.placed.get(place.namespace, place.name);
  if (!placed) return undefined;
  inventory.dependOn(placeKey(shelf.kind, place), pair);
  if ('occupant' in placed) return placed.occupant;
  const { workspace, namespace, name } = placed.object;
  const link = { agent: inventory.identity.agent, legacy: false, workspace, namespace, name };
  return placed.copy && { uid: placed.copy.uid, resourceVersion: placed.copy.resourceVersion, place, link };
}

/** Adds the claim of the primary that a returned object records, which outlasts that primary's references. */
function withRecordedClaim(inventory: Inventory, returning: Return, pair: Pair | undefined): Return {
  const recorded = pair?.source?.returned?.primary;
  if (returning.inUse || !recorded) return returning;
  const shelf = inventory.shelves.get(kindKey(recorded));
  const { source, copy, primary } = shelf?.find(recorded) ?? {};
  const unseen = !shelf || (!source && sightOf(shelf, inventory.workspaces, recorded.workspace) !== 'whole');
  const betweenCopies = primary?.state === 'live' && !copy;
  return { ...returning, inUse: unseen || betweenCopies || (copy?.marks.state !== undefined && !source?.deletedAt) };
}

/** The facts about one object, or undefined while too little is known to act on it. */
export function viewOf(inventory: Inventory, object: ObjectRef): View | undefined {
  const { catalog, relations, workspaces } = inventory;
  const shelf = inventory.shelves.get(kindKey(object));
  if (!shelf || !isKnown(inventory, shelf, object.workspace)) return undefined;

  const sight = sightOf(shelf, workspaces, object.workspace);
  const workspace = workspaces?.byName.get(object.workspace);
  const pair = shelf.find(object);
  const copy = pair?.copy;
  const source = workspaces && !workspace ? undefined : pair?.source;
  const where = { object: shelf.refOf(object), workspacePath: workspace?.path, endpoint: workspace?.endpoint, source };
  const used = relations.usersOf(object, pair);
  const usersKnown = () => areUsersKnown(inventory, object);

  const returning = copy || source?.protected ? undefined : relations.returnOf(shelf, object, source);
  if (returning && (!pair?.source || source?.returned || !(used || isSelected(inventory, pair)))) {
    if (!returning.offer && !usersKnown()) return undefined;
    const set = catalog.get((returning.offer?.marks ?? source?.returned)?.set);
    const { configuration, hash } = set ?? catalog.setless;
    const hidden = (!source && sight === 'none') || undefined;
    return {
      set,
      configuration,
      hash,
      facts: { ...where, hidden, return: withRecordedClaim(inventory, returning, pair) },
    };
  }
  if (!pair) return undefined;

  const set = setOf(catalog, { object, source, copy }, used?.sets);
  const cited = set ?? catalog.setless;
  const draining = !set || set.deleting || !kindsInSpec(set.spec).some((it) => kindKey(it) === kindKey(object));
  if (shelf.serviceFeed.state === 'missing' && !draining) return undefined;
  const selected = set && source && selectingResource(set.spec, object, source.policy.labels);
  const stays = source && !source.deletedAt && !set?.deleting && (selected || used?.users.live);
  if (!stays && (copy || source?.protected) && !usersKnown()) return undefined;

  // A copy that was marked as a stray when its source's CRD went is known to have no source.
  const crdDeleted = !workspaces && copy?.marks.state === 'stray';
  const budget = set?.spec.deletionBudget && set.status.budget;
  const facts: Facts = {
    ...where,
    hidden: (!source && sight !== 'whole' && !crdDeleted) || undefined,
    outrun: inventory.outrun.has(pair) || undefined,
    kindTerminating: shelf.terminating || undefined,
    copy,
    copyLost: (!copy && pair.hadCopy) || undefined,
    occupant: occupantOf(inventory, shelf, pair, cited, !selected),
    users: used?.users,
    awaitsRelated: (!(stays && selected) && awaitsRelated(inventory, pair, set)) || undefined,
    budgetExhausted: (budget?.exhausted && !budget.spent.some(({ uid }) => uid === copy?.uid)) || undefined,
  };
  return { set, configuration: cited.configuration, hash: cited.hash, facts };
}
