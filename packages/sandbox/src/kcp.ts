import { resolve } from 'node:path';
import { type ControlPlane, prepareApiServer } from './api-server.ts';
import { findOnPath } from './install/find-on-path.ts';
import { freePort } from './ports.ts';
import { defineServer } from './server.ts';

export interface KcpOptions {
  dir: string;
  name: string;
  binary: string;
  audit?: boolean;
  signal?: AbortSignal;
}

/** The kcp binary: `KCP_BIN`, else the one on PATH. It is never installed automatically. */
export function findKcp(): string | undefined {
  return process.env.KCP_BIN || findOnPath('kcp');
}

/** Starts one kcp shard with its embedded etcd, and resolves once workspaces can be made. */
export async function startKcp({ dir, name, binary, audit, signal }: KcpOptions): Promise<ControlPlane> {
  const groups = { admin: 'system:kcp:admin', agent: 'kascade' };
  const api = await prepareApiServer({ dir, name, audit, groups, basePath: '/clusters/root' });
  const { access } = api;

  const server = defineServer({
    name: `${name}-kcp`,
    command: binary,
    args: [
      'start',
      `--root-directory=${api.home}`,
      ...api.flags,
      // The embedded etcd always binds to localhost.
      `--embedded-etcd-client-port=${await freePort()}`,
      `--embedded-etcd-peer-port=${await freePort()}`,
    ],
    logFile: resolve(dir, 'logs', `${name}-kcp.log`),
    stopSignal: 'SIGKILL',
    async ready() {
      await api.call('GET', '/readyz', [200]);
      await api.call('GET', '/apis/tenancy.kcp.io/v1alpha1/workspaces', [200]);
      access.writeKubeconfig(access.kubeconfig, { token: access.token });
      return true;
    },
  });
  await server.start(signal);
  return { ...access, stopApiServer: server.stop, startApiServer: () => server.start(), stop: server.stop };
}
