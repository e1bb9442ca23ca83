import { type KindRef, kindKey, linkKeys } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { NAMESPACE } from '@kascade/rules';
import type { KindPlan } from '../catalog.ts';
import { describeServiceObject, placeOf, type ServiceObject } from '../objects/describe-copy.ts';
import { shardOf } from '../shard.ts';
import { nameAt, placeIn, type Sink } from '../sink.ts';
import { placedAt, placeGroup, type Store, sameKind, unlessSame } from '../store/state.ts';
import type { Holder } from './holder.ts';
import { isPlacePointedAt } from './pointers.ts';
import { type Criteria, type Exclusion, type Name, UNNEEDED } from './sieve.ts';

/**
 * An object on the service cluster is needed if it is tied to a source of a tenant that is held, or is pointed at. So is
 * a copy that has an owner, since that may be the copy of any tenant.
 */
export function serviceCriteria(
  holder: Holder,
  store: Store,
  { kind, rewritesOriginals }: KindPlan,
  own: KindRef,
  sink: Sink<ServiceObject>,
): Criteria<ServiceObject> {
  const { state, writer } = holder;
  const { agent } = state.identity;
  const placeNamed = (name: Name) => placeIn(kind, own, name);
  // These are searched by their labels, without anything pointing at them.
  const isSearched = rewritesOriginals || kindKey(kind) === NAMESPACE;

  const exclusionOf = (object: ServiceObject): Exclusion | undefined => {
    const { of, copy } = object;
    if (of ? holder.holdsTenant(of) || copy?.owners : isSearched) return undefined;
    if (isPlacePointedAt(state, kind, placeOf(object))) return undefined;
    return of ? shardOf(of) : UNNEEDED;
  };

  /** Then it is reduced at once. Who wrote the link of an object that has an owner takes its managedFields to tell. */
  const isLikelyNeeded = ({ metadata: { labels = {}, annotations = {}, ownerReferences } }: KubeObject) => {
    const tenant = {
      workspace: labels[linkKeys.workspaceLabel] ?? '',
      namespace: annotations[linkKeys.namespace] ?? '',
    };
    return linkKeys.agentLabel in labels && (ownerReferences !== undefined || holder.holdsTenant(tenant));
  };

  const glanceAt = ({ metadata }: KubeObject): ServiceObject => {
    const bare = { ...own, metadata: { ...metadata, managedFields: undefined } };
    return describeServiceObject(agent, kind, bare, { as: unlessSame(own, kind) });
  };

  const remove = (name: Name) => writer.putServiceObject(store, placeNamed(name), undefined);

  return {
    nameOf: (object) => nameAt('', object),
    judge(object) {
      const reduced = isLikelyNeeded(object) ? sink.reduce(object) : undefined;
      const seen = reduced ?? glanceAt(object);
      holder.noteServiceObject(store, seen);
      return exclusionOf(seen) ?? reduced ?? sink.reduce(object);
    },
    circumstancesOf: () => '',
    holds: (name) => placedAt(store, placeNamed(name)) !== undefined,
    countIn: ({ namespace }) => store.placed.size(placeGroup({ namespace, as: unlessSame(own, kind) })),
    surplus: () =>
      store.placed.all().flatMap((object): [Name, Exclusion][] => {
        const { namespace, name, as = kind } = placeOf(object);
        const exclusion = sameKind(as, own) ? exclusionOf(object) : undefined;
        return exclusion === undefined ? [] : [[{ workspace: '', namespace, name }, exclusion]];
      }),
    remove,
    evict: remove,
  };
}
