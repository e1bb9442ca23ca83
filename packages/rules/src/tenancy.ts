import type { ObjectRef } from '@kascade/api';

type Home = Pick<ObjectRef, 'workspace' | 'namespace'>;

/** A tenant is a workspace on kcp, and a namespace elsewhere. There, a cluster-scoped source is every namespace's. */
export function areStrangers(a: Home, b: Home): boolean {
  if (a.workspace || b.workspace) return a.workspace !== b.workspace;
  return a.namespace !== '' && b.namespace !== '' && a.namespace !== b.namespace;
}
