import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client, Fields, Manifest } from '@kascade/kube';
import { publishedResourceKind } from '@kascade/published';
import { installDefinitions, waitFor } from '@kascade/sandbox';
import { parse } from 'yaml';
import { render } from './chart.ts';
import type { Stage } from './stage.ts';

/** An API, as its administrator reaches it. */
interface Admin {
  client: Client;
  kubeconfig: string;
}

const RIGHTS = ['ServiceAccount', 'Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'];

async function kubeconfigOf({ client, kubeconfig }: Admin, namespace: string, account: string, dir: string) {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`;
  const { status } = (await client.request('POST', path, { body: { spec: {} } })) as { status: { token: string } };
  const config = parse(readFileSync(kubeconfig, 'utf8'));
  config.clusters[0].cluster.server = client.url;
  config.users[0].user = { token: status.token };
  const file = join(dir, `${namespace}-${account}.kubeconfig`);
  writeFileSync(file, JSON.stringify(config));
  return file;
}

async function grantPublisher({ client }: Admin, charted: Manifest[]): Promise<void> {
  for (const manifest of charted.filter((it) => RIGHTS.includes(it.kind) && it.metadata.name?.endsWith('publisher')))
    await waitFor(`the publisher's ${manifest.kind}`, () => client.create(manifest));
}

/** Starts a stage's publisher with the chart's CRD, and with the chart's rights and no others on both sides. */
export async function startPublisher(stage: Stage, provider: Admin, endpointSlice: string): Promise<void> {
  const { agent, agentNamespace, servers } = stage;
  const service = { client: stage.service.client, kubeconfig: servers.service.kubeconfig };
  const kinds = [{ group: '', resource: 'secrets' }];
  const values = { agent, kinds, source: { endpointSlice }, publisher: { enabled: true } };
  const onService = await render(values, agentNamespace);
  await installDefinitions(
    service.client,
    onService.filter(({ metadata }) => metadata.name === 'publishedresources.syncagent.kcp.io'),
  );
  await grantPublisher(service, onService);
  await grantPublisher(provider, await render({ ...values, target: 'source' }, 'default'));
  const env = {
    KASCADE_KUBECONFIG: await kubeconfigOf(service, agentNamespace, 'kascade-publisher', servers.dir),
    KASCADE_SOURCE_KUBECONFIG: await kubeconfigOf(provider, 'default', `kascade-${agent}-publisher`, servers.dir),
    KASCADE_ENDPOINT_SLICE: endpointSlice,
    KASCADE_PUBLISHED_RESOURCE_SELECTOR: `agent=${agent}`,
  };
  await stage.start('publisher', { env });
}

/** One that only this stage's publisher selects. */
export const publishedResource = ({ agent }: Stage, name: string, spec: Fields): Manifest => ({
  ...publishedResourceKind,
  metadata: { name, labels: { agent } },
  spec,
});
