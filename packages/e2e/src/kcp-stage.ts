import { join } from 'node:path';
import { linkKeys } from '@kascade/api';
import type { KubeObject, Manifest } from '@kascade/kube';
import {
  type ControlPlane,
  grantExport,
  type KcpExport,
  makeExport,
  makeTenant,
  type Workspace,
  waitFor,
} from '@kascade/sandbox';
import { Cluster } from './cluster.ts';
import { testDefinitions } from './manifests.ts';
import type { Servers } from './servers.ts';
import { Stage, uniqueName } from './stage.ts';

export type Tenant = Cluster & Workspace;

/** An agent that serves an APIExport of its own on a real kcp. */
export interface KcpStage {
  stage: Stage;
  provider: KcpExport;
  tenant(prefix: string): Promise<Tenant>;
}

/** A ServiceAccount with one service's rights and no others. Returns its kubeconfig. */
async function accountFor(kcp: ControlPlane, provider: KcpExport, name: 'watcher' | 'executor'): Promise<string> {
  const metadata = { name, namespace: 'default' };
  await waitFor('an account', () => provider.client.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata }));
  await grantExport(provider, name, { kind: 'ServiceAccount', ...metadata });
  const path = `/api/v1/namespaces/default/serviceaccounts/${name}/token`;
  const reply = (await provider.client.request('POST', path, { body: { spec: {} } })) as { status: { token: string } };
  return kcp.writeKubeconfig(`${provider.agentKubeconfig}.${name}`, {
    token: reply.status.token,
    server: provider.client.url,
  });
}

/** The watcher and the executor run as separate users. Commands run as the user `kascade`, who has the rights of both. */
export async function openKcpStage(servers: Servers, kcp: ControlPlane): Promise<KcpStage> {
  const name = uniqueName('provider');
  const agentKubeconfig = join(servers.dir, `${name}.kubeconfig`);
  const provider = await makeExport(kcp, { name, definitions: testDefinitions, agentKubeconfig });
  const env = { KASCADE_SOURCE_KUBECONFIG: agentKubeconfig, KASCADE_ENDPOINT_SLICE: provider.slice };
  const stage = await Stage.open(servers, { env, services: ['policy'] });
  await Promise.all(
    (['watcher', 'executor'] as const).map(async (service) =>
      stage.start(service, { env: { KASCADE_SOURCE_KUBECONFIG: await accountFor(kcp, provider, service) } }),
    ),
  );
  const tenant = async (prefix: string) => {
    const workspace = await makeTenant(kcp, provider, uniqueName(prefix));
    return Object.assign(new Cluster(workspace.client), workspace);
  };
  return { stage, provider, tenant };
}

/** Waits for the copy of a source in a workspace, found by its link. */
export function copyIn(stage: Stage, cluster: string, { apiVersion, kind, metadata }: Manifest): Promise<KubeObject> {
  const labelSelector = `${linkKeys.agentLabel}=${stage.agent},${linkKeys.workspaceLabel}=${cluster}`;
  return waitFor(`the copy of ${kind} ${metadata.name} in ${cluster}`, async () => {
    const copies = await stage.service.client.list({ apiVersion, kind }, { labelSelector });
    const copy = copies.find((it) => it.metadata.annotations?.[linkKeys.name] === metadata.name);
    return copy && { ...copy, apiVersion, kind };
  });
}

/** Waits until a set's Ready condition has this reason, and returns its message. */
export function readyReason(stage: Stage, set: string, reason: string, containing = ''): Promise<string> {
  return waitFor(`the set ${set} to say ${reason} ${containing}`, async () => {
    const [ready] = (await stage.status(set)).conditions ?? [];
    if (ready?.reason === reason && ready.message.includes(containing)) return ready.message;
    throw new Error(`it says ${ready?.reason}: ${ready?.message}`);
  });
}
