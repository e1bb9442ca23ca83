import { join } from 'node:path';
import { allWorkspaces, Client, endpointSliceKind, endpointsOf, type Manifest } from '@kascade/kube';
import { placeOf } from '@kascade/rules';
import {
  installDefinitions,
  type KcpExport,
  makeExport,
  makeTenant,
  prepareServiceCluster,
  type Sandbox,
  startSandbox,
  type Workspace,
} from '@kascade/sandbox';
import { definition } from '../manifests.ts';
import { type Servers, sideOf } from '../servers.ts';
import { Bare, inParallel } from './bare.ts';

export const itemKind = { apiVersion: 'bench.example.com/v1', kind: 'Item' };
export const ITEMS = '/apis/bench.example.com/v1';

/** One namespace of the source, and the URLs of its Items as its tenant and an agent reach them, and of their copies. */
export interface Tenant {
  namespace: string;
  own: string;
  asAgent: string;
  copies: string;
}

/** A sandbox with the kind Item on both sides. */
export interface Site {
  sandbox: Sandbox;
  servers: Servers;
  tenants: Tenant[];
  /** The variables that point an agent at the source. */
  env: Record<string, string>;
  /** Every tenant's Items, as an agent lists and watches them. */
  allSources: Client;
  clients: { tenant: Bare; source: Bare; service: Bare };
  kcp?: { provider: KcpExport; workspaces: Workspace[] };
}

/** Without validation rules, so that the servers' share of the work is as small as it can be. */
function itemDefinition(): Manifest {
  const crd = definition('Item', 'Namespaced', 'bench.example.com');
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: open } } };
  return { ...crd, spec: { ...(crd.spec as object), versions: [{ name: 'v1', served: true, storage: true, schema }] } };
}

const namespaceNamed = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

/** Tenants are namespaces, or with `kcp` workspaces. The sandbox is stopped when `use` ends. */
export async function withSite<Result>(
  { tenants: count, kcp = false }: { tenants: number; kcp?: boolean },
  use: (site: Site) => Promise<Result>,
): Promise<Result> {
  const sandbox = await startSandbox({ kcp });
  try {
    const { dir, source, service } = sandbox;
    const servers = {
      dir,
      kubectl: sandbox.binaries.kubectl,
      natsUrl: sandbox.nats.url,
      source: sideOf(source, join(dir, 'source-agent.kubeconfig')),
      service: sideOf(service, join(dir, 'service-agent.kubeconfig')),
    };
    const serviceClient = Client.from(service);
    await prepareServiceCluster(serviceClient, 'kascade-system');
    await installDefinitions(serviceClient, [itemDefinition()]);

    const names = Array.from({ length: count }, (_, index) => `tenant-${index}`);
    const { homes, ...reach } = await (kcp ? onKcp : onKubernetes)(sandbox, names);
    const tenants = [];
    for (const { workspace, namespace, own, asAgent } of homes) {
      const configuration = { agent: '', agentNamespace: '', set: null, defaults: {} };
      const place = placeOf(configuration, { ...itemKind, workspace, namespace, name: '' }, false);
      await serviceClient.create(namespaceNamed(place.namespace));
      const items = (base: string, within: string) => `${base}${ITEMS}/namespaces/${within}/items`;
      tenants.push({
        namespace,
        own: items(own, namespace),
        asAgent: items(asAgent, namespace),
        copies: items(service.url, place.namespace),
      });
    }
    const clients = {
      tenant: new Bare(source, source.token),
      source: new Bare(source, source.tokens.agent),
      service: new Bare(service, service.tokens.agent),
    };
    return await use({ sandbox, servers, tenants, clients, ...reach });
  } finally {
    await sandbox.stop();
  }
}

async function onKubernetes({ source }: Sandbox, names: string[]) {
  const allSources = Client.from(source);
  await installDefinitions(allSources, [itemDefinition()]);
  for (const name of names) await allSources.create(namespaceNamed(name));
  return {
    allSources,
    env: {} as Record<string, string>,
    homes: names.map((namespace) => ({ workspace: '', namespace, own: source.url, asAgent: source.url })),
  };
}

async function onKcp({ source, dir }: Sandbox, names: string[]) {
  const provider = await makeExport(source, {
    name: 'items',
    definitions: [itemDefinition()],
    agentKubeconfig: join(dir, 'export.kubeconfig'),
  });
  const workspaces: Workspace[] = [];
  await inParallel(names, 10, async (name) => workspaces.push(await makeTenant(source, provider, name)));
  const [endpoint = ''] = endpointsOf(await provider.client.get({ ...endpointSliceKind, name: provider.slice }));
  return {
    kcp: { provider, workspaces },
    allSources: allWorkspaces(Client.from({ kubeconfig: provider.agentKubeconfig }), endpoint),
    env: { KASCADE_SOURCE_KUBECONFIG: provider.agentKubeconfig, KASCADE_ENDPOINT_SLICE: provider.slice },
    homes: workspaces.map(({ cluster: workspace }) => ({
      workspace,
      namespace: 'default',
      own: `${source.url}/clusters/${workspace}`,
      asAgent: `${endpoint}/clusters/${workspace}`,
    })),
  };
}
