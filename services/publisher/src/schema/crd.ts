export const crdKind = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' } as const;

export interface JsonSchema {
  type?: string;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  items?: JsonSchema;
  required?: string[];
  [keyword: string]: unknown;
}

export interface Names {
  plural: string;
  singular?: string;
  shortNames?: string[];
  kind: string;
  listKind?: string;
  categories?: string[];
}

export interface Version {
  name: string;
  served: boolean;
  storage: boolean;
  schema?: { openAPIV3Schema?: JsonSchema };
  subresources?: object;
}

/** A CRD's `spec`, without `conversion`. A schema's name depends on the order of its fields, which is the API server's. */
export interface CrdSpec {
  group: string;
  names: Names;
  scope: string;
  versions: Version[];
}

/** Puts names in the API server's order, and leaves out what is empty, as it does. */
export const namesOf = ({ plural, singular, shortNames, kind, listKind, categories }: Names): Names => ({
  plural,
  singular: singular || kind.toLowerCase(),
  shortNames: shortNames?.length ? shortNames : undefined,
  kind,
  listKind: listKind || `${kind}List`,
  categories: categories?.length ? categories : undefined,
});

const STABILITY = ['alpha', 'beta', undefined];

function rankOf(version: string): number[] | undefined {
  const [, major, stability, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return major === undefined ? undefined : [STABILITY.indexOf(stability), Number(major), Number(minor)];
}

/** Kubernetes' priority of versions, lowest first: other names from z to a, then alpha, beta and stable ones. */
export function compareVersions(a: string, b: string): number {
  const [left, right] = [rankOf(a), rankOf(b)];
  if (left && right) return left.map((part, index) => part - (right[index] ?? 0)).find(Boolean) ?? 0;
  if (left || right) return left ? 1 : -1;
  return Number(a < b) - Number(a > b);
}
