import { publisherKeys } from '@kascade/api';
import { breakingChanges } from '../schema/compatibility.ts';
import type { SchemaSpec } from '../schema/manifest.ts';
import { resourceOfSchema } from '../schema/name.ts';
import { entryFor } from './merge.ts';
import type { Provider } from './provider.ts';

const MAX_NAMED = 5;

/**
 * Throws if the export has the schema's kind under another plural. A set names a kind, so it might then follow the new,
 * empty resource, and lose sight of the sources that have its finalizer.
 */
export async function guardKind(
  provider: Pick<Provider, 'schemas' | 'readSchema'>,
  { name, spec }: { name: string; spec: SchemaSpec },
): Promise<void> {
  if (provider.schemas.includes(name)) return;
  const isSibling = (other: string) =>
    other.endsWith(`.${spec.group}`) && resourceOfSchema(other) !== resourceOfSchema(name);
  for (const sibling of provider.schemas.filter(isSibling)) {
    const other = await provider.readSchema(sibling);
    if (other?.group !== spec.group || other.names.kind !== spec.names.kind) continue;
    throw new Error(
      `the APIExport has the kind ${spec.names.kind} as ${resourceOfSchema(sibling)} already: ` +
        'keep that plural, or take that resource out of the export once no tenant uses it',
    );
  }
}

/** Throws if a new schema would cost tenants objects or fields, unless an operator has accepted that very schema. */
export async function guardTenants(
  provider: Pick<Provider, 'apiExport' | 'readSchema' | 'hasObjects'>,
  schema: { name: string; spec: SchemaSpec },
  annotations: Record<string, string> = {},
): Promise<void> {
  const exported = entryFor(provider.apiExport, schema.name)?.schema;
  if (!exported || exported === schema.name || annotations[publisherKeys.acceptSchema] === schema.name) return;
  const before = await provider.readSchema(exported);
  const changes = before ? breakingChanges(before, schema.spec) : [];
  if (!before || changes.length === 0) return;

  const risk = await provider.hasObjects(before).then(
    (found) => found && 'tenants have objects of this kind',
    (error: Error) => `tenants' objects cannot be listed (${error.message})`,
  );
  if (!risk) return;
  const more = changes.length > MAX_NAMED ? ` and ${changes.length - MAX_NAMED} more` : '';
  throw new Error(
    `the new schema is held back, as ${risk}, and ${changes.slice(0, MAX_NAMED).join(', ')}${more}. ` +
      `To publish it, annotate the PublishedResource with ${publisherKeys.acceptSchema}=${schema.name}`,
  );
}
