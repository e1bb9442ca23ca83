import { formatIssues } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { PublishedResource, StrictPublishedResource } from '@kascade/published';
import type { CrdSpec } from './schema/crd.ts';
import { schemaNameOf } from './schema/name.ts';
import { type Projected, project } from './schema/project.ts';
import type { ServiceKinds } from './schema/service-kinds.ts';

/** A PublishedResource that fits its kind, with the schema that it asks for. */
export interface Publication extends Projected {
  published: PublishedResource;
  annotations?: Record<string, string>;
  schemaName: string;
  /** Of the kind's CRD. */
  generation: number;
}

/** These two read the object as it is, so that they work for a broken one too. */
export const publishedSchemaOf = ({ status }: KubeObject): string | undefined =>
  (status as PublishedResource['status'])?.resourceSchemaName || undefined;

export function isDisabled({ spec }: KubeObject): boolean {
  const synchronization = (spec as Partial<PublishedResource['spec']> | undefined)?.synchronization;
  return Boolean(synchronization) && synchronization?.enabled !== true;
}

/** A newer CRD can have fields that this version does not know, and so does not honour. */
export function unknownFieldsOf(object: KubeObject): string | undefined {
  const { error } = StrictPublishedResource.safeParse(object);
  return error && PublishedResource.safeParse(object).success ? formatIssues(error) : undefined;
}

/**
 * Up to v0.7.0, api-syncagent publishes a built-in kind without its status subresource. Such a schema stays for as long
 * as it is otherwise up to date, so that a takeover swaps none.
 */
function asPublishedBefore(spec: CrdSpec, publishedSchema: string | undefined): CrdSpec {
  const withoutStatus = { ...spec, versions: spec.versions.map((version) => ({ ...version, subresources: {} })) };
  return schemaNameOf(withoutStatus) === publishedSchema ? withoutStatus : spec;
}

export async function publicationOf(object: KubeObject, kinds: Pick<ServiceKinds, 'originalOf'>): Promise<Publication> {
  const { data: published, error } = PublishedResource.safeParse(object);
  if (!published) throw new Error(formatIssues(error));
  const { apiGroup, kind } = published.spec.resource;
  const original = await kinds.originalOf({ group: apiGroup, kind });
  const { spec: projected, versions } = project(original.spec, published.spec);
  const spec = original.builtIn ? asPublishedBefore(projected, publishedSchemaOf(object)) : projected;
  const { annotations } = object.metadata;
  return { spec, versions, published, annotations, schemaName: schemaNameOf(spec), generation: original.generation };
}
