import { copySetKind, finalizerOf, type KindRef } from '@kascade/api';
import { type KubeObject, leaseKind, type ResourceType } from '@kascade/kube';

export const identity = { agent: 'model', agentNamespace: 'kascade-system' };
export const FINALIZER = finalizerOf(identity.agent);
export const NAMESPACES = ['red', 'blue'] as const;
export const DATABASES_CRD = 'databases.example.com';
export const DATABASE_VERSIONS = ['example.com/v1', 'example.com/v2'] as const;

const type = (kind: KindRef, plural: string, namespaced = true): ResourceType => ({
  ...kind,
  plural,
  namespaced,
  hasStatus: true,
  aliases: [],
  verbs: ['list'],
});

export const types = {
  Namespace: type({ apiVersion: 'v1', kind: 'Namespace' }, 'namespaces', false),
  CustomResourceDefinition: type(
    { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' },
    'customresourcedefinitions',
    false,
  ),
  Secret: type({ apiVersion: 'v1', kind: 'Secret' }, 'secrets'),
  ConfigMap: type({ apiVersion: 'v1', kind: 'ConfigMap' }, 'configmaps'),
  Database: type({ apiVersion: DATABASE_VERSIONS[0], kind: 'Database' }, 'databases'),
  CopySet: type(copySetKind, 'copysets'),
  Lease: type(leaseKind, 'leases'),
};
export type Kind = keyof typeof types;

/** An object as a cluster holds it. A change replaces it. */
export interface Stored extends KubeObject {
  apiVersion: string;
  kind: Kind;
  /** Every kind has its content here. Only a Database's names Secrets. */
  spec?: { value?: number; passwords?: string[]; connection?: string };
}

export const refTo = (kind: Kind): KindRef => ({ apiVersion: types[kind].apiVersion, kind });
export const isContainer = ({ kind }: Stored): boolean => kind === 'Namespace' || kind === 'CustomResourceDefinition';
export const isTerminating = (object: Stored | undefined): boolean => object?.metadata.deletionTimestamp !== undefined;
export const nameOf = ({ kind, metadata: { namespace, name } }: Stored): string =>
  `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
