import type { Configuration, ObjectRef } from '@kascade/api';
import type { Subject } from '../case.ts';
import { isContainer } from '../graph/containers.ts';

export const MAX_DEPENDENCIES = 64;

/** An object that `config.kubernetes.io/depends-on` names. `kind` is a kind's key, as it was written. */
export interface Dependency {
  kind: string;
  namespace: string;
  name: string;
}

export const isOrdered = ({ set }: Configuration): boolean => set?.spec.garbageCollect?.order === 'dependency';

/** GROUP/namespaces/NAMESPACE/KIND/NAME, or GROUP/KIND/NAME. The core group is empty. */
const ENTRY = /^([a-z0-9.-]*)\/(?:namespaces\/([a-z0-9-]+)\/)?([A-Za-z][A-Za-z0-9-]*)\/([^/\s]{1,253})$/;

export function parseDependsOn(text = ''): { dependencies: Dependency[]; unreadable?: string } {
  const entries = [...new Set(text.split(',').map((entry) => entry.trim()))].filter(Boolean);
  const dependencies = entries.slice(0, MAX_DEPENDENCIES).flatMap((entry): Dependency[] => {
    const [, group, namespace = '', kind, name] = ENTRY.exec(entry) ?? [];
    return kind && name ? [{ kind: group ? `${kind}.${group}` : kind, namespace, name }] : [];
  });
  if (entries.length > MAX_DEPENDENCIES) return { dependencies, unreadable: `it has over ${MAX_DEPENDENCIES} entries` };
  const bad = entries.find((entry) => !ENTRY.test(entry));
  const form = 'is neither GROUP/namespaces/NAMESPACE/KIND/NAME nor GROUP/KIND/NAME';
  return { dependencies, unreadable: bad && `${JSON.stringify(bad.slice(0, 80))} ${form}` };
}

/**
 * What an object depends on. A live copy does until it is updated. Once its source is deleted, that alone speaks, so that
 * its author can still break a cycle. A Namespace or a CRD depends on nothing.
 */
export function dependenciesOf({ object, source, copy }: Subject): Dependency[] {
  if (isContainer(object)) return [];
  const texts = new Set([source?.order?.dependsOn, source?.deletedAt ? undefined : copy?.order?.dependsOn]);
  return [...texts].flatMap((text) => (text ? parseDependsOn(text).dependencies : []));
}

/** A tenant is a workspace on kcp, and a namespace elsewhere, where cluster-scoped objects count for every namespace. */
export const shareTenant = (a: ObjectRef, b: Pick<ObjectRef, 'namespace'>): boolean =>
  a.workspace !== '' || a.namespace === b.namespace || !a.namespace || !b.namespace;
