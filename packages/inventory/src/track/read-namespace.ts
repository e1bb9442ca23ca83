import { type KindRef, linkKeys } from '@kascade/api';
import { type Client, hasCode, named } from '@kascade/kube';
import { NAMESPACE } from '@kascade/rules';
import type { AgentIdentity, Catalog, KindPlan } from '../catalog.ts';
import { Inventory } from '../inventory.ts';
import { bindingKind, describeBinding } from '../objects/describe-binding.ts';
import { serviceSink, sourceSink } from '../sink.ts';
import type { Snapshot } from '../snapshot.ts';
import { listedAs, servedTypeOf } from './served-version.ts';

export interface NamespaceRead {
  identity: AgentIdentity;
  catalog: Catalog;
  /** By key. */
  kinds: string[];
  /** Has mappings evaluated. By key: the kinds of which they need only the scope, which are shown as having no objects. */
  scopes?: string[];
  /** On kcp, the client is the workspace's own. It is absent if the workspace is not bound. */
  source: { client: Client | undefined; endpoint: string; namespace?: string };
  /** Without a namespace, `linked` narrows the copies by the labels of their link. */
  service: { client: Client; namespace?: string; linked?: Record<string, string | undefined> };
  onKcp: boolean;
  /** Reads what the copies ask to have sent back. */
  withAsks?: boolean;
}

async function readWorkspace(inventory: Inventory, { client, endpoint }: NamespaceRead['source']): Promise<void> {
  const bound = ((await client?.list(bindingKind)) ?? []).flatMap((it) => describeBinding(it, endpoint) ?? []);
  inventory.putWorkspaces(endpoint, new Map(bound.map((it) => [it.workspace, { ...it, endpoint }])));
  inventory.setWorkspaceListing(true, new Set());
}

async function readSources(inventory: Inventory, read: NamespaceRead, plan: KindPlan, name?: string) {
  const { source, onKcp } = read;
  const { client, endpoint, namespace } = source;
  const type = client && (await servedTypeOf(client, plan.kind));
  // kcp answers 403 for a kind whose claim is not accepted.
  const isUnclaimed = (error: unknown) => onKcp && hasCode(error, 403);
  const objects =
    type &&
    (await client
      .list({ ...type, namespace }, { fieldSelector: name && named(name) })
      .catch((error) => (isUnclaimed(error) ? undefined : Promise.reject(error))));
  const sink = sourceSink(inventory, plan, endpoint);
  sink.setWatch(type && objects ? listedAs(plan.kind, type) : { state: 'missing' }, objects?.map(sink.reduce));
}

async function readCopies(inventory: Inventory, read: NamespaceRead, plan: KindPlan, own: KindRef) {
  const { identity, service, withAsks } = read;
  const { client, namespace, linked } = service;
  const type = await servedTypeOf(client, own);
  const labels = Object.entries({ [linkKeys.agentLabel]: identity.agent, ...linked }).filter(([, value]) => value);
  const metadataOnly = !plan.keepsWhole && !(withAsks && plan.copyPaths.length > 0);
  const options = { labelSelector: labels.map((label) => label.join('=')).join(), metadataOnly };
  const objects = type ? await client.list({ ...type, namespace }, options) : [];
  const sink = serviceSink(inventory, plan, own);
  sink.setWatch(type ? listedAs(own, type) : { state: 'missing' }, objects.map(sink.reduce));
}

async function readScopes(inventory: Inventory, { source, service }: NamespaceRead, { kind, serviceKinds }: KindPlan) {
  const type = source.client && (await servedTypeOf(source.client, kind));
  if (type) inventory.setSourceWatch(kind, source.endpoint, listedAs(kind, type));
  for (const { kind: own } of serviceKinds.values()) {
    const served = await servedTypeOf(service.client, own);
    if (served) inventory.setServiceWatch(kind, listedAs(own, served), undefined, own);
  }
}

/** Without the labels of its Namespace, a new source would seem not to be selected. */
async function readNamespaceLabels(inventory: Inventory, read: NamespaceRead, plan: KindPlan | undefined) {
  if (!plan || read.catalog.namespaceLabelKeys.length === 0 || read.kinds.includes(NAMESPACE)) return;
  await readSources(inventory, read, plan, read.source.namespace || undefined);
}

/** Lists some kinds afresh, in one namespace on each side. Of copies it reads the metadata alone, where that will do. */
export async function readNamespace(read: NamespaceRead): Promise<Snapshot> {
  // What a primary's copy holds is no evidence, and a tenant's costly mappings must not delay a deletion.
  const admitMapping = read.scopes ? undefined : () => undefined;
  const inventory = new Inventory(read.identity, { onKcp: read.onKcp, admitMapping });
  inventory.configure(read.catalog);
  const plans = read.catalog.plans();
  await Promise.all([
    read.onKcp && readWorkspace(inventory, read.source),
    readNamespaceLabels(inventory, read, plans.get(NAMESPACE)),
    ...(read.scopes ?? []).flatMap((key) => plans.get(key) ?? []).map((plan) => readScopes(inventory, read, plan)),
    ...read.kinds.flatMap((key) => {
      const plan = plans.get(key);
      if (!plan) return [];
      const copies = plan.serviceKinds.map(({ kind }) => readCopies(inventory, read, plan, kind));
      return [readSources(inventory, read, plan), ...copies];
    }),
  ]);
  return inventory.snapshot;
}
