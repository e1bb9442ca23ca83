import { kindKey, type ObjectRef, objectKey, type Return, type Source } from '@kascade/api';
import { matchesLabels } from '@kascade/rules';
import type { Inventory } from './inventory.ts';
import type { Ask } from './primary.ts';
import { mayReferTo, type Referrer, recordedPrimary } from './relations.ts';
import type { Shelf } from './shelf.ts';
import { sightOf } from './sight.ts';

/** What one primary wants of a service-origin object. */
interface Claim {
  /** It may have the object, or was sent it earlier. */
  holds: boolean;
  /** The returned object records this primary. */
  recorded: boolean;
  offer: Return['offer'];
}

function claimOf(shelf: Shelf, object: ObjectRef, asker: Referrer, recorded: boolean): Claim | undefined {
  const { state, copy, set, sourceUid, terminating } = asker.primary;
  if (!copy || (state === 'kept' && terminating)) return undefined;

  const placed = shelf.placed.get(copy.namespace, object.name);
  const found = placed && 'occupant' in placed ? placed : undefined;
  const original = found?.original;
  const asks = asker.primary.asks.filter((ask) => mayReferTo(ask, object));
  // An original that is absent, or on its way, is no order to remove what was sent back of it.
  if (!found || found.occupant.deletedAt)
    return recorded && asks.length > 0 ? { holds: true, recorded, offer: undefined } : undefined;

  const permits = ({ name, selector }: Ask) =>
    original &&
    ((selector && matchesLabels(selector, original.labels)) || (name && original.owners.includes(copy.uid)));
  const granted = asks.find(permits);
  const ask = granted ?? asks.find(({ name }) => name);
  if (!ask) return undefined;

  const permitted = granted !== undefined;
  const holds = permitted || recorded;
  if (state !== 'live' || !set || !sourceUid) return { holds, recorded, offer: undefined };
  const { place, uid } = found.occupant;
  const digest = (permitted && original?.digest) || '';
  const marks = { set, primary: asker.object, cleanup: ask.cleanup };
  return { holds, recorded, offer: { place, uid, digest, permitted, primaryUid: sourceUid, marks } };
}

/** A primary keeps what was sent back for it while it cannot be seen, is between two copies, or is retained. */
function keepsWithoutAsking(inventory: Inventory, recorded: ObjectRef): boolean {
  const shelf = inventory.shelves.get(kindKey(recorded));
  if (!shelf) return true;
  const { source, copy, primary } = shelf.find(recorded) ?? {};
  if (!source && sightOf(shelf, inventory.workspaces, recorded.workspace) !== 'whole') return true;
  return copy ? copy.marks.state !== undefined && !source?.deletedAt : primary?.state === 'live';
}

/** The facts about a service-origin object, or undefined if it neither is on offer nor was sent back. */
export function returnOf(
  inventory: Inventory,
  shelf: Shelf,
  object: ObjectRef,
  source: Source | undefined,
): Return | undefined {
  const recorded = recordedPrimary(object, source);
  const isRecorded = (asker: Referrer) => recorded !== undefined && objectKey(asker.object) === objectKey(recorded);
  const claims = inventory.relations
    .referrersOf(object)
    .flatMap((asker) => claimOf(shelf, object, asker, isRecorded(asker)) ?? []);
  const inUse =
    claims.some(({ holds }) => holds) || (recorded !== undefined && keepsWithoutAsking(inventory, recorded));

  // The recorded primary comes first, so that the mark does not change hands without need.
  const granted = claims.filter(({ offer }) => offer?.permitted);
  // A primary that is refused must not keep another's object, and so that primary, from going.
  const refused = source?.returned?.cleanup && !inUse ? undefined : claims.find(({ offer }) => offer);
  const offer = (granted.find((claim) => claim.recorded) ?? granted[0] ?? refused)?.offer;
  return offer || source?.returned ? { inUse, offer } : undefined;
}
