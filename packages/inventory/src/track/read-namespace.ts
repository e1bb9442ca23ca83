import { type KindRef, linkKeys } from '@kascade/api';
import { type Client, hasCode } from '@kascade/kube';
import type { AgentIdentity, Catalog, KindPlan } from '../catalog.ts';
import { Inventory } from '../inventory.ts';
import { bindingKind, describeBinding } from '../objects/describe-binding.ts';
import { describeServiceObject } from '../objects/describe-copy.ts';
import type { Snapshot } from '../snapshot.ts';
import { sameKind } from '../store/state.ts';
import { listedSource } from './reflect.ts';
import { listedAs, servedTypeOf } from './served-version.ts';

export interface NamespaceRead {
  identity: AgentIdentity;
  catalog: Catalog;
  /** By key. */
  kinds: string[];
  /** On kcp, the client is the workspace's own. It is absent if the workspace is not bound. */
  source: { client: Client | undefined; endpoint: string; namespace: string };
  service: { client: Client; namespace: string };
  onKcp: boolean;
}

async function readWorkspace(inventory: Inventory, { client, endpoint }: NamespaceRead['source']): Promise<void> {
  const bound = ((await client?.list(bindingKind)) ?? []).flatMap((it) => describeBinding(it, endpoint) ?? []);
  inventory.putWorkspaces(endpoint, new Map(bound.map((it) => [it.workspace, { ...it, endpoint }])));
  inventory.setWorkspaceListing(true, new Set());
}

async function readSources(inventory: Inventory, { identity, source, onKcp }: NamespaceRead, plan: KindPlan) {
  const { client, endpoint, namespace } = source;
  const type = client && (await servedTypeOf(client, plan.kind));
  // kcp answers 403 for a kind whose claim is not accepted.
  const isUnclaimed = (error: unknown) => onKcp && hasCode(error, 403);
  const objects =
    type &&
    (await client
      .list({ ...type, namespace })
      .catch((error) => (isUnclaimed(error) ? undefined : Promise.reject(error))));
  const all = objects?.map((object) => listedSource(identity.agent, plan, endpoint, object));
  inventory.setSourceWatch(plan.kind, endpoint, type && all ? listedAs(plan.kind, type) : { state: 'missing' }, all);
}

async function readCopies(
  inventory: Inventory,
  { identity, service }: NamespaceRead,
  { kind }: KindPlan,
  own: KindRef,
) {
  const { client, namespace } = service;
  const type = await servedTypeOf(client, own);
  const options = { labelSelector: `${linkKeys.agentLabel}=${identity.agent}`, metadataOnly: true };
  const objects = type ? await client.list({ ...type, namespace }, options) : [];
  const as = sameKind(own, kind) ? undefined : own;
  const all = objects.map((object) => describeServiceObject(identity.agent, kind, object, { as }));
  inventory.setServiceWatch(kind, type ? listedAs(own, type) : { state: 'missing' }, all, own);
}

/** Lists some kinds afresh, in one namespace on each side. Of copies it reads the metadata alone, so only their marks count. */
export async function readNamespace(read: NamespaceRead): Promise<Snapshot> {
  // What a primary's copy holds is no evidence, and a tenant's costly mappings must not delay a deletion.
  const inventory = new Inventory(read.identity, { onKcp: read.onKcp, admitMapping: () => undefined });
  inventory.configure(read.catalog);
  const plans = read.catalog.plans();
  await Promise.all([
    read.onKcp && readWorkspace(inventory, read.source),
    ...read.kinds.flatMap((key) => {
      const plan = plans.get(key);
      if (!plan) return [];
      const copies = plan.serviceKinds.map(({ kind }) => readCopies(inventory, read, plan, kind));
      return [readSources(inventory, read, plan), ...copies];
    }),
  ]);
  return inventory.snapshot;
}
