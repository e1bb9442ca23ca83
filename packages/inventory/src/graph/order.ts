import { type EdgeOf, type Facts, kindKey, type ObjectRef, objectKey } from '@kascade/api';
import { type Dependency, shareTenant } from '@kascade/rules';
import { keys } from '../store/keys.ts';
import { type Pair, pairOf, pairsAt, refOf, type State } from '../store/state.ts';
import { lifeCycleIn } from './containers.ts';
import { grouped } from './grouping.ts';
import { usedBy } from './related.ts';

/** The object that a dependency names, in any letter case of its kind. Undefined if the dependent may not wait for it. */
export function resolveDependency(
  state: State,
  dependent: ObjectRef,
  set: string,
  { kind, namespace, name }: Dependency,
) {
  const key = [...(state.catalog.get(set)?.kinds.keys() ?? [])].find((it) => it.toLowerCase() === kind.toLowerCase());
  const store = state.stores.get(key ?? '');
  const isWithinReach = store && shareTenant(dependent, { namespace });
  return isWithinReach ? refOf(store, { workspace: dependent.workspace, namespace, name }) : undefined;
}

/** Those of the same set that a pair depends on. */
export const dependenciesIn = (state: State, { order }: Pair): Pair[] =>
  order?.dependsOn.flatMap((object) => {
    const dependency = pairOf(state, object);
    return dependency?.order?.set === order.set ? [dependency] : [];
  }) ?? [];

export const dependentsOf = (state: State, { object }: Pair): Pair[] => pairsAt(state, keys.dependsOn(object));

/** Every pair that is reached from one, itself included only if it is in a cycle. By key. */
export function reachedFrom(start: Pair, next: (pair: Pair) => Pair[]): Map<string, Pair> {
  const reached = new Map(next(start).map((pair) => [objectKey(pair.object), pair]));
  for (const pair of reached.values()) for (const other of next(pair)) reached.set(objectKey(other.object), other);
  return reached;
}

function foundAt(pair: Pair | undefined, set: string): EdgeOf<'depends-on'>['found'] {
  if (pair?.copy && !pair.copy.deletedAt) return 'copy';
  if (!pair?.source || pair.source.deletedAt) return 'nothing';
  return pair.order?.set === set ? 'source' : 'outside';
}

export function dependsOnEdges(state: State, pair: Pair): EdgeOf<'depends-on'>[] {
  const { order } = pair;
  if (!order) return [];
  const dependents = order.dependsOn.length > 0 ? reachedFrom(pair, (it) => dependentsOf(state, it)) : undefined;
  const within = order.dependsOn.map((object): EdgeOf<'depends-on'> => {
    const ring = dependents?.has(objectKey(object)) || undefined;
    return { type: 'depends-on', object, found: foundAt(pairOf(state, object), order.set), ring };
  });
  const outside = order.outside.map(({ kind, namespace, name }): EdgeOf<'depends-on'> => {
    const object = { apiVersion: '', kind, workspace: '', namespace, name };
    return { type: 'depends-on', object, found: 'outside' };
  });
  return [...within, ...outside];
}

/** While the service cluster does not serve a kind, only the finalizer on a source tells that it has a copy. */
function setOfCopy({ stores }: State, { object, source, copy, order }: Pair): string | undefined {
  if (copy) return copy.marks.set;
  return source?.protected && stores.get(kindKey(object))?.serviceWatch.state === 'missing' ? order?.set : undefined;
}

/** The copies of the same set that depend on this one. */
export function neededByEdges(state: State, pair: Pair): EdgeOf<'needed-by'>[] {
  const dependents = dependentsOf(state, pair).filter(
    (it) =>
      pair.copy && setOfCopy(state, it) === pair.copy.marks.set && objectKey(it.object) !== objectKey(pair.object),
  );
  // A related object waits for its primary as a dependency does for its dependent, so a cycle can have both.
  const neededBy = (it: Pair) => [...dependenciesIn(state, it), ...usedBy(state, it)];
  const dependencies = dependents.length > 0 ? reachedFrom(pair, neededBy) : undefined;
  return grouped(
    dependents.map((dependent) => {
      return {
        type: 'needed-by',
        object: dependent.object,
        state: dependent.copy?.deletedAt ? 'leaving' : lifeCycleIn(state, dependent),
        retained: (dependent.copy?.marks.state === 'retained' && !dependent.copy.deletedAt) || undefined,
        ring: dependencies?.has(objectKey(dependent.object)) || undefined,
      };
    }),
  );
}

/** Who has its turn before an object, and how lately others have joined them. */
export function turnFacts(
  { turns }: State,
  { object, seat }: Pair,
): { behind: EdgeOf<'behind'>[]; burst: Facts['burst'] } {
  if (!seat) return { behind: [], burst: undefined };
  const ahead = turns.ahead(object, seat);
  const state = ahead?.turn.minute ? 'scheduled' : seat.direction === 'going' ? 'leaving' : 'live';
  return {
    behind: ahead ? [{ type: 'behind', object: ahead.object, state }] : [],
    burst: {
      joined: new Date(seat.joinedAt).toISOString(),
      latest: new Date(turns.latest(object, seat)).toISOString(),
    },
  };
}
