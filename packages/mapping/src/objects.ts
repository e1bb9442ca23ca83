import type { Json } from '@kascade/json-path';

/** An object with its `apiVersion` and `kind`, and bigint for long integers. A mapping never changes one. */
export interface MappedObject {
  [field: string]: unknown;
  metadata: { name: string; namespace?: string };
}

/** A kcp workspace. Both are empty for any other source, and the path is also where it is not known. */
export interface Workspace {
  name: string;
  path: string;
}

export const asJson = (object: MappedObject | undefined) => (object ?? null) as Json;

export const workspaceFields = ({ name, path }: Workspace) => ({ ClusterName: name, ClusterPath: path });
