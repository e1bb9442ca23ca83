import type { Configuration, EdgeOf, Facts, LifeCycle, Return } from '@kascade/api';
import { edgesOf } from '../case.ts';
import { isTenantsPlace } from '../naming.ts';
import { selectingResource } from '../selection.ts';
import { activeUsers } from './users.ts';

/** What one primary wants of a service-origin object. */
interface Demand {
  /** It may have the object, or was sent it earlier. */
  keeps: boolean;
  recorded?: boolean;
  offer?: Return['offer'];
}

const isWithoutSource = (state: LifeCycle) => state === 'kept' || state === 'scheduled';

function demandOf(asker: EdgeOf<'asked-by'>): Demand | undefined {
  const { object: primary, state, set, sourceUid, terminating, recorded, asks, relation, apart, original } = asker;
  if (isWithoutSource(state) && terminating) return undefined;
  // An original that is absent, or on its way, is no order to remove what was sent back of it.
  if (!original) return recorded ? { keeps: true, recorded } : undefined;

  const { owned, foreign } = original;
  const isAllowed = ({ selected, named, anyOwner }: (typeof asks)[number]) =>
    selected || (named && (owned || anyOwner));
  const granted = original.digest && (owned || !foreign) ? asks.find(isAllowed) : undefined;
  const ask = granted ?? asks.find(({ named }) => named);
  if (!ask) return undefined;

  const permitted = granted !== undefined;
  const keeps = permitted || recorded === true;
  if (state !== 'live' || !set || !sourceUid) return { keeps, recorded };
  const digest = (permitted && original.digest) || '';
  const content = original.mapped ? digest : undefined;
  const marks = { set, primary, cleanup: ask.cleanup, entry: ask.entry, apart, content };
  const offer = { place: original.place, uid: original.uid, digest, permitted, primaryUid: sourceUid, marks };
  if (!permitted || !(asker.mapped || ask.anyOwner)) return { keeps, recorded, offer };

  const owners = owned ? undefined : original.contested ? 'own' : 'no-other';
  const hasTenant = Boolean(primary.workspace || primary.namespace);
  const exclusive = (original.chosen && hasTenant && !isTenantsPlace(primary, original.place)) || undefined;
  const { status, failure } = original;
  return { keeps, recorded, offer: { ...offer, owners, exclusive, relation, status, failure } };
}

/**
 * A primary keeps what was sent back for it while it cannot be seen, is between two copies, or is retained. It also does
 * when the entry that asked is changed, dropped or past its limit: only its copy can say that it wants the object no more.
 */
function keepsWithoutAsking(primary: EdgeOf<'sent-for'>, entry: string | undefined): boolean {
  if (primary.hidden) return true;
  if (!primary.hasCopy) return primary.state === 'live';
  if (isWithoutSource(primary.state)) return !primary.terminating;
  return entry === undefined ? primary.entries.length === 0 : !primary.entries.includes(entry);
}

const countAskers = (facts: Pick<Facts, 'edges'>): number =>
  edgesOf(facts, 'asked-by')
    .filter(({ state, terminating }) => !(isWithoutSource(state) && terminating))
    .reduce((sum, { count = 1 }) => sum + count, 0);

const awaitsCopy = (facts: Pick<Facts, 'edges'>): boolean =>
  edgesOf(facts, 'sent-for').some(({ state, hidden, hasCopy }) => state === 'live' && !hidden && !hasCopy);

/** Whether a primary has come to want what was sent back, since it was `seen`. It needs no originals in `fresh`. */
export const isAskedForAnew = (seen: Pick<Facts, 'edges'>, fresh: Pick<Facts, 'edges'>): boolean =>
  countAskers(fresh) > countAskers(seen) ||
  (awaitsCopy(fresh) && !edgesOf(seen, 'sent-for').some(({ state }) => state === 'live'));

/** An object on the source side that is, or is to be, copied. It is never overwritten by one that is sent back. */
function goesToService(facts: Facts, { set }: Configuration): boolean {
  const { source, copy } = facts;
  if (copy || source?.protected) return true;
  if (!source || source.returned) return false;
  const selected = set && !set.deleting && !source.deletedAt && selectingResource(set.spec, facts);
  return Boolean(selected) || activeUsers(facts).length > 0;
}

/** What may be sent back under an object's name. Undefined if it neither is on offer nor was sent back. */
export function returnOf(facts: Facts, configuration: Configuration): Return | undefined {
  const returned = facts.source?.returned;
  const demands = edgesOf(facts, 'asked-by').flatMap((asker) => demandOf(asker) ?? []);
  if ((!returned && demands.length === 0) || goesToService(facts, configuration)) return undefined;

  const inUse =
    demands.some(({ keeps }) => keeps) ||
    edgesOf(facts, 'sent-for').some((primary) => keepsWithoutAsking(primary, returned?.entry));
  // The recorded primary comes first, so that the mark does not change hands without need.
  const granted = demands.filter(({ offer }) => offer?.permitted);
  // A primary that is refused must not keep another's object, and so that primary, from going.
  const refused = returned?.cleanup && !inUse ? undefined : demands.find(({ offer }) => offer);
  const offer = (granted.find(({ recorded }) => recorded) ?? granted[0] ?? refused)?.offer;
  const isRival = ({ offer: other }: Demand) => (other?.relation || offer?.relation) && other?.uid !== offer?.uid;
  if (granted.some(isRival)) return { inUse, offer, ambiguous: true };
  return offer || returned ? { inUse, offer } : undefined;
}
