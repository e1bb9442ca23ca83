import type { Fields, Manifest, Metadata } from '@kascade/kube';

export const jobKind = { apiVersion: 'batch/v1', kind: 'Job' };
export const deploymentKind = { apiVersion: 'apps/v1', kind: 'Deployment' };
export const podKind = { apiVersion: 'v1', kind: 'Pod' };
export const configMapKind = { apiVersion: 'v1', kind: 'ConfigMap' };
export const secretKind = { apiVersion: 'v1', kind: 'Secret' };
/** Namespaced, with a status subresource. It takes any fields, and `spec.zone` cannot change. */
export const databaseKind = { apiVersion: 'example.com/v1', kind: 'Database' };
/** The same, cluster-scoped. */
export const regionKind = { apiVersion: 'example.com/v1', kind: 'Region' };

export function definition(kind: string, scope = 'Namespaced', group = 'example.com'): Manifest {
  const plural = `${kind.toLowerCase()}s`;
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const zone = {
    type: 'string',
    'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'it stays in its zone' }],
  };
  const openAPIV3Schema = { type: 'object', properties: { spec: { ...open, properties: { zone } }, status: open } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [
        { name: 'v1', served: true, storage: true, subresources: { status: {} }, schema: { openAPIV3Schema } },
      ],
    },
  };
}

export const testDefinitions = [definition('Database'), definition('Region', 'Cluster')];

const podTemplate = (labels: Fields, spec: Fields) => ({ metadata: { labels }, spec });
const containers = (image: string) => [{ name: 'main', image }];

type Meta = Partial<Metadata> & { name: string };

export const job = (metadata: Meta, image = 'one'): Manifest => ({
  ...jobKind,
  metadata,
  spec: { template: podTemplate({ app: metadata.name }, { restartPolicy: 'Never', containers: containers(image) }) },
});

export const deployment = (metadata: Meta, image = 'one'): Manifest => ({
  ...deploymentKind,
  metadata,
  spec: {
    selector: { matchLabels: { app: metadata.name } },
    template: podTemplate({ app: metadata.name }, { containers: containers(image) }),
  },
});

export const configMap = (metadata: Meta, data: Fields = { key: 'one' }): Manifest => ({
  ...configMapKind,
  metadata,
  data,
});
export const secret = (metadata: Meta, stringData: Fields = { key: 'one' }): Manifest => ({
  ...secretKind,
  metadata,
  stringData,
});
export const database = (metadata: Meta, spec: Fields = { size: 1 }): Manifest => ({ ...databaseKind, metadata, spec });
