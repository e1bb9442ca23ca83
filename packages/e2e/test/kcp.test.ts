import { createHash } from 'node:crypto';
import { finalizerOf, linkKeys, SYNCAGENT_FINALIZER, sourceKeys } from '@kascade/api';
import { Client, endpointSliceKind } from '@kascade/kube';
import { findKcp, startKcp, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentDeletes, configMap, database, databaseKind, regionKind, secret, secretKind } from '../src/index.ts';
import { copyIn, type KcpStage, openKcpStage, readyReason, type Tenant } from '../src/kcp-stage.ts';

const binary = findKcp();
if (!binary) process.stderr.write('The tests on real kcp are skipped: put kcp on PATH, or set KCP_BIN.\n');

const servers = inject('servers');
const namespace = 'default';
const resources = [
  {
    ...databaseKind,
    syncStatus: true,
    related: [
      { name: 'password', origin: 'source', ...secretKind, reference: 'spec.passwordSecret' },
      { name: 'connection', origin: 'service', ...secretKind, reference: 'status.connectionSecret' },
    ],
  },
  regionKind,
];

const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [
  { apiVersion, kind, name, uid, blockOwnerDeletion: true },
];

/** A Database and its password in a workspace, and their copies. */
async function provision({ stage }: KcpStage, tenant: Tenant, name = 'orders') {
  const password = secret({ name: `${name}-password`, namespace });
  const source = database({ name, namespace }, { passwordSecret: password.metadata.name });
  await tenant.apply(password);
  await tenant.apply(source);
  const copy = await copyIn(stage, tenant.cluster, source);
  return { source, password, copy, passwordCopy: await copyIn(stage, tenant.cluster, password) };
}

/** What an operator on the service cluster does for a copy. Returns the Secret on both sides. */
async function connect({ stage }: KcpStage, tenant: Tenant, copy, data) {
  const name = `${copy.metadata.name}-connection`;
  const original = secret({ name, namespace: copy.metadata.namespace, ownerReferences: ownedBy(copy) }, data);
  await stage.service.apply(original);
  await stage.service.patch(copy, { status: { connectionSecret: name } }, 'status');
  const returned = { ...secretKind, namespace, name };
  await tenant.until(returned);
  return { original, returned };
}

