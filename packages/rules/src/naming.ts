import { createHash } from 'node:crypto';
import {
  type Configuration,
  digest,
  type Facts,
  groupOf,
  type KindRef,
  kindKey,
  type ObjectRef,
  type Place,
} from '@kascade/api';
import { edgesOf } from './case.ts';

const MAX_NAME = 63;

const sha3Short = (text: string) => createHash('sha3-256').update(text).digest('hex').slice(0, 20);
const shorten = (name: string, length = MAX_NAME) => name.slice(0, length).replace(/[^a-z0-9]+$/i, '');

const isolatedNamespace = (workspace: string, namespace: string) =>
  shorten(`k-${digest([workspace, namespace], 8)}-${namespace}`);

/**
 * Where a new copy goes. A related object keeps its name under every naming, so that references keep working.
 * `namespaced` is the scope of the copy's kind, which under `copyAs` need not be its source's.
 */
export function placeOf(
  { set }: Configuration,
  object: ObjectRef,
  related: boolean,
  namespaced = object.namespace !== '',
): Place {
  const { workspace, namespace, name } = object;
  switch (set?.spec.naming ?? (workspace ? 'isolated' : 'same')) {
    case 'same':
      return { namespace: namespaced ? namespace : '', name };
    case 'isolated': {
      if (namespaced) return { namespace: isolatedNamespace(workspace, namespace), name };
      const origin = namespace ? [workspace, namespace, name] : [workspace, name];
      return { namespace: '', name: `${shorten(name, MAX_NAME - 17)}-${digest(origin, 8)}` };
    }
    case 'api-syncagent':
      return {
        namespace: namespaced ? workspace || namespace : '',
        name: related ? name : `${sha3Short(namespace)}-${sha3Short(name)}`,
      };
  }
}

/**
 * What the sources of all the copies in a place's namespace have in common. That is only what the namespace's name is
 * made of: one that is named after a source's namespace serves every workspace that has such a namespace.
 */
export function sharedOriginOf(
  { workspace, namespace }: ObjectRef,
  place: Place,
): { workspace?: string; namespace?: string } {
  if (place.namespace === isolatedNamespace(workspace, namespace))
    return { workspace: workspace || undefined, namespace };
  // The name could stand for either.
  if (workspace === namespace) return {};
  if (place.namespace === workspace) return { workspace };
  return place.namespace === namespace ? { namespace } : {};
}

/** The place's namespace is named after the object's tenant, so it serves no other. */
export function isTenantsPlace(object: ObjectRef, place: Place): boolean {
  const origin = sharedOriginOf(object, place);
  if (!object.workspace) return Boolean(origin.namespace);
  return origin.workspace !== undefined || place.namespace.split('-').includes(object.workspace);
}

const namespaceOf = (object: ObjectRef, place: Place) =>
  kindKey(object) === 'Namespace' ? place.name : place.namespace;

export const isSystemNamespace = (object: ObjectRef, place: Place): boolean =>
  namespaceOf(object, place).startsWith('kube-');

/** A primary's copy is in that namespace, or on its way there, as its own entry says. */
const isBesidePrimary = (facts: Facts, { namespace }: Place): boolean =>
  edgesOf(facts, 'used-by').some((it) => it.namespace === namespace && it.namespace !== it.object.namespace);

/** Any other kind could configure the agent, read its Secrets, or run under its account. */
function isThirdPartyKind({ apiVersion }: KindRef): boolean {
  const group = groupOf(apiVersion);
  return group.includes('.') && !/(^|\.)(k8s\.io|kascade\.dev)$/.test(group);
}

export const isReservedNamespace = (agentNamespace: string, namespace: string): boolean =>
  namespace === agentNamespace || namespace.startsWith('kube-');

/**
 * No copy goes into a `kube-*` namespace or the agent's own, unless its entry spells that out. Nor is it one. Even then
 * the agent's own takes only a third party's kinds, whose operator may well share it.
 */
export function isReserved({ agentNamespace }: Configuration, facts: Facts, place: Place): boolean {
  const { object, mapped } = facts;
  const isNamed = () => mapped?.spelledOut || isBesidePrimary(facts, place);
  if (namespaceOf(object, place) === agentNamespace) return !isNamed() || !isThirdPartyKind(place.as ?? object);
  return isSystemNamespace(object, place) && !isNamed();
}
