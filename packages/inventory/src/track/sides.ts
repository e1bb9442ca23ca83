import { groupOf } from '@kascade/api';
import { Client, type ResourceType, type Target } from '@kascade/kube';

export interface Sides {
  source: Client;
  service: Client;
  /** Set if the source is kcp. */
  endpointSlice?: string;
}

export function connectSides(flags: {
  kubeconfig?: string;
  context?: string;
  kubeconfigHostOverride?: string;
  kubeconfigCaFileOverride?: string;
  sourceKubeconfig?: string;
  endpointSlice?: string;
}): Sides {
  if (!flags.sourceKubeconfig) throw new Error('no source: pass --source-kubeconfig, or set KASCADE_SOURCE_KUBECONFIG');
  const source = Client.from({ kubeconfig: flags.sourceKubeconfig });
  const overrides = { server: flags.kubeconfigHostOverride, caFile: flags.kubeconfigCaFileOverride };
  const service = Client.from({ kubeconfig: flags.kubeconfig, context: flags.context, overrides });
  if (source.url === service.url) {
    throw new Error(`the source and the service cluster are both ${source.url}: each copy would be taken for a source`);
  }
  return { source, service, endpointSlice: flags.endpointSlice };
}

/** The CRD that may define a kind. A group without a dot is built in, and has none. */
export function definitionOf({ apiVersion, plural }: Pick<ResourceType, 'apiVersion' | 'plural'>): Target | undefined {
  const group = groupOf(apiVersion);
  if (!group.includes('.')) return undefined;
  return { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', name: `${plural}.${group}` };
}