describe.skipIf(!binary)('real kcp', () => {
  let kcp: Awaited<ReturnType<typeof startKcp>>;
  let calm: KcpStage;
  let rough: KcpStage;

  beforeAll(async () => {
    kcp = await startKcp({ dir: servers.dir, name: 'kcp', binary: binary ?? '' });
    [calm, rough] = await Promise.all([openKcpStage(servers, kcp), openKcpStage(servers, kcp)]);
    for (const { stage } of [calm, rough]) {
      await stage.applySet('databases', { resources });
      await readyReason(stage, 'databases', 'Watching', 'no workspace is bound yet');
    }
  }, 300_000);
  afterAll(async () => {
    await Promise.all([calm?.stage.close(), rough?.stage.close()]);
    await kcp?.stop();
  });

  const bindingOf = ({ provider }: KcpStage) => ({
    apiVersion: 'apis.kcp.io/v1alpha2',
    kind: 'APIBinding',
    name: provider.slice,
  });

  test.concurrent('cleans up after a deleted workspace, which then goes', { timeout: 240_000 }, async () => {
    const tenant = await calm.tenant('doomed');
    const { copy, passwordCopy } = await provision(calm, tenant);
    const root = Client.from(kcp);
    const workspace = { apiVersion: 'tenancy.kcp.io/v1alpha1', kind: 'Workspace', name: tenant.path.split(':')[1] };
    await root.delete(workspace);
    await calm.stage.service.gone(copy, 90_000);
    await calm.stage.service.gone(passwordCopy);
    await waitFor('the workspace to go', async () => !(await root.get(workspace)), { timeoutMs: 150_000 });
  });

  test.concurrent('deletes nothing when a claim, a kind or the endpoint is lost', { timeout: 240_000 }, async () => {
    const { stage, provider } = rough;
    const tenant = await rough.tenant('fickle');
    const { source, password, copy, passwordCopy } = await provision(rough, tenant);
    // Selected in its own right, so that no primary keeps its copy.
    const alone = secret({ name: 'alone', namespace, labels: { copy: 'me' } });
    await stage.applySet('secrets', { resources: [{ ...secretKind, selector: { matchLabels: { copy: 'me' } } }] });
    await tenant.apply(alone);
    const copies = [copy, passwordCopy, await copyIn(stage, tenant.cluster, alone)];

    let round = 0;
    const survive = async (lose: () => Promise<unknown>, restore: () => Promise<unknown>) => {
      await lose();
      for (const set of ['databases', 'secrets']) await stage.request({ set, prune: true });
      await restore();
      await readyReason(stage, 'databases', 'Watching', 'every kind');
      const labels = { round: String(++round) };
      for (const it of [source, password, alone]) await tenant.patch(it, { metadata: { labels } });
      for (const it of copies) {
        const now = await stage.service.until(it, ({ metadata }) => metadata.labels?.round === labels.round);
        expect(now.metadata.uid).toBe(it.metadata.uid);
      }
    };

    const binding = bindingOf(rough);
    const { permissionClaims } = (await tenant.get(binding)).spec;
    const claimSecrets = (change) =>
      tenant.patch(binding, {
        spec: {
          permissionClaims: permissionClaims.map((it) => (it.resource === 'secrets' ? { ...it, ...change } : it)),
        },
      });
    await survive(
      async () => {
        await claimSecrets({ state: 'Rejected' });
        expect(await readyReason(stage, 'databases', 'ClaimMissing')).toBe(
          `the permission claim for secrets is not accepted in ${tenant.path} (${tenant.cluster})`,
        );
      },
      () => claimSecrets({}),
    );
    await survive(
      async () => {
        await claimSecrets({ selector: { matchLabels: { shared: 'yes' } } });
        await tenant.until(binding, (it) => it.status.appliedPermissionClaims.some((it) => it.selector.matchLabels));
      },
      () => claimSecrets({}),
    );

    const exported = { ...binding, kind: 'APIExport' };
    const { spec } = await provider.client.get(exported);
    for (const [field, kind] of [
      ['resources', 'Database'],
      ['permissionClaims', 'Secret'],
    ]) {
      await survive(
        async () => {
          await provider.client.patch(exported, { spec: { [field]: spec[field].slice(1) } });
          await readyReason(stage, 'databases', 'KindMissing', `no kind ${kind}`);
        },
        () => provider.client.patch(exported, { spec }),
      );
    }

    const skipSlice = (value: string | null) =>
      provider.client.patch(exported, {
        metadata: { annotations: { 'apiexports.apis.kcp.io/skip-endpointslice': value } },
      });
    await survive(
      async () => {
        await skipSlice('true');
        // kcp makes the slice again until it has seen the annotation.
        await waitFor('the slice to stay away', async () => {
          await provider.client.delete({ ...endpointSliceKind, name: provider.slice }).catch(() => {});
          return (await stage.status('databases')).conditions[0].message.includes('no APIExportEndpointSlice');
        });
      },
      () => skipSlice(null),
    );

    expect(agentDeletes(servers.service, copy.metadata.namespace)).toEqual([]);

    // The endpoint leaves the slice with the last binding, and returns with the next.
    await tenant.delete(binding);
    await readyReason(stage, 'databases', 'Watching', 'no workspace is bound');
    await provision(rough, await rough.tenant('next'));
  });

  test.concurrent('gives the same name in two workspaces two copies, and deletes only the right one', async () => {
    const { stage } = calm;
    const tenants = await Promise.all([calm.tenant('one'), calm.tenant('two')]);
    const orders = (size: number) => database({ name: 'orders', namespace }, { size });
    const region = { ...regionKind, metadata: { name: 'north' }, spec: {} };
    for (const [size, tenant] of tenants.entries()) await Promise.all([orders(size), region].map(tenant.apply));

    const copies = await Promise.all(tenants.map(({ cluster }) => copyIn(stage, cluster, orders(0))));
    expect(copies.map(({ metadata, spec }) => [metadata.name, spec])).toEqual([
      ['orders', { size: 0 }],
      ['orders', { size: 1 }],
    ]);
    const regions = await Promise.all(tenants.map(({ cluster }) => copyIn(stage, cluster, region)));
    for (const { metadata } of regions) expect(metadata.name).toMatch(/^north-[0-9a-f]+$/);

    await stage.service.patch(copies[1], { status: { phase: 'Up' } }, 'status');
    await tenants[1].until(orders(1), ({ status }) => status?.phase === 'Up');
    expect((await tenants[0].get(orders(0))).status).toBeUndefined();

    await tenants[0].delete(orders(0));
    await tenants[0].gone(orders(0));
    expect(await stage.service.get(copies[0])).toBeUndefined();
    expect((await stage.service.get(copies[1])).metadata.deletionTimestamp).toBeUndefined();
  });

  test.concurrent("tells the author's fields by managedFields that the virtual workspace has written to", async () => {
    const tenant = await calm.tenant('authored');
    const source = database({ name: 'authored', namespace }, { size: 1, limits: { cpu: 1 }, old: true });
    await tenant.client.create(source, { fieldManager: 'kubectl-create' });
    const copy = await copyIn(calm.stage, tenant.cluster, source);
    await calm.stage.service.patch(copy, { status: { phase: 'Ready' } }, 'status');
    await tenant.until(source, (it) => it.status?.phase === 'Ready');

    await tenant.patch(source, { spec: { size: 2, old: null } });
    const { spec } = await calm.stage.service.until(copy, (it) => it.spec.size === 2);
    expect(spec).toEqual({ size: 2, limits: { cpu: 1 } });
    await tenant.delete(source);
    await tenant.gone(source);
  });

  test.concurrent('deletes with each propagation, and warns of an unknown one', async () => {
    const { stage } = calm;
    const tenant = await calm.tenant('gc');
    const remove = async (value: string, finalizers?: string[]) => {
      const source = database({ name: value, namespace, annotations: { [sourceKeys.propagation]: value } });
      await tenant.apply(source);
      const copy = await copyIn(stage, tenant.cluster, source);
      const metadata = { name: value, namespace: copy.metadata.namespace, ownerReferences: ownedBy(copy), finalizers };
      const dependent = await stage.service.apply(configMap(metadata));
      await tenant.delete(source);
      return { source, copy, dependent };
    };
    const [background, orphan, foreground, unknown] = await Promise.all([
      remove('background', ['example.com/slow']),
      remove('orphan'),
      remove('foreground', ['example.com/slow']),
      remove('sideways'),
    ]);

    await tenant.gone(background.source);
    await stage.service.until(background.dependent, (it) => it.metadata.deletionTimestamp, 60_000);
    await tenant.gone(orphan.source);
    const { ownerReferences, deletionTimestamp } = (await stage.service.get(orphan.dependent)).metadata;
    expect([ownerReferences, deletionTimestamp]).toEqual([undefined, undefined]);

    await stage.service.until(foreground.dependent, (it) => it.metadata.deletionTimestamp);
    expect((await stage.service.get(foreground.copy)).metadata.finalizers).toEqual(['foregroundDeletion']);
    expect((await tenant.get(foreground.source)).metadata.finalizers).toEqual([finalizerOf(stage.agent)]);
    await stage.service.patch(foreground.dependent, { metadata: { finalizers: null } });
    await tenant.gone(foreground.source);

    await stage.service.gone(unknown.dependent);
    await waitFor('a Warning', async () =>
      (await tenant.events(unknown.source)).some(({ type, message }) => type === 'Warning' && /sideways/.test(message)),
    );
  });

  test.concurrent('cleans up after a deleted APIBinding, and leaves no finalizer on a related Secret', async () => {
    const tenant = await calm.tenant('leaving');
    const [first, second] = await Promise.all(['orders', 'stock'].map((name) => provision(calm, tenant, name)));
    const sharer = database({ name: 'sharer', namespace }, first.source.spec);
    await tenant.apply(sharer);
    const sharerCopy = await copyIn(calm.stage, tenant.cluster, sharer);
    const { returned } = await connect(calm, tenant, first.copy, { host: 'db' });

    await tenant.delete(bindingOf(calm));
    await tenant.gone(bindingOf(calm), 60_000);
    for (const { password } of [first, second])
      expect((await tenant.get(password)).metadata.finalizers).toBeUndefined();
    expect(await tenant.get(returned)).toBeUndefined();
    for (const copy of [first.copy, first.passwordCopy, second.copy, second.passwordCopy, sharerCopy]) {
      expect(await calm.stage.service.get(copy)).toBeUndefined();
    }
  });

  test.concurrent('keeps a retained copy and its Secret when the APIBinding is deleted, and releases both', async () => {
    const tenant = await calm.tenant('keeping');
    const { source, password, copy, passwordCopy } = await provision(calm, tenant);
    await tenant.annotate(source, { [sourceKeys.syncOptions]: 'Delete=never' });
    await tenant.delete(bindingOf(calm));
    await tenant.gone(bindingOf(calm), 60_000);
    expect((await tenant.get(password)).metadata.finalizers).toBeUndefined();
    for (const kept of [copy, passwordCopy]) {
      expect((await calm.stage.service.get(kept)).metadata.uid).toBe(kept.metadata.uid);
    }
  });

  test.concurrent('removes from the workspace a key that left a service-origin Secret', async () => {
    const tenant = await calm.tenant('keys');
    const { copy, password, passwordCopy } = await provision(calm, tenant);
    const { original, returned } = await connect(calm, tenant, copy, { host: 'db', old: 'x' });
    expect(Object.keys((await tenant.get(returned)).data)).toEqual(['host', 'old']);
    await calm.stage.service.patch(original, { data: { old: null } });
    await tenant.until(returned, ({ data }) => Object.keys(data).join() === 'host');

    await tenant.patch(password, { stringData: { key: 'two' } });
    const { metadata } = await calm.stage.service.until(passwordCopy, ({ data }) => data.key === btoa('two'));
    expect(Object.keys({ ...metadata.labels, ...metadata.annotations }).join()).not.toMatch(
      /apis\.kcp\.io|kcp\.io\/cluster/,
    );
  });

  test.concurrent("adopts api-syncagent's copy with its UID", async () => {
    const { stage } = calm;
    const tenant = await calm.tenant('legacy');
    const sha1 = (text: string) => createHash('sha1').update(text).digest('hex');
    const spec = { size: 3, tier: 'gold' };
    await stage.service.makeNamespace(tenant.cluster);
    const metadata = {
      name: '2747cabbb481a433679f-fe3e9668e34e13e2a6cd',
      namespace: tenant.cluster,
      labels: {
        [linkKeys.agentLabel]: stage.agent,
        [linkKeys.workspaceLabel]: tenant.cluster,
        [linkKeys.namespaceHashLabel]: sha1(namespace),
        [linkKeys.nameHashLabel]: sha1('orders'),
      },
      annotations: { [linkKeys.namespace]: namespace, [linkKeys.name]: 'orders' },
    };
    const copy = await stage.service.client.create(database(metadata, spec), { fieldManager: 'api-syncagent' });
    const source = await tenant.client.create(
      database({ name: 'orders', namespace, finalizers: [SYNCAGENT_FINALIZER] }, spec),
    );
    expect(await tenant.event(source, 'Conflict')).toContain("is api-syncagent's copy");

    expect(await stage.request({ set: 'databases', adopt: true })).toMatchObject({ phase: 'Succeeded' });
    expect((await tenant.get(source)).metadata.finalizers).toEqual([finalizerOf(stage.agent)]);
    await tenant.patch(source, { spec: { tier: null } });
    const adopted = await stage.service.until(copy, (it) => !it.spec.tier);
    expect([adopted.metadata.uid, adopted.spec]).toEqual([copy.metadata.uid, { size: 3 }]);

    await tenant.delete(source);
    await tenant.gone(source);
    expect(await stage.service.get(copy)).toBeUndefined();
  });

  test('a workspace keeps its copies as it changes hands, and its older Secrets are found', async () => {
    const { stage } = calm;
    const tenant = await calm.tenant('handed');
    const { source, copy, passwordCopy } = await provision(calm, tenant);
    const { returned } = await connect(calm, tenant, copy, { host: 'db' });
    const { uid } = (await tenant.get(returned)).metadata;
    const turns = [
      ['watcher', 'second'],
      ['second', 'watcher'],
    ];
    for (const [name] of turns) await tenant.apply(secret({ name, namespace }));

    // Whichever of the two has the workspace's shard, the other has to read it in one of the turns.
    for (const [name, successor] of turns) {
      await stage.start('watcher', { name: successor });
      await expect.poll(() => stage.metric(name, 'kascade_watcher_shards')).toBe(128);
      await stage.stop(name);
      await tenant.apply(database({ name, namespace }, { passwordSecret: name }));
      await copyIn(stage, tenant.cluster, secret({ name, namespace }));
    }
    expect((await tenant.get(returned)).metadata.uid).toBe(uid);
    expect(agentDeletes(servers.service, copy.metadata.namespace)).toEqual([]);

    await tenant.delete(source);
    await tenant.gone(source);
    expect(await tenant.get(returned)).toBeUndefined();
    for (const it of [copy, passwordCopy]) expect(await stage.service.get(it)).toBeUndefined();
  });
});
