import { formatIssues } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { PublishedResource, StrictPublishedResource } from '@kascade/published';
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

export async function publicationOf(object: KubeObject, kinds: Pick<ServiceKinds, 'originalOf'>): Promise<Publication> {
  const { data: published, error } = PublishedResource.safeParse(object);
  if (!published) throw new Error(formatIssues(error));
  const { apiGroup, kind } = published.spec.resource;
  const { spec, generation } = await kinds.originalOf({ group: apiGroup, kind });
  const projected = project(spec, published.spec);
  const { annotations } = object.metadata;
  return { ...projected, published, annotations, schemaName: schemaNameOf(projected.spec), generation };
}
