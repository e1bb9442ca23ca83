import type { Client } from '@kascade/kube';
import { publishedResourceKind } from '@kascade/published';
import type { ServiceFlags } from '@kascade/runtime';
import type { Events } from './events.ts';
import { claimsOf } from './export/claims.ts';
import { type Contender, holderOf } from './export/conflicts.ts';
import { guardKind, guardTenants } from './export/guard.ts';
import { type ExportChange, exportKind } from './export/merge.ts';
import type { Provider } from './export/provider.ts';
import type { Publication } from './publication.ts';
import { schemaManifest, schemaSpecOf } from './schema/manifest.ts';
import { resourceOfSchema } from './schema/name.ts';

export interface Publishing {
  service: Client;
  provider: Provider;
  events: Events;
  flags: Pick<ServiceFlags, 'agent' | 'disabledControllers'>;
  /** Every selected PublishedResource, oldest first. */
  contenders: Contender[];
}

function assertNoConflict({ published, schemaName }: Publication, { contenders, provider }: Publishing): void {
  const holder = holderOf({ name: published.metadata.name, wanted: schemaName }, contenders, provider.schemas);
  if (!holder) return;
  const resource = resourceOfSchema(schemaName);
  throw new Error(
    `the PublishedResource ${holder.name} publishes ${resource} with another schema: project one of them`,
  );
}

async function publishSchema(publication: Publication, { service, provider, flags }: Publishing): Promise<string> {
  const { published, schemaName, spec, generation, annotations } = publication;
  const schema = { name: schemaName, spec: schemaSpecOf(spec) };
  await guardKind(provider, schema);
  await guardTenants(provider, schema, annotations);
  await provider.ensureSchema(schemaManifest(schemaName, spec, { agent: flags.agent, generation }));
  if (published.status?.resourceSchemaName !== schemaName) {
    const target = { ...publishedResourceKind, name: published.metadata.name };
    await service.patch(target, { status: { resourceSchemaName: schemaName } }, { subresource: 'status' });
  }
  return schemaName;
}

function schemaOfOthers({ published }: Publication): string {
  const name = published.status?.resourceSchemaName;
  if (name) return name;
  throw new Error('the apiresourceschema controller is disabled, and nobody has set status.resourceSchemaName');
}

async function announce({ added, replaced, claimed }: ExportChange, { provider, events }: Publishing): Promise<void> {
  const { name, uid } = provider.apiExport.metadata;
  const raise = events.raise.bind(events, provider.workspace, { ...exportKind, name, uid });
  if (added) await raise('AddingResourceSchemas', `The export now has the schema ${added}.`);
  if (replaced) await raise('RemovingResourceSchemas', `The schema ${replaced} gives way to ${added}.`);
  if (claimed.length > 0) await raise('AddingPermissionClaims', `The export now claims ${claimed.join(', ')}.`);
}

/** Puts one kind into kcp. Each has a write of its own, so one that kcp refuses holds up no other. */
export async function publish(publication: Publication, publishing: Publishing): Promise<void> {
  const { provider, contenders, flags } = publishing;
  const disabled = flags.disabledControllers ?? [];
  assertNoConflict(publication, publishing);
  const schema = disabled.includes('apiresourceschema')
    ? schemaOfOthers(publication)
    : await publishSchema(publication, publishing);
  if (disabled.includes('apiexport')) return;

  const own = new Set([...provider.schemas, ...contenders.flatMap(({ wanted }) => wanted ?? [])].map(resourceOfSchema));
  const change = await provider.add({ schema, claims: claimsOf(publication.published.spec, own) }, flags.agent);
  if (change) await announce(change, publishing);
}
