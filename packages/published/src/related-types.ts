import type { Related } from './schema.ts';

export type Side = 'source' | 'service';

/** A type as a URL names it. */
export interface ApiType {
  group: string;
  version: string;
  resource: string;
}

/** Looks a plural up. Undefined if that side is not known to have it. */
export type KindOf = (side: Side, type: ApiType) => string | undefined;

/** The kinds that kcp and Kubernetes both have built in, and so all that can be related without a schema. */
const BUILT_IN = new Map([
  ['configmaps.', 'ConfigMap'],
  ['events.', 'Event'],
  ['limitranges.', 'LimitRange'],
  ['namespaces.', 'Namespace'],
  ['resourcequotas.', 'ResourceQuota'],
  ['secrets.', 'Secret'],
  ['serviceaccounts.', 'ServiceAccount'],
  ['leases.coordination.k8s.io', 'Lease'],
  ['clusterrolebindings.rbac.authorization.k8s.io', 'ClusterRoleBinding'],
  ['clusterroles.rbac.authorization.k8s.io', 'ClusterRole'],
  ['rolebindings.rbac.authorization.k8s.io', 'RoleBinding'],
  ['roles.rbac.authorization.k8s.io', 'Role'],
]);

export const apiVersionOf = (group: string, version: string): string => (group ? `${group}/${version}` : version);

/** The type of a related object on each side. */
export function relatedTypesOf(related: Related): Record<Side, ApiType> {
  const { origin, kind, group = '', version = '', resource = '', projection } = related;
  const original = kind
    ? { group: '', version: 'v1', resource: `${kind.toLowerCase()}s` }
    : { group, version, resource };
  const projected = {
    group: projection?.group || original.group,
    version: projection?.version || original.version,
    resource: projection?.resource || original.resource,
  };
  return origin === 'kcp' ? { source: original, service: projected } : { source: projected, service: original };
}

/** kcp hides another export's kind until a tenant has accepted the claim. So one plural on both sides is taken for one kind. */
export function relatedKindOf(types: Record<Side, ApiType>, side: Side, kindOf?: KindOf): string | undefined {
  const lookUp = (on: Side) => kindOf?.(on, types[on]) ?? BUILT_IN.get(`${types[on].resource}.${types[on].group}`);
  const samePlural = types.source.resource === types.service.resource;
  return lookUp(side) ?? (samePlural ? lookUp(side === 'source' ? 'service' : 'source') : undefined);
}
