import { join } from 'node:path';
import { Client } from '@kascade/kube';
import { type ControlPlane, installDefinitions, prepareServiceCluster, type Sandbox } from '@kascade/sandbox';
import { testDefinitions } from './manifests.ts';

/** One API server, as plain data that can be handed to a test worker. */
export interface Side extends Pick<ControlPlane, 'url' | 'kubeconfig' | 'auditLog' | 'tls' | 'tokens'> {
  /** For the user `kascade`, so that the audit log tells the agent from the test. */
  agentKubeconfig: string;
}

export interface Servers {
  dir: string;
  kubectl: string;
  natsUrl: string;
  source: Side;
  service: Side;
}

export function sideOf(plane: ControlPlane, agentKubeconfig: string): Side {
  const { url, kubeconfig, auditLog, tls, tokens } = plane;
  return {
    url,
    kubeconfig,
    auditLog,
    tls,
    tokens,
    agentKubeconfig: plane.writeKubeconfig(agentKubeconfig, { token: tokens.agent }),
  };
}

/** Installs Kascade's kinds and the tests' own on a sandbox. */
export async function equip({ dir, binaries, nats, source, service }: Sandbox): Promise<Servers> {
  await Promise.all([
    ...[source, service].map((plane) => installDefinitions(Client.from(plane), testDefinitions)),
    prepareServiceCluster(Client.from(service), 'kascade-system'),
  ]);
  return {
    dir,
    kubectl: binaries.kubectl,
    natsUrl: nats.url,
    source: sideOf(source, join(dir, 'source-agent.kubeconfig')),
    service: sideOf(service, join(dir, 'service-agent.kubeconfig')),
  };
}
