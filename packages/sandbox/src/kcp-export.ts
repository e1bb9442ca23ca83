import { allWorkspaces, Client, endpointSliceKind, endpointsOf, type Manifest } from '@kascade/kube';
import type { ControlPlane } from './api-server.ts';
import { type WaitOptions, waitFor } from './wait-for.ts';

export interface Workspace {
  /** The admin's, in this workspace. */
  client: Client;
  path: string;
  /** The logical cluster's name. */
  cluster: string;
}

export interface KcpExport extends Workspace {
  /** The name of the APIExport and of its endpoint slice, for `--endpoint-slice`. */
  slice: string;
  /** The user `kascade` in the export's workspace, for `--source-kubeconfig`. */
  agentKubeconfig: string;
  definitions: Manifest[];
}

interface Definition {
  group: string;
  names: { kind: string; plural: string };
  versions: { name: string; schema: { openAPIV3Schema: object } }[];
}

const definitionOf = (crd: Manifest) => crd.spec as Definition;
const manager = { fieldManager: 'kascade-sandbox' };
const patience: WaitOptions = { timeoutMs: 120_000 };
const rbac = 'rbac.authorization.k8s.io';

const permissionClaims = [
  { resource: 'secrets', verbs: ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'] },
  { resource: 'events', verbs: ['create'] },
];

/** The verbs on `apiexports/content` that each service needs. */
const contentVerbs = {
  watcher: ['get', 'list', 'watch'],
  executor: ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'],
};

const workspaceNamed = (name: string) => ({ apiVersion: 'tenancy.kcp.io/v1alpha1', kind: 'Workspace', name });

/** Such a workspace never becomes ready again, and does not go before its objects' finalizers do. */
export async function isBeingDeleted(kcp: Pick<ControlPlane, 'kubeconfig'>, name: string): Promise<boolean> {
  const workspace = await Client.from({ kubeconfig: kcp.kubeconfig }).get(workspaceNamed(name));
  return workspace?.metadata.deletionTimestamp !== undefined;
}

/** Makes `root:NAME`, unless it exists. */
async function makeWorkspace(kcp: Pick<ControlPlane, 'url' | 'kubeconfig'>, name: string): Promise<Workspace> {
  const root = Client.from({ kubeconfig: kcp.kubeconfig });
  const target = workspaceNamed(name);
  const manifest = { apiVersion: target.apiVersion, kind: target.kind, metadata: { name }, spec: {} };
  await waitFor(`kcp to make ${name}`, async () => (await root.get(target)) ?? root.create(manifest), patience);
  const isReady = async () => {
    const { spec, status } = (await root.get(target)) as { spec?: { cluster?: string }; status?: { phase?: string } };
    return status?.phase === 'Ready' && spec?.cluster;
  };
  const cluster = await waitFor(`the workspace ${name}`, isReady, patience);
  const client = root.at(`${kcp.url}/clusters/root:${name}`);
  // A workspace that is Ready can still answer 503 for a while.
  const kinds = [endpointSliceKind, { apiVersion: 'apis.kcp.io/v1alpha2', kind: 'APIExport' }];
  await waitFor(`kcp's kinds in ${name}`, () => Promise.all(kinds.map((kind) => client.list(kind))), patience);
  return { client, path: `root:${name}`, cluster };
}

/** Gives a subject, in the export's workspace, the rights that one service needs there. */
export async function grantExport(
  { client, slice }: Pick<KcpExport, 'client' | 'slice'>,
  service: keyof typeof contentVerbs,
  subject: { kind: string; name: string; namespace?: string },
): Promise<void> {
  const name = `kascade-${service}`;
  const onExport = { apiGroups: ['apis.kcp.io'], resourceNames: [slice] };
  const rules = [
    { nonResourceURLs: ['/'], verbs: ['access'] },
    { ...onExport, resources: ['apiexportendpointslices'], verbs: ['get', 'list', 'watch'] },
    { ...onExport, resources: ['apiexports/content'], verbs: contentVerbs[service] },
  ];
  await client.apply({ apiVersion: `${rbac}/v1`, kind: 'ClusterRole', metadata: { name }, rules }, manager);
  await client.apply(
    {
      apiVersion: `${rbac}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name: `${name}-${subject.name}` },
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name },
      subjects: [subject],
    },
    manager,
  );
}

export interface ExportOptions {
  /** Names the workspace under `root`, and the APIExport in it. */
  name: string;
  /** CRDs. kcp never lets the schemas that are made from them change. */
  definitions: Manifest[];
  /** Where to write the agent's kubeconfig. */
  agentKubeconfig: string;
}

/** Makes a provider's workspace whose APIExport claims Secrets and Events, and lets the user `kascade` serve it. */
export async function makeExport(
  kcp: Pick<ControlPlane, 'url' | 'kubeconfig' | 'tokens' | 'writeKubeconfig'>,
  { name, definitions, agentKubeconfig }: ExportOptions,
): Promise<KcpExport> {
  const workspace = await makeWorkspace(kcp, name);
  const resources = [];
  for (const definition of definitions.map(definitionOf)) {
    const { group, names, versions } = definition;
    const schema = `v1.${names.plural}.${group}`;
    const spec = {
      ...definition,
      names: { singular: names.kind.toLowerCase(), listKind: `${names.kind}List`, ...names },
      versions: versions.map((version) => ({ ...version, schema: version.schema.openAPIV3Schema })),
    };
    await workspace.client.apply(
      { apiVersion: 'apis.kcp.io/v1alpha1', kind: 'APIResourceSchema', metadata: { name: schema }, spec },
      manager,
    );
    resources.push({ group, name: names.plural, schema, storage: { crd: {} } });
  }
  await workspace.client.apply(
    {
      apiVersion: 'apis.kcp.io/v1alpha2',
      kind: 'APIExport',
      metadata: { name },
      spec: { resources, permissionClaims },
    },
    manager,
  );

  const made = { ...workspace, slice: name, agentKubeconfig, definitions };
  await grantExport(made, 'watcher', { kind: 'User', name: 'kascade' });
  await grantExport(made, 'executor', { kind: 'User', name: 'kascade' });
  kcp.writeKubeconfig(agentKubeconfig, { token: kcp.tokens.agent, server: workspace.client.url });
  await waitFor('the endpoint slice', () => workspace.client.get({ ...endpointSliceKind, name }), patience);
  return made;
}

/** Makes `root:NAME` with an APIBinding, named as the export, that accepts every claim. */
export async function makeTenant(
  kcp: Pick<ControlPlane, 'url' | 'kubeconfig'>,
  provider: KcpExport,
  name: string,
): Promise<Workspace> {
  const workspace = await makeWorkspace(kcp, name);
  const spec = {
    reference: { export: { path: provider.path, name: provider.slice } },
    permissionClaims: permissionClaims.map((claim) => ({ ...claim, state: 'Accepted', selector: { matchAll: true } })),
  };
  const binding = { apiVersion: 'apis.kcp.io/v1alpha2', kind: 'APIBinding', metadata: { name: provider.slice }, spec };
  // kcp refuses the binding until it has indexed the export.
  await waitFor(`the binding in ${name}`, () => workspace.client.apply(binding, manager), patience);

  const isServed = async () => {
    const slice = await provider.client.get({ ...endpointSliceKind, name: provider.slice });
    const [endpoint] = endpointsOf(slice);
    if (!endpoint) return false;
    const agent = allWorkspaces(Client.from({ kubeconfig: provider.agentKubeconfig }), endpoint);
    for (const { group, names, versions } of provider.definitions.map(definitionOf)) {
      const kind = { apiVersion: `${group}/${versions[0]?.name}`, kind: names.kind };
      for (const client of [workspace.client, agent]) await client.list(kind, { fieldSelector: 'metadata.name=none' });
    }
    return true;
  };
  await waitFor(`the exported kinds in ${name}`, isServed, patience);
  return workspace;
}
