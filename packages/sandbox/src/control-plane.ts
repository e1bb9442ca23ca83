import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type ApiServer, type ControlPlane, prepareApiServer } from './api-server.ts';
import { type Binaries, ensureServers } from './install/ensure-servers.ts';
import { freePort, LOOPBACK } from './ports.ts';
import { defineServer, inSequence } from './server.ts';

export interface ControlPlaneOptions {
  /** State goes to `dir/NAME`, logs to `dir/logs`, and the admin's kubeconfig to `dir/NAME.kubeconfig`. */
  dir: string;
  name: string;
  binaries?: Binaries;
  /** Controllers to leave out, by their names in kube-controller-manager. */
  without?: string[];
  audit?: boolean;
  signal?: AbortSignal;
}

/** The default ones, but for one that has no work without nodes and looks for some ten times a second. */
const CONTROLLERS = ['*', '-persistentvolume-attach-detach-controller'];

/**
 * Starts etcd, kube-apiserver and kube-controller-manager, and resolves once garbage is being collected.
 * The collector looks for new kinds every 30 s, so the first cascade of a new CRD's objects can take that long.
 */
export async function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  const { dir, name, audit, without = [], signal } = options;
  const binaries = options.binaries ?? (await ensureServers());
  const groups = { admin: 'system:masters', agent: 'system:masters' };
  const api = await prepareApiServer({ dir, name, audit, groups });
  const { access, home } = api;
  const named = (part: string) => ({ name: `${name}-${part}`, logFile: resolve(dir, 'logs', `${name}-${part}.log`) });

  const etcdUrl = `http://${LOOPBACK}:${await freePort()}`;
  const peerUrl = `http://${LOOPBACK}:${await freePort()}`;
  const etcd = defineServer({
    ...named('etcd'),
    command: binaries.etcd,
    args: [
      `--data-dir=${join(home, 'etcd')}`,
      `--listen-client-urls=${etcdUrl}`,
      `--advertise-client-urls=${etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      '--heartbeat-interval=20',
      '--election-timeout=100',
    ],
    // An etcd that lacks a setting ignores its variable, but refuses its flag.
    env: { ETCD_UNSAFE_NO_FSYNC: 'true', ...(process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' }) },
    ready: async () => (await fetch(`${etcdUrl}/health`)).ok,
  });

  const signingKey = ensureSigningKey(home);
  const controllersKubeconfig = join(home, 'controllers.kubeconfig');
  const apiServer = defineServer({
    ...named('apiserver'),
    command: binaries.kubeApiserver,
    args: [
      ...api.flags,
      `--etcd-servers=${etcdUrl}`,
      `--advertise-address=${LOOPBACK}`,
      '--endpoint-reconciler-type=none',
      '--service-cluster-ip-range=10.0.0.0/24',
      // Without this, a call to a webhook's Service would go to its cluster IP, which is some host on the user's network.
      '--enable-aggregator-routing',
      '--authorization-mode=RBAC',
      `--service-account-key-file=${signingKey}`,
      `--service-account-signing-key-file=${signingKey}`,
      '--service-account-issuer=https://kubernetes.default.svc',
    ],
    // A graceful stop waits a minute for open watches.
    stopSignal: 'SIGKILL',
    async ready() {
      await api.call('GET', '/readyz', [200]);
      await api.call('GET', '/api/v1/namespaces/default', [200]);
      access.writeKubeconfig(access.kubeconfig, { token: access.token });
      access.writeKubeconfig(controllersKubeconfig, { token: api.systemToken });
      return true;
    },
  });

  const controllerManager = defineServer({
    ...named('controller-manager'),
    command: binaries.kubeControllerManager,
    args: [
      `--kubeconfig=${controllersKubeconfig}`,
      `--controllers=${[...CONTROLLERS, ...without.map((it) => `-${it}`)].join(',')}`,
      `--service-account-private-key-file=${signingKey}`,
      `--root-ca-file=${access.tls.certFile}`,
      // It makes this directory, by default under /usr.
      `--flex-volume-plugin-dir=${join(home, 'volume-plugins')}`,
      '--secure-port=0',
      '--leader-elect=false',
      '--kube-api-qps=1000',
      '--kube-api-burst=2000',
    ],
    stopSignal: 'SIGKILL',
    ready: garbageProbe(api),
  });

  // The controllers restart with the API server. Left running, they would back off for up to 30 s after an outage.
  const serving = inSequence(apiServer, controllerManager);
  const all = inSequence(etcd, serving);
  await all.start(signal);
  return { ...access, stopApiServer: serving.stop, startApiServer: () => serving.start(), stop: all.stop };
}

function ensureSigningKey(home: string): string {
  const path = join(home, 'service-accounts.key');
  if (!existsSync(path)) {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(path, privateKey.export({ type: 'sec1', format: 'pem' }), { mode: 0o600 });
  }
  return path;
}

/** A check that plants an object whose owner does not exist, and passes once that has been collected. */
function garbageProbe(api: ApiServer): () => Promise<boolean> {
  const collection = '/api/v1/namespaces/kube-system/configmaps';
  const name = 'garbage-probe';
  let planted = false;
  return async () => {
    if (!planted) {
      const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'absent', uid: randomUUID() }];
      await api.call('POST', collection, [201, 409], { metadata: { name, ownerReferences } });
      planted = true;
    }
    await api.call('GET', `${collection}/${name}`, [404]);
    planted = false;
    return true;
  };
}
