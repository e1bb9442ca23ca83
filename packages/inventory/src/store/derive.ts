import { kindKey, type Mapped } from '@kascade/api';
import {
  type Ask,
  asksForOrder,
  assess,
  dependenciesOf,
  isOrdered,
  isReservedNamespace,
  lifeCycleOf,
  rankOf,
  referencesOf,
  selectingResource,
  turnOf,
} from '@kascade/rules';
import { dependsOnEdges, resolveDependency } from '../graph/order.ts';
import { recordedPrimary, usedBy } from '../graph/related.ts';
import { configurationOf, subjectOf, unbindingSince } from '../graph/subject.ts';
import { unorderedViewOf } from '../graph/view.ts';
import { keys } from './keys.ts';
import { needsOf } from './needs.ts';
import { standingAsksOf } from './standing-asks.ts';
import { type Ordered, type Pair, type Primary, pairOf, type State, type Store } from './state.ts';
import type { Seat } from './turn-table.ts';

function allowedNamespace({ identity }: State, { place, spelledOut }: Mapped): string | null {
  return place && (spelledOut || !isReservedNamespace(identity.agentNamespace, place.namespace))
    ? place.namespace
    : null;
}

/** What policy says of a pair as a primary. It is kept, since every related object asks it. */
export function primaryOf(state: State, store: Store, pair: Pair): Primary | undefined {
  const { object, source, copy, findings, mapped } = pair;
  const subject = subjectOf(state, store, pair);
  const configuration = configurationOf(state, subject);
  const references = referencesOf(findings ? { ...subject, found: findings.facts } : subject, configuration);
  const { namespace } = object;
  // What the next copy will use keeps its own copy meanwhile, and gets none yet.
  const expected = findings?.next.map((use) => ({ ...use, to: undefined })) ?? [];
  const besideCopy = (ask: Ask) => ({
    ...ask,
    namespace,
    from: { namespace: copy?.place.namespace ?? '', name: ask.name },
  });
  return (
    references && {
      entries: references.entries,
      uses: [...references.uses, ...expected].map((use) => ({
        ...use,
        namespace: use.namespace ?? namespace,
      })),
      asks: [...references.asks.map(besideCopy), ...(findings?.asks ?? [])],
      standing: standingAsksOf(state, store, pair),
      goesTo: mapped && !copy && !mapped.facts.relation ? allowedNamespace(state, mapped.facts) : undefined,
      needs: needsOf(pair, subject, configuration),
      state: lifeCycleOf(subject, configuration),
      set: configuration.set?.name,
      sourceUid: source?.uid,
      terminating: source?.deletedAt !== undefined,
      copy: copy && { uid: copy.uid, namespace: copy.place.namespace },
    }
  );
}

/** Where a pair stands in its set's order, and whether it is coming or going. */
export function orderOf(state: State, pair: Pair): Pick<Pair, 'order' | 'seat'> {
  const unordered = { order: undefined, seat: undefined };
  if (!state.catalog.sets.some(({ configuration }) => isOrdered(configuration))) return unordered;
  const unasked = unorderedViewOf(state, pair);
  if (!unasked.set || !isOrdered(unasked.configuration)) return unordered;
  const { facts, configuration } = state.withRequest(unasked);
  const { status, code } = assess(facts, configuration);
  if (facts.return || status === 'unmanaged') return unordered;

  const set = unasked.set.name;
  const named = dependenciesOf(facts).map((it) => ({ it, object: resolveDependency(state, pair.object, set, it) }));
  const dependsOn = named.flatMap(({ object }) => object ?? []);
  const needed = [...dependsOn.map((object) => pairOf(state, object)), ...usedBy(state, pair)];
  const rank = rankOf(
    facts,
    needed.flatMap((it) => it?.order?.rank ?? []),
  );
  const order: Ordered = { set, rank, dependsOn, outside: named.flatMap(({ it, object }) => (object ? [] : it)) };

  const edges = [...(facts.edges ?? []), ...dependsOnEdges(state, { ...pair, order })];
  const turn = turnOf({ ...facts, edges }, configuration, code, rank);
  const joinedAt = turn && pair.seat?.direction === turn.direction ? pair.seat.joinedAt : state.now();
  const seat: Seat | undefined = turn && { ...turn, set, joinedAt };
  return { order, seat };
}

function* keysOfPrimary(
  { object: { workspace }, source, copy, findings }: Pair,
  { uses, asks, standing = [], needs }: Primary,
): Iterable<string> {
  const hasOnlyReleaseLeft = source?.protected && (!copy || copy.marks.state);
  for (const { kind, namespace, name } of uses) {
    yield keys.refersTo(kind, { workspace, namespace }, name);
    if (hasOnlyReleaseLeft) yield keys.mayAwait(kind, { workspace, namespace }, name);
  }
  for (const { kind, namespace, name } of asks) yield keys.refersTo(kind, { workspace, namespace }, name);
  for (const { kind, from } of [...asks, ...standing])
    yield keys.asksFor(from.as ? kindKey(from.as) : kind, from.namespace, from.name);
  for (const { use, place } of needs ? [...needs.present, ...needs.wanted] : []) yield keys.needs(use.kind, place);
  yield* findings?.keys ?? [];
}

/** Everything that a pair points at. */
export function* keysOf(state: State, store: Store, pair: Pair): Iterable<string> {
  const { object, source, copy, primary } = pair;
  if (primary) yield* keysOfPrimary(pair, primary);

  yield* pair.order?.dependsOn.map(keys.dependsOn) ?? [];
  if (asksForOrder(pair)) {
    const subject = subjectOf(state, store, pair);
    const { set } = configurationOf(state, subject);
    if (set && selectingResource(set.spec, subject)) yield keys.asksForOrder(set.name);
  }

  const sentFor = recordedPrimary(pair);
  if (sentFor) yield keys.sentFor(sentFor);
  if (source?.controlledBy) yield keys.controlledBy(source.controlledBy.uid);
  if (pair.wants) yield keys.wants(object, pair.wants);
  if (source?.protected && unbindingSince(state, store, object)) yield keys.claimedIn(object.workspace);

  if (copy?.owners) yield* [copy.place.namespace, ''].map(keys.ownedIn);
}
