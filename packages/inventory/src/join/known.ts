import type { ObjectRef } from '@kascade/api';
import { relatesKind } from '@kascade/rules';
import type { Inventory } from './inventory.ts';
import { sightOf } from './sight.ts';

/** Both sides of the kind with that key are known well enough to act on, in this workspace. */
export function isKnown({ shelves, workspaces }: Inventory, kind: string, workspace: string): boolean {
  const shelf = shelves.get(kind);
  if (!shelf) return true;
  const { state } = shelf.serviceFeed;
  return (state === 'listed' || state === 'missing') && sightOf(shelf, workspaces, workspace) !== 'unknown';
}

/** Every primary that could refer to this object is known, so having no user means something. */
export function areUsersKnown(inventory: Inventory, object: ObjectRef): boolean {
  return inventory.catalog.sets
    .filter(({ spec }) => relatesKind(spec, object, 'source') || relatesKind(spec, object, 'service'))
    .every(({ kinds }) => [...kinds.keys()].every((kind) => isKnown(inventory, kind, object.workspace)));
}
