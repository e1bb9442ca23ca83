import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Client, type Manifest } from '@kascade/kube';
import { installDefinitions, prepareServiceCluster, serviceNames, startReplica } from '../agent.ts';
import { startConsole } from '../console.ts';
import { isBeingDeleted, makeExport, makeTenant } from '../kcp-export.ts';
import type { Sandbox } from '../sandbox.ts';
import { waitFor } from '../wait-for.ts';
import { KCP_TENANTS, type SandboxPlan } from './plan.ts';
import { writeEnv } from './shell.ts';

const AGENT_NAMESPACE = 'kascade-system';

const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const databases: Manifest = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'databases.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Database', plural: 'databases' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', properties: { spec: anything, status: anything } } },
      },
    ],
  },
};

/** Exports Databases to two tenants, and returns the variables that point an agent at that export. */
async function furnishKcp(
  { dir, source, service }: Sandbox,
  progress: (line: string) => void,
): Promise<Record<string, string>> {
  await installDefinitions(Client.from(service), [databases]);
  await waitFor('the deletion of root:databases to end', async () => !(await isBeingDeleted(source, 'databases')), {
    timeoutMs: 120_000,
  });
  const provider = await makeExport(source, {
    name: 'databases',
    definitions: [databases],
    agentKubeconfig: join(dir, 'agent.kubeconfig'),
  });
  for (const name of KCP_TENANTS) {
    // It may be waiting for the agent, which has yet to start.
    if (await isBeingDeleted(source, name)) {
      progress(`root:${name} is being deleted. An "up" after it has gone makes it again`);
      continue;
    }
    const { client } = await makeTenant(source, provider, name);
    source.writeKubeconfig(join(dir, `${name}.kubeconfig`), { token: source.token, server: client.url });
  }
  return { KASCADE_SOURCE_KUBECONFIG: provider.agentKubeconfig, KASCADE_ENDPOINT_SLICE: provider.slice };
}

/** Turns bare servers into a working installation: Kascade's kinds, `dir/env`, and the services. */
export async function furnish(sandbox: Sandbox, plan: SandboxPlan, progress: (line: string) => void): Promise<void> {
  const { dir, entry } = plan;
  await prepareServiceCluster(Client.from(sandbox.service), AGENT_NAMESPACE);
  if (plan.kcp) progress('Making an APIExport and its tenants');
  const env = {
    KASCADE_AGENT: 'sandbox',
    KASCADE_AGENT_NAMESPACE: AGENT_NAMESPACE,
    KASCADE_KUBECONFIG: sandbox.service.kubeconfig,
    KASCADE_SOURCE_KUBECONFIG: sandbox.source.kubeconfig,
    KASCADE_NATS_URL: sandbox.nats.url,
    KUBECONFIG: sandbox.service.kubeconfig,
    ...(plan.kcp && (await furnishKcp(sandbox, progress))),
  };
  writeEnv(dir, env, { kubectl: [sandbox.binaries.kubectl], kascade: [process.execPath, realpathSync(entry)] });
  if (!plan.services) return;

  progress('Starting the watcher, the policy service and the executor');
  await Promise.all(serviceNames.map(async (service) => (await startReplica({ entry, dir, service, env })).ready()));
  if (plan.console) await startConsole({ entry, dir, env });
}
