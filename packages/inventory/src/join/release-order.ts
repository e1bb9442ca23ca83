import { kindKey, objectKey } from '@kascade/api';
import { relatesKind } from '@kascade/rules';
import type { SetEntry } from './catalog.ts';
import type { Inventory } from './inventory.ts';
import { isKnown } from './known.ts';
import { returnOf } from './returns.ts';
import { isSelected } from './set-of.ts';
import type { Pair } from './shelf.ts';
import { leadsTo, usersOf } from './users.ts';

/** It was sent back, and is about to be removed. */
function awaitsWithdrawal(inventory: Inventory, { object, source }: Pair): boolean {
  const shelf = inventory.shelves.get(kindKey(object));
  const set = inventory.catalog.get(source?.returned?.set);
  if (!shelf || !source?.returned?.cleanup || source.deletedAt) return false;
  if (!set || !relatesKind(set.spec, object, 'service')) return false;
  return !returnOf(inventory, shelf, object, source)?.inUse;
}

/** It carries the finalizer for this primary's sake alone. Another primary that has yet to go waits in its turn. */
function awaitsRelease({ catalog, relations }: Inventory, primary: Pair, related: Pair): boolean {
  if (!related.source?.protected || isSelected(catalog, related)) return false;
  const users: Pair[] = usersOf(relations, related);
  const needed = users.some((user) => user !== primary && ['live', 'leaving'].includes(user.primary?.state ?? ''));
  return users.includes(primary) && !needed && !leadsTo(relations, related, primary);
}

/** A primary's source is released last: on kcp, the agent's access to its related objects may end with it. */
export function awaitsRelated(inventory: Inventory, pair: Pair, set: SetEntry | undefined): boolean {
  if (!pair.primary || !pair.source?.protected) return false;
  // Who is the last to use a related object is only known once the copy is dealt with.
  if (pair.copy && !pair.copy.marks.state) return true;
  const kinds = set?.spec.resources.flatMap(({ related = [] }) => related.map(kindKey)) ?? [];
  if (!kinds.every((kind) => isKnown(inventory, kind, pair.object.workspace))) return true;
  // Nothing is deleted, and each related source is released on its own.
  if (set?.deleting && set.spec.garbageCollect?.onSetDelete !== 'delete') return false;

  const awaited = inventory.relations.relatedOf(pair).find((object) => {
    const related = inventory.find(object);
    return related && (awaitsWithdrawal(inventory, related) || awaitsRelease(inventory, pair, related));
  });
  if (awaited) inventory.dependOn(objectKey(awaited), pair);
  return awaited !== undefined;
}
