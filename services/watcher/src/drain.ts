import { kindKey } from '@kascade/api';
import { type Inventory, type SetEntry, viewOf } from '@kascade/inventory';

/**
 * Whether a set is done with a kind that it no longer wants: no copy of its own is left unretained, and no
 * finalizer. A side that cannot be listed is not known to be drained.
 */
export function isDrained(inventory: Inventory, set: SetEntry, kind: string): boolean {
  const shelf = inventory.shelves.get(kind);
  const { workspaces } = inventory;
  if (!shelf || (workspaces && (!workspaces.listed || workspaces.unlisted.size > 0))) return false;
  if (!shelf.feeds.every(({ state }) => state === 'listed' || state === 'missing')) return false;

  for (const { object, source, copy } of shelf.pairs) {
    if (!copy) {
      const view = source?.protected ? viewOf(inventory, object) : undefined;
      if (view?.facts.source && view.set?.name === set.name) return false;
    } else if (copy.marks.set === set.name) {
      if (copy.marks.state !== 'retained' || (source?.protected && viewOf(inventory, object)?.facts.source))
        return false;
      // A retained primary keeps its related objects only as long as it is watched.
      if (
        !set.deleting &&
        copy.marks.uses?.some((use) =>
          set.spec.resources.some(({ related }) => related?.some((it) => kindKey(it) === use.kind)),
        )
      )
        return false;
    }
  }
  return true;
}
