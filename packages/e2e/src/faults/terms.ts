import { orderKeys } from '@kascade/api';
import { configMapKind } from '../manifests.ts';

/** What the load and the checker agree on. The checker knows this much policy, and uses none of Kascade's rules. */

export const AGENT = 'faults';
export const NAMESPACE_PREFIX = 'tenant-';
export const namespaces = Array.from({ length: 16 }, (_, index) => `${NAMESPACE_PREFIX}${index}`);
const ORPHANING_NAMESPACE = `${NAMESPACE_PREFIX}0`;

const budgetNamespaces = namespaces.slice(-2);
export const BUDGET_SET = 'budgeted';
export const BUDGET = { max: 5, per: '30d' };

export const configMapSets = {
  load: {
    resources: [{ ...configMapKind, namespaces: namespaces.filter((it) => !budgetNamespaces.includes(it)) }],
    garbageCollect: { rules: [{ selector: { namespaces: [ORPHANING_NAMESPACE] }, propagation: 'orphan' }] },
  },
  [BUDGET_SET]: { resources: [{ ...configMapKind, namespaces: budgetNamespaces }], deletionBudget: BUDGET },
};

export const PRIMARY_SET = 'primaries';
/** Its primaries are at times in a second set, which has no `related`. */
export const MOVING_NAMESPACE = `${NAMESPACE_PREFIX}moving`;
export const primaryNamespaces = [`${NAMESPACE_PREFIX}east`, `${NAMESPACE_PREFIX}west`, MOVING_NAMESPACE];

const orderedNamespaces = [0, 1].map((index) => `${NAMESPACE_PREFIX}ordered-${index}`);
const graceNamespaces = [0, 1, 2, 3].map((index) => `${NAMESPACE_PREFIX}grace-${index}`);
export const stackNamespaces = [...orderedNamespaces, ...graceNamespaces];
export const GRACE_MS = 4000;
export const componentKind = { apiVersion: 'faults.example.com/v1', kind: 'Component' };

export const stackSet = {
  resources: [configMapKind, componentKind].map((kind) => ({ ...kind, namespaces: stackNamespaces })),
  garbageCollect: {
    order: 'dependency',
    rules: [{ selector: { namespaces: graceNamespaces }, gracePeriod: `${GRACE_MS / 1000}s` }],
  },
};

/** The last goes first. Each is kept behind the next by one thing alone: its kind, its wave, and depends-on. */
export const stackMembers = [
  { name: 'stack-config', kind: configMapKind, wave: 0 },
  { name: 'stack-app', kind: componentKind, wave: 0 },
  { name: 'stack-client', kind: configMapKind, wave: 1 },
  { name: 'stack-job', kind: configMapKind, wave: 1, dependsOn: 'stack-client' },
];

export const stackIn = (namespace: string) =>
  stackMembers.map(({ name, kind, wave, dependsOn }) => {
    const annotations: Record<string, string> = { [orderKeys.wave]: String(wave) };
    if (dependsOn) annotations[orderKeys.dependsOn] = `/namespaces/${namespace}/ConfigMap/${dependsOn}`;
    return { ...kind, metadata: { namespace, name, annotations } };
  });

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
export type Content = { life: string; revision: string; password?: string };

export const keyOf = ({ namespace, name }: { namespace?: string; name?: string }): string => `${namespace}/${name}`;
export const namespaceOf = (key: string): string => key.slice(0, key.indexOf('/'));
export const isUnderBudget = (key: string): boolean => budgetNamespaces.includes(namespaceOf(key));
export const isUnderGrace = (key: string): boolean => graceNamespaces.includes(namespaceOf(key));

/** A `plain` object is a ConfigMap. A primary refers to a password from the source, and a connection that is sent back. */
export type Role = 'plain' | 'stack' | 'primary' | 'password' | 'connection';

/** Any other role is the first word of the object's name. */
export const roleOf = (key: string): Role =>
  (['stack', 'primary', 'password', 'connection'] as const).find((role) => key.includes(`/${role}-`)) ?? 'plain';

/** It has a copy for its own sake, and not for a primary's. */
export const isSelected = ({ key }: { key: string }): boolean => ['plain', 'stack', 'primary'].includes(roleOf(key));
