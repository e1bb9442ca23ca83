import type { KindRef } from '@kascade/api';
import type { ResourceType } from '@kascade/kube';
import { matchKind } from './object-name.ts';

/** kubectl's short names for the built-in kinds. Those of a CRD are known to its server alone. */
const shortNames = new Map([
  ['configmap', 'cm'],
  ['cronjob', 'cj'],
  ['customresourcedefinition', 'crd'],
  ['daemonset', 'ds'],
  ['deployment', 'deploy'],
  ['endpoints', 'ep'],
  ['horizontalpodautoscaler', 'hpa'],
  ['ingress', 'ing'],
  ['limitrange', 'limits'],
  ['namespace', 'ns'],
  ['networkpolicy', 'netpol'],
  ['persistentvolume', 'pv'],
  ['persistentvolumeclaim', 'pvc'],
  ['pod', 'po'],
  ['poddisruptionbudget', 'pdb'],
  ['priorityclass', 'pc'],
  ['replicaset', 'rs'],
  ['replicationcontroller', 'rc'],
  ['resourcequota', 'quota'],
  ['service', 'svc'],
  ['serviceaccount', 'sa'],
  ['statefulset', 'sts'],
  ['storageclass', 'sc'],
]);

/** Whether kubectl would spell the kind so. No server is asked, since the kind may be gone. */
export function isSpellingOf(spelling: string, { apiVersion, kind }: KindRef): boolean {
  const singular = kind.toLowerCase();
  const plural = `${singular}s`;
  const aliases = [
    singular,
    plural,
    `${singular}es`,
    singular.replace(/y$/, 'ies'),
    shortNames.get(singular) ?? singular,
  ];
  return matchKind(spelling, [{ apiVersion, kind, plural, aliases } as ResourceType]) !== undefined;
}
