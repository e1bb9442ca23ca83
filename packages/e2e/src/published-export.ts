import { join } from 'node:path';
import { type ControlPlane, type KcpExport, makeExport, makeTenant, type Workspace, waitFor } from '@kascade/sandbox';
import { Cluster } from './cluster.ts';
import type { Tenant } from './kcp-stage.ts';
import { uniqueName } from './stage.ts';

const RBAC = 'rbac.authorization.k8s.io';
const API = 'apis.kcp.io/v1alpha2';
const CLAIMS = [
  ...['events', 'namespaces', 'secrets'].map((resource) => ({ resource })),
  { group: 'core.kcp.io', resource: 'logicalclusters' },
];

/** An APIExport with nothing in it, whose agent has the rights that api-syncagent asks for. */
export async function emptyExport(kcp: ControlPlane, dir: string): Promise<KcpExport> {
  const name = uniqueName('provider');
  const provider = await makeExport(kcp, { name, definitions: [], agentKubeconfig: join(dir, `${name}.kubeconfig`) });
  await leaveToAgent(provider);
  return provider;
}

/** Drops an export's claims, and gives its agent the rights that api-syncagent asks for. */
export async function leaveToAgent({ client, slice: name }: KcpExport): Promise<void> {
  const workspace = new Cluster(client);
  await workspace.patch({ apiVersion: API, kind: 'APIExport', name }, { spec: { permissionClaims: null } });

  const read = ['get', 'list', 'watch'];
  const rules = [
    { apiGroups: ['core.kcp.io'], resources: ['logicalclusters'], verbs: ['get'] },
    { apiGroups: ['apis.kcp.io'], resources: ['apiexports'], verbs: [...read, 'patch', 'update'] },
    { apiGroups: ['apis.kcp.io'], resources: ['apiexportendpointslices'], verbs: read },
    { apiGroups: ['apis.kcp.io'], resources: ['apiresourceschemas'], verbs: [...read, 'create'] },
    { apiGroups: [''], resources: ['events'], verbs: ['get', 'create', 'update', 'patch'] },
  ];
  await workspace.apply({ apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name }, rules });
  await workspace.apply({
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
    subjects: [{ kind: 'User', name: 'kascade' }],
  });
}

/** A workspace that binds the export, and accepts the claims that PublishedResources with Secrets lead to. */
export async function acceptingTenant(kcp: ControlPlane, provider: KcpExport): Promise<Tenant> {
  const workspace = await makeTenant(kcp, provider, uniqueName('tenant'));
  await acceptClaims(workspace, provider);
  return Object.assign(new Cluster(workspace.client), workspace);
}

export async function acceptClaims({ client }: Workspace, provider: KcpExport): Promise<void> {
  const tenant = new Cluster(client);
  const permissionClaims = CLAIMS.map((it) => ({
    ...it,
    verbs: ['*'],
    state: 'Accepted',
    selector: { matchAll: true },
  }));
  const binding = { apiVersion: API, kind: 'APIBinding', name: provider.slice };
  await waitFor('the claims to be accepted', () => tenant.patch(binding, { spec: { permissionClaims } }));
}
