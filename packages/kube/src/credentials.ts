import { existsSync, readFileSync } from 'node:fs';
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { parseAllDocuments } from 'yaml';

export interface KubeconfigChoice {
  /** One path, or several as in `KUBECONFIG`. Default: `KUBECONFIG`, in-cluster, then `~/.kube/config`. */
  kubeconfig?: string;
  context?: string;
}

interface Material {
  headers: OutgoingHttpHeaders;
  auth: RequestOptions['auth'];
  agent: Agent;
}

const REFRESH_MS = 30_000;

function pathsOf({ kubeconfig }: KubeconfigChoice): string[] {
  const given = kubeconfig || process.env.KUBECONFIG;
  if (given) return given.split(delimiter).filter(Boolean);
  if (process.env.KUBERNETES_SERVICE_HOST) return [];
  const home = join(homedir(), '.kube', 'config');
  if (existsSync(home)) return [home];
  throw new Error('no kubeconfig: pass --kubeconfig, or set KUBECONFIG');
}

/** As with kubectl, only the first document counts, and an empty file defines nothing. */
function loadFile(path: string): KubeConfig {
  const config = new KubeConfig();
  let written: { users?: { name: string; user?: { tokenFile?: string } }[] };
  try {
    const [document] = parseAllDocuments(readFileSync(path, 'utf8'), { merge: true });
    if (document?.errors[0]) throw document.errors[0];
    written = document?.toJS() ?? {};
    config.loadFromString(JSON.stringify(written));
    config.makePathsAbsolute(dirname(path));
  } catch (error) {
    // Only the first line: a YAML error goes on to quote the file, which holds credentials.
    throw new Error(`cannot read the kubeconfig ${path}: ${(error as Error).message.split('\n')[0]}`);
  }
  // client-node ignores `tokenFile`, which is how a token rotates.
  config.users = config.users.map((user) => {
    const file = written.users?.find(({ name }) => name === user.name)?.user?.tokenFile;
    return file ? { ...user, tokenFile: resolve(dirname(path), file) } : user;
  });
  return config;
}

/** As with kubectl, the first file to define a name, or a current context, wins. */
function load(choice: KubeconfigChoice): { config: KubeConfig; server: string } {
  const paths = pathsOf(choice);
  const files = paths.map(loadFile);
  const config = new KubeConfig();
  if (files.length === 0) config.loadFromCluster();
  else {
    config.loadFromOptions({
      clusters: files.flatMap(({ clusters }) => clusters),
      users: files.flatMap(({ users }) => users),
      contexts: files.flatMap(({ contexts }) => contexts),
      currentContext: choice.context ?? files.find(({ currentContext }) => currentContext)?.currentContext ?? '',
    });
  }
  if (!config.currentContext) throw new Error(`the kubeconfig ${paths.join(delimiter)} has no current-context`);
  const server = config.getCurrentCluster()?.server;
  if (!server)
    throw new Error(`the kubeconfig ${paths.join(delimiter)} has no context "${config.currentContext}" with a cluster`);
  const context = `the context "${config.currentContext}" in ${paths.join(delimiter)}`;
  if (!/^https?:\/\//i.test(server) || !URL.canParse(server))
    throw new Error(`the server of ${context} is no URL: write it as https://HOST:PORT`);
  const name = config.getContextObject(config.currentContext)?.user;
  const user: { token?: string; tokenFile?: string } | null = config.getCurrentUser();
  if (name && !user) throw new Error(`${context} names the user "${name}", which is not defined`);
  if (user?.tokenFile) user.token = readFileSync(user.tokenFile, 'utf8').trim();
  return { config, server: server.replace(/\/+$/, '') };
}

/** A kubeconfig's tokens and TLS material. They are read again every half minute and after a 401, so they can rotate. */
export class Credentials {
  readonly server: string;
  readonly #choice: KubeconfigChoice;
  #config: KubeConfig;
  #current?: { material: Promise<Material>; expires: number };
  #pool?: { agent: Agent; tls: string };

  constructor(choice: KubeconfigChoice) {
    ({ config: this.#config, server: this.server } = load(choice));
    // After `kubectl config use-context`, another cluster's credentials must not go to this server.
    this.#choice = { ...choice, context: this.#config.currentContext };
  }

  material(): Promise<Material> {
    if (!this.#current || Date.now() > this.#current.expires) {
      const material = this.#refresh(this.#current === undefined);
      this.#current = { material, expires: Date.now() + REFRESH_MS };
      material.catch(() => this.reject());
    }
    return this.#current.material;
  }

  /** The server did not accept them. */
  reject(): void {
    this.#current = undefined;
  }

  /** After a time-out: the idle connections may be dead too. */
  dropIdleConnections(): void {
    for (const sockets of Object.values(this.#pool?.agent.freeSockets ?? {})) {
      for (const socket of sockets ?? []) socket.destroy();
    }
  }

  async #refresh(rejected: boolean): Promise<Material> {
    const { config } = load(this.#choice);
    // An unchanged config is kept, for its cache of what an exec plugin returned.
    if (rejected || config.exportConfig() !== this.#config.exportConfig()) this.#config = config;
    const options: RequestOptions = { headers: {} };
    await this.#config.applyToHTTPSOptions(options);
    const tls = [options.ca, options.cert, options.key, options.rejectUnauthorized].join('\n');
    if (this.#pool?.tls !== tls) {
      this.dropIdleConnections();
      // Node names a pool by its certificates too, at a cost on every request. Here they are the same throughout.
      const getName = ({ host, port }: RequestOptions) => `${host}:${port}`;
      this.#pool = { agent: Object.assign(options.agent as Agent, { keepAlive: true, getName }), tls };
    }
    return { headers: options.headers as OutgoingHttpHeaders, auth: options.auth, agent: this.#pool.agent };
  }
}
