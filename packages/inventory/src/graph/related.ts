import { type EdgeOf, type ObjectRef, objectKey } from '@kascade/api';
import { mayReferTo, usesFor } from '@kascade/rules';
import { keys, keysFor } from '../store/keys.ts';
import {
  type Pair,
  type PlacedAsk,
  type PlacedUse,
  type Primary,
  pairOf,
  pairsAt,
  placeGroup,
  refOf,
  type State,
  spaceOf,
} from '../store/state.ts';
import { destinationsOf } from './destinations.ts';
import { grouped } from './grouping.ts';

export type Referrer = Pair & { primary: Primary };

/**
 * The primary that an object was sent back for. Tenants can write that mark, so it counts only in its own workspace,
 * and in its own namespace unless it says otherwise.
 */
export function recordedPrimary({ object, source }: Pair): ObjectRef | undefined {
  const { primary, apart } = source?.returned ?? {};
  return primary?.workspace === object.workspace && (apart || primary.namespace === object.namespace)
    ? primary
    : undefined;
}

function candidatesForUse(state: State, { workspace }: ObjectRef, use: PlacedUse): ObjectRef[] {
  const store = state.stores.get(use.kind);
  if (!store) return [];
  const space = { workspace, namespace: use.namespace };
  if (use.name) return [refOf(store, { ...space, name: use.name })];
  const matching = store.pairs.values(spaceOf(space)).filter((pair) => usesFor([use], pair).length > 0);
  return matching.map(({ object }) => object);
}

/** The selector of an ask is not looked at. */
function candidatesForAsk(
  state: State,
  { workspace }: ObjectRef,
  { kind, namespace, name, from }: PlacedAsk,
): ObjectRef[] {
  const store = state.stores.get(kind);
  if (!store) return [];
  const names = name ? [name] : Array.from(store.placed.entries(placeGroup(from)), ([found]) => found);
  return names.map((found) => refOf(store, { workspace, namespace, name: found }));
}

/** Every object that a primary may refer to, or that was sent back for it. */
export function relatedCandidates(state: State, pair: Pair): ObjectRef[] {
  const { object, primary } = pair;
  const sentBack = state.index.values(keys.sentFor(object));
  if (!primary) return sentBack;
  const candidates = [
    ...primary.uses.flatMap((use) => candidatesForUse(state, object, use)),
    ...primary.asks.flatMap((ask) => candidatesForAsk(state, object, ask)),
    ...sentBack,
  ];
  return [...new Map(candidates.map((it) => [objectKey(it), it])).values()];
}

/** Every primary that may refer to an object. */
export const referrersOf = (state: State, object: ObjectRef): Referrer[] =>
  pairsAt(state, ...keysFor(keys.refersTo, object)) as Referrer[];

const isSame = (a: Pair, b: Pair) => a.object.name === b.object.name && objectKey(a.object) === objectKey(b.object);
export const uses = (user: Pair, used: Pair): boolean =>
  user.primary !== undefined && usesFor(user.primary.uses, used).length > 0 && !isSame(user, used);

/** The source-origin related objects that a primary uses. */
export const usedBy = (state: State, user: Pair): Pair[] =>
  relatedCandidates(state, user).flatMap((object) => {
    const used = pairOf(state, object);
    return used && uses(user, used) ? [used] : [];
  });

/** Whether `user` uses `used`, directly or through others. */
export function leadsTo(state: State, user: Pair, used: Pair): boolean {
  if (!user.primary?.uses.length) return false;
  const reached = new Set([used]);
  for (const pair of reached) {
    for (const next of referrersOf(state, pair.object)) {
      if (!uses(next, pair)) continue;
      if (isSame(next, user)) return true;
      reached.add(next);
    }
  }
  return false;
}

function edgesFrom(state: State, user: Referrer, used: Pair): EdgeOf<'used-by'>[] {
  const { object, primary } = user;
  const ring = leadsTo(state, used, user) || undefined;
  const hidden = (primary.state === 'live' && !user.source) || undefined;
  const edge = { type: 'used-by', object, state: primary.state, set: primary.set, ring, hidden } as const;
  const all = usesFor(primary.uses, used);
  const [plain, mapped] = [all.filter(({ locator }) => !locator), all.filter(({ locator }) => locator)];
  const namespace = primary.copy?.namespace ?? primary.goesTo ?? undefined;
  const overflow = primary.goesTo === null || plain.every((use) => use.overflow) || undefined;
  return [
    ...(plain.length > 0 ? [{ ...edge, namespace, overflow }] : []),
    ...destinationsOf(state, user, mapped, used).map((destination) => ({ ...edge, ...destination })),
  ];
}

export function usedByEdges(state: State, used: Pair): EdgeOf<'used-by'>[] {
  const users = referrersOf(state, used.object).filter((user) => user.primary.state !== 'gone' && uses(user, used));
  return grouped(users.flatMap((user) => edgesFrom(state, user, used)));
}

/** Whether a primary names a service-origin object, or was sent it. */
export function isSentFor(primary: Pair, returned: Pair): boolean {
  const recorded = recordedPrimary(returned);
  const named = primary.primary?.asks.some((ask) => ask.name && mayReferTo(ask, returned.object));
  return recorded !== undefined && (named === true || objectKey(recorded) === objectKey(primary.object));
}
