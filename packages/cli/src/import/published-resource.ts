import {
  copySetOf,
  type KindOf,
  type PublishedResource,
  StrictPublishedResource,
  type Types,
} from '@kascade/published';
import { z } from 'zod';
import type { Conversion } from './conversion.ts';

/** A CRD in the same file tells what the publisher would ask the service cluster. */
const Definition = z.object({
  spec: z.object({
    group: z.string(),
    names: z.object({ kind: z.string(), plural: z.string() }),
    versions: z.array(z.object({ name: z.string(), storage: z.boolean().optional() })),
  }),
});
type Definition = z.infer<typeof Definition>['spec'];

const definitionOf = ({ spec: { resource } }: PublishedResource, definitions: Definition[]) =>
  definitions.find(({ group, names }) => group === resource.apiGroup && names.kind === resource.kind);

/** The names under which kcp has a published kind. Its plural is unknown without the CRD. */
function publishedNames(published: PublishedResource, definitions: Definition[]) {
  const { resource, projection } = published.spec;
  const renamed = projection?.kind && `${projection.kind.toLowerCase()}s`;
  const plural = projection?.plural || renamed || definitionOf(published, definitions)?.names.plural;
  return { group: projection?.group || resource.apiGroup, names: { kind: projection?.kind || resource.kind, plural } };
}

/** The CRD's storage version, if that is published. */
function storedVersions(published: PublishedResource, definitions: Definition[]): Types['versions'] {
  const { resource, projection } = published.spec;
  const service = definitionOf(published, definitions)?.versions.find(({ storage }) => storage)?.name;
  if (!service || resource.version || (resource.versions.length > 0 && !resource.versions.includes(service)))
    return undefined;
  return { service, source: projection?.version || projection?.versions?.[service] || service };
}

/** Reads a PublishedResource, and converts it. `file` has all documents, which may define its kinds. */
export function fromPublishedResource(file: unknown[]): z.ZodType<Conversion> {
  const definitions = file.flatMap((value) => Definition.safeParse(value).data?.spec ?? []);
  const all = file.flatMap((value) => StrictPublishedResource.safeParse(value).data ?? []);
  const known = { service: definitions, source: all.map((published) => publishedNames(published, definitions)) };
  const kindOf: KindOf = (side, type) =>
    known[side].find(({ group, names }) => group === type.group && names.plural === type.resource)?.names.kind;

  return StrictPublishedResource.transform((published, context) => {
    const converted = copySetOf(published, { kindOf, versions: storedVersions(published, definitions) });
    if (converted.outcome === 'converted') return { sources: [], set: converted, notes: converted.notes };
    for (const { path, message } of converted.problems) context.addIssue({ code: 'custom', path: [...path], message });
    return z.NEVER;
  });
}
