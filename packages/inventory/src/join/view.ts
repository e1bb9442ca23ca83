import { type Facts, kindKey, type ObjectRef } from '@kascade/api';
import { selectingResource } from '@kascade/rules';
import { type Cited, kindsInSpec, type SetEntry } from './catalog.ts';
import type { Inventory } from './inventory.ts';
import { areUsersKnown, isKnown } from './known.ts';
import { occupantOf } from './occupant.ts';
import { awaitsRelated } from './release-order.ts';
import { returnOf } from './returns.ts';
import { isSelected, setOf } from './set-of.ts';
import type { Pair, Shelf } from './shelf.ts';
import { sightOf } from './sight.ts';
import { usageOf } from './users.ts';

/** The two arguments of the policy function, for one object. */
export interface View extends Cited {
  facts: Facts;
  set: SetEntry | undefined;
}

/** The facts that hold whichever way an object travels. */
type Basics = Pick<Facts, 'object' | 'workspacePath' | 'endpoint' | 'source'>;

function viewUnder({ catalog }: Inventory, set: SetEntry | undefined, facts: Facts): View {
  const { configuration, hash } = set ?? catalog.setless;
  return { set, configuration, hash, facts };
}

/** An object on the source side that is, or is to be, copied. It is never overwritten by one that is sent back. */
function goesToService({ catalog, relations }: Inventory, pair: Pair, { source }: Basics): boolean {
  if (pair.copy || source?.protected) return true;
  if (!pair.source || source?.returned) return false;
  return isSelected(catalog, pair) || usageOf(relations, pair) !== undefined;
}

function viewOfPair(inventory: Inventory, shelf: Shelf, pair: Pair, basics: Basics): View | undefined {
  const { catalog, relations, workspaces } = inventory;
  const { object, source } = basics;
  const { copy } = pair;
  const usage = usageOf(relations, pair);
  const set = setOf(catalog, { object, source, copy }, usage?.sets);

  // Where the service cluster lacks the kind, only a set that is letting go of it may act.
  if (shelf.serviceFeed.state === 'missing' && set && !set.deleting) {
    if (kindsInSpec(set.spec).some((it) => kindKey(it) === kindKey(object))) return undefined;
  }
  const selected = set && source && selectingResource(set.spec, object, source.policy.labels);
  const stays = source && !source.deletedAt && !set?.deleting && (selected || usage?.users.live);
  if (!stays && (copy || source?.protected) && !areUsersKnown(inventory, object)) return undefined;

  const unseen = !source && sightOf(shelf, workspaces, object.workspace) !== 'whole';
  // A copy that was marked as a stray when its source's CRD went is known to have no source.
  const crdDeleted = !workspaces && copy?.marks.state === 'stray';
  const budget = set?.spec.deletionBudget && set.status.budget;
  // Spelled out, since a spread here is the costliest line of the watcher.
  return viewUnder(inventory, set, {
    object,
    workspacePath: basics.workspacePath,
    endpoint: basics.endpoint,
    source,
    hidden: (unseen && !crdDeleted) || undefined,
    outrun: inventory.outrun.has(pair) || undefined,
    kindTerminating: shelf.terminating || undefined,
    copy,
    copyLost: (!copy && pair.hadCopy) || undefined,
    occupant: occupantOf(inventory, shelf, pair, (set ?? catalog.setless).configuration, !selected),
    users: usage?.users,
    awaitsRelated: (!(stays && selected) && awaitsRelated(inventory, pair, set)) || undefined,
    budgetExhausted: (budget?.exhausted && !budget.spent.some(({ uid }) => uid === copy?.uid)) || undefined,
  });
}

/** The facts about one object, or undefined while too little is known to act on it. */
export function viewOf(inventory: Inventory, object: ObjectRef): View | undefined {
  const { catalog, workspaces } = inventory;
  const shelf = inventory.shelves.get(kindKey(object));
  if (!shelf || !isKnown(inventory, kindKey(object), object.workspace)) return undefined;

  const workspace = workspaces?.byName.get(object.workspace);
  const pair = shelf.find(object);
  const source = workspaces && !workspace ? undefined : pair?.source;
  const basics = { object: shelf.refOf(object), workspacePath: workspace?.path, endpoint: workspace?.endpoint, source };

  const returning = returnOf(inventory, shelf, object, source);
  if (!returning || (pair && goesToService(inventory, pair, basics)))
    return pair && viewOfPair(inventory, shelf, pair, basics);

  if (!returning.offer?.permitted && source?.returned && !areUsersKnown(inventory, object)) return undefined;
  const set = catalog.get((returning.offer?.marks ?? source?.returned)?.set);
  const hidden = (!source && sightOf(shelf, workspaces, object.workspace) === 'none') || undefined;
  return viewUnder(inventory, set, { ...basics, hidden, return: returning });
}
