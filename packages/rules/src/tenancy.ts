import type { CopySetSpec, ObjectRef } from '@kascade/api';

type Home = Pick<ObjectRef, 'workspace' | 'namespace'>;

/** A tenant is a workspace on kcp, and a namespace elsewhere. There, a cluster-scoped source is every namespace's. */
export function areStrangers(a: Home, b: Home): boolean {
  if (a.workspace || b.workspace) return a.workspace !== b.workspace;
  return a.namespace !== '' && b.namespace !== '' && a.namespace !== b.namespace;
}

/** A template for a namespace that has the workspace's name as a word, before anything that a tenant can choose. */
const NAMED_FOR_WORKSPACE = /^\s*([a-z0-9-]*-)?(\{\{\s*\.ClusterName\s*\}\}|\$remoteClusterName)(-|\s*$)/;

/** Whether, under all these sets together, no new copy can go into a namespace that serves another tenant. */
export function givesTenantsOwnNamespaces(specs: CopySetSpec[], onKcp: boolean): boolean {
  const templates = specs.flatMap(({ resources }) => resources.flatMap(({ naming }) => naming?.namespace || []));
  if (onKcp)
    return specs.every(({ naming }) => naming !== 'same') && templates.every((it) => NAMED_FOR_WORKSPACE.test(it));
  // A source's namespace could have the name that another gets by isolation.
  return templates.length === 0 && new Set(specs.map(({ naming }) => naming === 'isolated')).size < 2;
}
