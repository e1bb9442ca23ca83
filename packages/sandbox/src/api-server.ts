import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { prepareAudit } from './audit.ts';
import { freePort, LOOPBACK } from './ports.ts';

export interface ControlPlane {
  /** The server's base URL; on kcp, without a workspace. */
  readonly url: string;
  /** The path of the admin's kubeconfig; on kcp, for the root workspace. */
  readonly kubeconfig: string;
  /** The token of the user `admin`. */
  readonly token: string;
  /** The token of the user `kascade`, who may do everything on Kubernetes and nothing on kcp. */
  readonly tokens: { readonly agent: string };
  /** The path of the audit log, in JSON Lines. */
  readonly auditLog?: string;
  /** Paths of the serving key and certificate. The certificate's file also holds its CA. */
  readonly tls: { readonly certFile: string; readonly keyFile: string };
  /** Writes a kubeconfig that trusts this server's CA, and returns its path. `server` defaults to the admin's. */
  writeKubeconfig(path: string, user: { token: string; server?: string }): string;
  /** Kills the API server, as a crash would. Its data stays. */
  stopApiServer(): Promise<void>;
  /** Starts it again on the same port, and resolves when it is as ready as after the first start. */
  startApiServer(): Promise<void>;
  stop(): Promise<void>;
}

export interface ApiServerOptions {
  dir: string;
  name: string;
  audit?: boolean;
  groups: { admin: string; agent: string };
  /** The path under which the admin's kubeconfig finds the API. */
  basePath?: string;
}

/** What kube-apiserver and kcp have in common: an address, users, a certificate and an audit log. */
export interface ApiServer {
  /** The directory for this control plane's state. */
  home: string;
  flags: string[];
  access: Omit<ControlPlane, 'stopApiServer' | 'startApiServer' | 'stop'>;
  /** An admin's token for controllers and probes, whose requests stay out of the audit log. */
  systemToken: string;
  /** Sends a request with the system token, and rejects unless the reply has one of the expected codes. */
  call(method: string, path: string, expected: number[], body?: object): Promise<string>;
}

const SYSTEM_USER = 'system:sandbox';

/** The same as last time, if that is free: kcp keeps its URL in each workspace. */
async function portFor(home: string): Promise<number> {
  const record = join(home, 'port');
  const port = await freePort(existsSync(record) ? Number(readFileSync(record, 'utf8')) : undefined);
  await writeFile(record, String(port));
  return port;
}

/** Writes the files that the flags refer to. The server makes its own certificate when it first starts. */
export async function prepareApiServer(options: ApiServerOptions): Promise<ApiServer> {
  const { dir, name, groups, basePath = '' } = options;
  const home = resolve(dir, name);
  await mkdir(home, { recursive: true, mode: 0o700 });

  const port = await portFor(home);
  const url = `https://${LOOPBACK}:${port}`;
  const tls = { certFile: join(home, 'apiserver.crt'), keyFile: join(home, 'apiserver.key') };
  const audit = options.audit ? await prepareAudit(home, SYSTEM_USER) : undefined;

  const tokens = { admin: randomUUID(), agent: randomUUID(), system: randomUUID() };
  const tokenFile = join(home, 'tokens.csv');
  const users = [
    `${tokens.admin},admin,admin,${groups.admin}`,
    `${tokens.agent},kascade,kascade,${groups.agent}`,
    `${tokens.system},${SYSTEM_USER},${SYSTEM_USER},${groups.admin}`,
  ];
  await writeFile(tokenFile, `${users.join('\n')}\n`, { mode: 0o600 });

  return {
    home,
    systemToken: tokens.system,
    flags: [
      `--bind-address=${LOOPBACK}`,
      `--secure-port=${port}`,
      `--cert-dir=${home}`,
      `--token-auth-file=${tokenFile}`,
      ...(audit?.flags ?? []),
    ],
    access: {
      url,
      kubeconfig: resolve(dir, `${name}.kubeconfig`),
      token: tokens.admin,
      tokens: { agent: tokens.agent },
      auditLog: audit?.log,
      tls,
      writeKubeconfig(path, { token, server = url + basePath }) {
        writeFileSync(path, kubeconfigText(name, server, readFileSync(tls.certFile), token), { mode: 0o600 });
        return path;
      },
    },
    async call(method, path, expected, body) {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const headers = { authorization: `Bearer ${tokens.system}`, 'content-type': 'application/json' };
        const signal = AbortSignal.timeout(10_000);
        request(url + basePath + path, { method, headers, ca: readFileSync(tls.certFile), signal }, resolve)
          .on('error', reject)
          .end(body && JSON.stringify(body));
      });
      const reply = await text(response);
      if (expected.includes(response.statusCode ?? 0)) return reply;
      throw new Error(`${method} ${path} gave ${response.statusCode}: ${reply}`);
    },
  };
}

function kubeconfigText(name: string, server: string, ca: Buffer, token: string): string {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': ca.toString('base64') } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  };
  return stringify(config, { lineWidth: 0 });
}
