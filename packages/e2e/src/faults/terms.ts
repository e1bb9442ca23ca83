import { configMapKind } from '../manifests.ts';

/** What the load and the checker agree on. The checker knows this much policy, and uses none of Kascade's rules. */

export const AGENT = 'faults';
export const SET = 'load';
export const NAMESPACE_PREFIX = 'tenant-';
export const namespaces = Array.from({ length: 16 }, (_, index) => `${NAMESPACE_PREFIX}${index}`);
const ORPHANING_NAMESPACE = `${NAMESPACE_PREFIX}0`;

export const setSpec = {
  resources: [{ ...configMapKind, namespaces }],
  garbageCollect: { rules: [{ selector: { namespaces: [ORPHANING_NAMESPACE] }, propagation: 'orphan' }] },
};

export const syncOptions = {
  protect: 'Delete=never',
  confirm: 'Prune=confirm',
  recreate: 'Force=always,Replace=always',
} as const;

/** By the value of the propagation annotation. */
export const policies: Record<string, string> = {
  background: 'Background',
  foreground: 'Foreground',
  orphan: 'Orphan',
};

export const expectedPolicy = (key: string, annotation = ''): string =>
  policies[annotation] ?? (key.startsWith(`${ORPHANING_NAMESPACE}/`) ? 'Orphan' : 'Background');

/** A source's content. `life` tells apart the sources that have had one name, and `revision` their edits. */
export type Content = { life: string; revision: string };

export const keyOf = ({ namespace, name }: { namespace?: string; name?: string }): string => `${namespace}/${name}`;
