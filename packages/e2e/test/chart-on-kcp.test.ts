import { join } from 'node:path';
import { linkKeys } from '@kascade/api';
import { findKcp, makeExport, makeTenant, startKcp, waitFor } from '@kascade/sandbox';
import { expect, inject, onTestFinished, test } from 'vitest';
import { render } from '../src/chart.ts';
import { Cluster, database, databaseKind, Stage, secret, secretKind, testDefinitions } from '../src/index.ts';

const binary = findKcp();
const servers = inject('servers');
const namespace = 'default';

test.skipIf(!binary)(
  "the chart's rights on kcp carry a source and its related objects",
  { timeout: 300_000 },
  async () => {
    const kcp = await startKcp({ dir: servers.dir, name: 'chart-kcp', binary });
    onTestFinished(() => kcp.stop());
    const agentKubeconfig = join(servers.dir, 'chart-kcp-agent.kubeconfig');
    const provider = await makeExport(kcp, { name: 'provider', definitions: testDefinitions, agentKubeconfig });
    const stage = await Stage.open(servers, { env: { KASCADE_ENDPOINT_SLICE: provider.slice }, services: ['policy'] });
    onTestFinished(() => stage.close());

    const kinds = [
      { group: 'example.com', resource: 'databases', syncStatus: true },
      { group: '', resource: 'secrets' },
      { group: '', resource: 'secrets', origin: 'service' },
    ];
    const values = { agent: stage.agent, kinds, target: 'source', source: { endpointSlice: provider.slice } };
    for (const manifest of await render(values, namespace))
      await waitFor(manifest.kind, () => provider.client.create(manifest));
    for (const service of ['watcher', 'executor']) {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/kascade-${stage.agent}-${service}/token`;
      const { token } = (await provider.client.request('POST', path, { body: { spec: {} } })).status;
      const kubeconfig = kcp.writeKubeconfig(`${agentKubeconfig}.${service}`, { token, server: provider.client.url });
      await stage.start(service, { env: { KASCADE_SOURCE_KUBECONFIG: kubeconfig } });
    }
    const related = [
      { name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' },
      { name: 'address', origin: 'service', ...secretKind, reference: 'status.address' },
    ];
    await stage.applySet('databases', { resources: [{ ...databaseKind, syncStatus: true, related }] });

    const tenant = new Cluster((await makeTenant(kcp, provider, 'tenant')).client);
    const source = database({ name: 'orders', namespace }, { password: 'password' });
    await tenant.apply(secret({ name: 'password', namespace }));
    await tenant.apply(source);
    const labelSelector = `${linkKeys.agentLabel}=${stage.agent}`;
    const copies = (kind) => stage.service.client.list(kind, { labelSelector });
    const { metadata } = await waitFor('the copy', async () => (await copies(databaseKind))[0], { timeoutMs: 90_000 });
    await waitFor("the password's copy", async () => (await copies(secretKind))[0]);

    const ownerReferences = [{ ...databaseKind, name: metadata.name, uid: metadata.uid }];
    await stage.service.apply(secret({ name: 'address', namespace: metadata.namespace, ownerReferences }));
    await stage.service.patch({ ...databaseKind, metadata }, { status: { address: 'address' } }, 'status');
    const returned = secret({ name: 'address', namespace });
    await tenant.until(source, ({ status }) => status?.address === 'address');
    await tenant.until(returned);

    await tenant.delete(source);
    await tenant.gone(source);
    await tenant.gone(returned);
    expect([...(await copies(databaseKind)), ...(await copies(secretKind))]).toEqual([]);
  },
);
