export type Fields = Record<string, unknown>;

export interface ManagedFields {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  subresource?: string;
  time?: string;
  fieldsV1?: Fields;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: {
    apiVersion: string;
    kind: string;
    name: string;
    uid: string;
    controller?: boolean;
    blockOwnerDeletion?: boolean;
  }[];
  managedFields?: ManagedFields[];
}

/** An object as a server returns it. Items of a list of a built-in kind have no `apiVersion` or `kind`. */
export interface KubeObject extends Fields {
  metadata: Metadata;
}

/** An object as it is sent. */
export interface Manifest extends Fields {
  apiVersion: string;
  kind: string;
  metadata: Partial<Metadata> & { name: string };
}

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const leaseKind = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' } as const;
