import { dirname, join } from 'node:path';
import { copySetKind, finalizerOf, linkKeys, markKeys, SYNCAGENT_FINALIZER } from '@kascade/api';
import { ensureServers, findKcp, type Process, startKcp, startProcess, waitFor } from '@kascade/sandbox';
import { afterAll, expect, inject, test } from 'vitest';
import { parse } from 'yaml';
import { Cluster, databaseKind, ENTRY, runKascade, secret, secretKind, uniqueName } from '../src/index.ts';
import { acceptingTenant, emptyExport } from '../src/published-export.ts';
import { syncagentAccount } from '../src/syncagent-account.ts';

const [kcpBinary, peerBinary] = [findKcp(), process.env.SYNCAGENT_BIN];
const servers = inject('servers');
const PATH = `${dirname((await ensureServers()).natsServer)}:${process.env.PATH}`;
const service = Cluster.from(servers.service.kubeconfig);
const agent = uniqueName('agent');
const namespace = 'default';
const sourceKind = { apiVersion: 'db.example.org/v1', kind: 'Database' };
const patience = { timeout: 120_000, interval: 500 };
const stops: (() => Promise<unknown>)[] = [];
afterAll(() => Promise.all(stops.map((stop) => stop())));

const published = {
  apiVersion: 'syncagent.kcp.io/v1alpha1',
  kind: 'PublishedResource',
  metadata: { name: agent, labels: { agent } },
  spec: {
    resource: { apiGroup: 'example.com', kind: 'Database' },
    projection: { group: 'db.example.org' },
    enableWorkspacePaths: true,
    naming: { name: '{{ .Object.metadata.name }}' },
    mutation: { spec: [{ cel: { path: 'spec.storageClass', expression: '"fast"' } }] },
    related: [
      { identifier: 'password', origin: 'kcp', kind: 'Secret', object: { reference: { path: 'spec.password' } } },
      {
        identifier: 'app',
        origin: 'service',
        kind: 'Secret',
        object: { template: { template: '{{ .Object.metadata.name }}-app' } },
      },
    ],
  },
};

const source = (index: number, spec = {}) => ({
  ...sourceKind,
  metadata: { name: `db-${index}`, namespace },
  spec: { size: 1, storageClass: 'slow', ...spec },
});
const copies = () => service.client.list(databaseKind, { labelSelector: `${linkKeys.agentLabel}=${agent}` });
const identities = (objects) => objects.map(({ metadata, spec }) => [metadata.uid, spec]);

