import type { Configuration, Occupant } from '@kascade/api';
import { placeOf } from '@kascade/rules';
import { type Inventory, placeKey } from './inventory.ts';
import type { Pair, Shelf } from './shelf.ts';

/** What stands in the way of a pair's new copy. `related` says that it would be copied for a primary's sake. */
export function occupantOf(
  inventory: Inventory,
  shelf: Shelf,
  pair: Pair,
  configuration: Configuration,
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
