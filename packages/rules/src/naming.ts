import { createHash } from 'node:crypto';
import { type Configuration, digest, kindKey, type ObjectRef, type Place } from '@kascade/api';

const MAX_NAME = 63;

const sha3Short = (text: string) => createHash('sha3-256').update(text).digest('hex').slice(0, 20);
const shorten = (name: string, length = MAX_NAME) => name.slice(0, length).replace(/[^a-z0-9]+$/i, '');

const isolatedNamespace = (workspace: string, namespace: string) =>
  shorten(`k-${digest([workspace, namespace], 8)}-${namespace}`);

/** Where a new copy goes. A related object keeps its name under every naming, so that references keep working. */
export function placeOf({ set }: Configuration, { workspace, namespace, name }: ObjectRef, related: boolean): Place {
  switch (set?.spec.naming ?? (workspace ? 'isolated' : 'same')) {
    case 'same':
      return { namespace, name };
    case 'isolated':
      return namespace
        ? { namespace: isolatedNamespace(workspace, namespace), name }
        : { namespace, name: `${shorten(name, MAX_NAME - 17)}-${digest([workspace, name], 8)}` };
    case 'api-syncagent':
      return {
        namespace: namespace && (workspace || namespace),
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

const namespaceOf = (object: ObjectRef, place: Place) =>
  kindKey(object) === 'Namespace' ? place.name : place.namespace;

export const isSystemNamespace = (object: ObjectRef, place: Place): boolean =>
  namespaceOf(object, place).startsWith('kube-');

/** No copy goes into a `kube-*` namespace or the agent's own, nor is one of them. */
export const isReserved = ({ agentNamespace }: Configuration, object: ObjectRef, place: Place): boolean =>
  isSystemNamespace(object, place) || namespaceOf(object, place) === agentNamespace;
