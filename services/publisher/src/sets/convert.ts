import { type CopySetSpec, digest } from '@kascade/api';
import type { Client } from '@kascade/kube';
import { type ApiType, copySetOf, relatedTypesOf } from '@kascade/published';
import { z } from 'zod';
import type { Provider } from '../export/provider.ts';
import type { Publication } from '../publication.ts';

async function kindOnService(service: Client, { group, version, resource }: ApiType): Promise<string | undefined> {
  const types = await service.discover(group ? `${group}/${version}` : version);
  return types.find(({ plural }) => plural === resource)?.kind;
}

/** The set that a PublishedResource stands for. It names related types by their plurals, which are looked up here. */
export async function convert(
  { published, versions }: Publication,
  service: Client,
  provider: Provider,
): Promise<CopySetSpec> {
  const kinds = new Map<string, string | undefined>();
  for (const types of published.spec.related.map(relatedTypesOf)) {
    if (!types.service.version) continue;
    kinds.set(digest(['service', types.service]), await kindOnService(service, types.service));
    if (types.source.group) kinds.set(digest(['source', types.source]), await provider.kindOf(types.source));
  }
  const converted = copySetOf(published, { versions, kindOf: (side, type) => kinds.get(digest([side, type])) });
  if (converted.outcome === 'converted') return converted.spec;
  throw new Error(converted.problems.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`).join('; '));
}