test.skipIf(!kcpBinary || !peerBinary)(
  'Kascade takes 50 copies over from a real api-syncagent, and hands them back',
  { timeout: 400_000 },
  async () => {
    const kcp = await startKcp({ dir: servers.dir, name: 'takeover', binary: kcpBinary ?? '' });
    stops.push(kcp.stop);
    const [provider, kubeconfig] = await Promise.all([emptyExport(kcp, servers.dir), syncagentAccount(servers, agent)]);
    const [shop, mall] = await Promise.all([acceptingTenant(kcp, provider), acceptingTenant(kcp, provider)]);
    await service.client.create(parse((await runKascade(['crds', '--published-resource'])).stdout)).catch(() => {});
    await waitFor('the PublishedResource', () => service.apply(published));

    const flags = [
      ...[`--namespace=${agent}`, `--agent-name=${agent}`, `--published-resource-selector=agent=${agent}`],
      ...[`--apiexportendpointslice-ref=${provider.slice}`, `--kcp-kubeconfig=${provider.agentKubeconfig}`],
      ...[`--kubeconfig=${kubeconfig}`, '--enable-leader-election=true', '--metrics-address=0'],
    ];
    const start = (name: string, command: string, ...first: string[]): Process => {
      const logFile = join(servers.dir, 'logs', `${name}.log`);
      const child = startProcess({
        name,
        command,
        args: [...first, ...flags],
        env: { TMPDIR: servers.dir, PATH },
        logFile,
      });
      stops.push(() => child.stop('SIGKILL'));
      return child;
    };
    const startPeer = (...more: string[]) => start('api-syncagent', peerBinary ?? '', ...more);
    const copyOf = (index: number) => ({ ...databaseKind, namespace: shop.cluster, name: `db-${index}` });
    const secretOnService = (name: string) => ({ ...secretKind, namespace: shop.cluster, name });
    const finalizers = async () => {
      const sources = await Promise.all([shop, mall].map(({ client }) => client.list(sourceKind)));
      return [...new Set(sources.flat().map(({ metadata }) => metadata.finalizers?.join()))];
    };
    const publication = async () => {
      const schemas = await provider.client.list({ apiVersion: 'apis.kcp.io/v1alpha1', kind: 'APIResourceSchema' });
      const target = { apiVersion: 'apis.kcp.io/v1alpha1', kind: 'APIExport', name: provider.slice };
      return [schemas.map(({ metadata }) => metadata.uid), (await provider.client.get(target))?.spec];
    };

    // api-syncagent sees no object of a kind that it began to watch before anybody had it bound.
    const publishing = startPeer('--disabled-controllers=sync');
    const password = secret({ name: 'password', namespace });
    await shop.apply(password);
    for (const tenant of [shop, mall]) {
      await waitFor('the kind', () => tenant.apply(source(0, tenant === shop ? { password: 'password' } : {})), {
        timeoutMs: 90_000,
      });
      for (let index = 1; index < 25; index++) await tenant.apply(source(index));
    }
    await publishing.stop();
    await service.delete({
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      namespace: agent,
      name: `syncagent.${agent}`,
    });
    await service.makeNamespace(shop.cluster);
    const connection = secret({ name: 'db-1-app', namespace: shop.cluster });
    await service.apply(connection);
    const peer = startPeer();
    await expect.poll(async () => (await copies()).length, patience).toBe(50);
    const returned = await shop.until({ ...secretKind, namespace, name: 'db-1-app' }, undefined, 60_000);
    const passwordCopy = await service.until(secretOnService('password'), undefined, 60_000);
    await service.patch(copyOf(2), { spec: { size: 7 } });
    await service.patch(copyOf(3), { spec: { size: 7 } });
    await service.patch(copyOf(4), { status: { phase: 'Ready' } }, 'status');
    await shop.until(source(4), (it) => it.status);
    await peer.stop();

    // While no agent runs.
    const [before, wasPublished] = [await copies(), await publication()];
    await shop.apply(source(3, { size: 2 }));
    await shop.delete(source(5));
    const kascade = start('kascade', process.execPath, ENTRY);
    await expect.poll(finalizers, patience).toEqual([finalizerOf(agent)]);
    const isWritten = ({ metadata }) => metadata.annotations[markKeys.digest] !== undefined;
    await expect.poll(async () => (await copies()).filter(isWritten).length, patience).toBe(49);
    const isUntouched = ({ metadata }) => metadata.namespace !== shop.cluster || !/^db-[35]$/.test(metadata.name);
    expect(identities((await copies()).filter(isUntouched))).toEqual(identities(before.filter(isUntouched)));
    expect(await service.get(copyOf(3))).toMatchObject({ spec: { size: 2, storageClass: 'fast' } });
    expect((await service.get(copyOf(4)))?.metadata.annotations?.[linkKeys.workspacePath]).toBe(shop.path);
    expect((await shop.get(source(4)))?.status).toEqual({ phase: 'Ready' });
    expect(await publication()).toEqual(wasPublished);

    const follows = async (key: string) => {
      const data = { key: btoa(key) };
      await shop.patch(password, { data });
      await service.patch(connection, { data });
      // api-syncagent looks at related objects only when their primary changes.
      for (const index of [0, 1]) await shop.annotate(source(index), { touched: key });
      const has = (it) => it.data.key === data.key;
      const now = [
        await service.until(secretOnService('password'), has, 90_000),
        await shop.until({ ...secretKind, ...returned }, has, 90_000),
      ];
      expect(now.map(({ metadata }) => metadata.uid)).toEqual([passwordCopy.metadata.uid, returned.metadata.uid]);
    };
    await follows('two');
    await shop.delete(source(6));
    await shop.gone(source(6));
    await shop.apply(source(25));
    await service.until(copyOf(25));
    const set = { ...copySetKind, namespace: agent, name: agent };
    await service.until(set, ({ status }) => status.failing === 0 && status.synced === 51);

    // The way back.
    expect(await kascade.stop()).toBe(0);
    const handedOver = await copies();
    expect(handedOver).toHaveLength(49);
    const detached = await runKascade([
      ...['detach', '--hand-back', `--agent=${agent}`, `--agent-namespace=${agent}`, `--kubeconfig=${kubeconfig}`],
      ...[`--source-kubeconfig=${provider.agentKubeconfig}`, `--endpoint-slice=${provider.slice}`],
    ]);
    expect(detached).toMatchObject({ code: 0 });
    expect(await finalizers()).toEqual([SYNCAGENT_FINALIZER]);
    await shop.delete(source(7));
    const peerAgain = startPeer();
    await shop.gone(source(7), 90_000);
    await follows('three');
    const remaining = handedOver.filter(
      ({ metadata }) => metadata.namespace !== shop.cluster || metadata.name !== 'db-7',
    );
    expect(identities(await copies())).toEqual(identities(remaining));
    await shop.apply(source(25, { size: 4 }));
    await service.until(copyOf(25), (it) => it.spec.size === 4);
    expect(await publication()).toEqual(wasPublished);

    // And forward once more, after which nothing is left of a primary and its password.
    await peerAgain.stop();
    await service.patch(set, { spec: { suspend: null } });
    start('kascade', process.execPath, ENTRY);
    await expect.poll(finalizers, patience).toEqual([finalizerOf(agent)]);
    for (const object of [source(0), password]) await shop.delete(object);
    for (const object of [source(0), password]) await shop.gone(object);
    expect([await service.get(copyOf(0)), await service.get(secretOnService('password'))]).toEqual([
      undefined,
      undefined,
    ]);
  },
);
