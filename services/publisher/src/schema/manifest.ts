import { linkKeys } from '@kascade/api';
import type { Manifest } from '@kascade/kube';
import type { CrdSpec, JsonSchema, Version } from './crd.ts';

export const schemaKind = { apiVersion: 'apis.kcp.io/v1alpha1', kind: 'APIResourceSchema' } as const;

/** An APIResourceSchema's `spec`. */
export interface SchemaSpec extends Omit<CrdSpec, 'versions'> {
  versions: (Omit<Version, 'schema'> & { schema?: JsonSchema })[];
  conversion?: { strategy: 'None' };
}

const ANY_OBJECT = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** A conversion webhook is on the service cluster, where kcp cannot reach it. */
export const schemaSpecOf = ({ group, names, scope, versions }: CrdSpec): SchemaSpec => ({
  group,
  names,
  scope,
  versions: versions.map((version) => ({ ...version, schema: version.schema?.openAPIV3Schema ?? ANY_OBJECT })),
  conversion: versions.length > 1 ? { strategy: 'None' } : undefined,
});

export const schemaManifest = (name: string, spec: CrdSpec, by: { agent: string; generation: number }): Manifest => ({
  ...schemaKind,
  metadata: {
    name,
    labels: { [linkKeys.agentLabel]: by.agent },
    annotations: { [linkKeys.agentLabel]: by.agent, 'syncagent.kcp.io/source-generation': String(by.generation) },
  },
  spec: schemaSpecOf(spec),
});
