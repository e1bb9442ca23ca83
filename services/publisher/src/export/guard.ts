import { publisherKeys } from '@kascade/api';
import { breakingChanges } from '../schema/compatibility.ts';
import type { SchemaSpec } from '../schema/manifest.ts';
import { entryFor } from './merge.ts';
import type { Provider } from './provider.ts';

const MAX_NAMED = 5;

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
