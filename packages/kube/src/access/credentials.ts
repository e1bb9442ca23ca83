import type { OutgoingHttpHeaders } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { impersonationHeaders, loginSourceOf, writtenLogin } from './identity.ts';
import {
  type ChosenContext,
  findKubeconfigs,
  isSecure,
  type KubeconfigChoice,
  readContext,
  readPem,
} from './kubeconfig.ts';
import type { Login, LoginSource } from './login.ts';
import { Pool, type PoolOptions } from './pool.ts';

/** What a request needs of its kubeconfig. */
export interface Material {
  headers: OutgoingHttpHeaders;
  pool: Pool;
}

/** A context, with the files that it refers to read. */
interface Settings {
  context: ChosenContext;
  connection: PoolOptions;
  impersonation: OutgoingHttpHeaders;
  written: Login;
  /** Whether the server may be told who the client is. */
  identifies: boolean;
}

const REFRESH_MS = 30_000;

function settingsOf(context: ChosenContext): Settings {
  const { server, cluster, user } = context;
  const insecure = cluster['insecure-skip-tls-verify'];
  // kubectl keeps credentials off plain HTTP. Here a cluster that is marked as insecure gets them.
  const identifies = isSecure(server) || insecure === true;
  const ca = isSecure(server)
    ? readPem(cluster, cluster['certificate-authority'], cluster['certificate-authority-data'])
    : undefined;
  return {
    context,
    connection: { ca, insecure, serverName: cluster['tls-server-name'], proxyUrl: cluster['proxy-url'] },
    impersonation: impersonationHeaders(user),
    written: user && identifies ? writtenLogin(user) : {},
    identifies,
  };
}

/** Runs a step whose error does not say which context it is about. */
function inContext<T>({ about }: ChosenContext, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw new Error(`${(error as Error).message}, for ${about}`);
  }
}

/**
 * A kubeconfig's tokens and TLS material. They are read again every half minute and after a 401, so they can rotate.
 * The constructor throws for whatever is wrong in the files.
 */
export class Credentials {
  readonly server: string;
  readonly #paths: string[];
  #settings: Settings;
  #pool: Pool;
  #source?: LoginSource;
  /** What the source last gave. */
  #obtained?: Login;
  #current?: { material: Material; expires: number };
  #refreshing?: Promise<Material>;

  constructor(private readonly choice: KubeconfigChoice) {
    this.#paths = findKubeconfigs(choice);
    const context = readContext(this.#paths, choice.context, choice.overrides);
    this.server = context.server;
    this.#settings = inContext(context, () => settingsOf(context));
    const { connection, written } = this.#settings;
    this.#pool = inContext(context, () => new Pool({ ...connection, cert: written.cert, key: written.key }));
  }

  async material(): Promise<Material> {
    if (this.#current && Date.now() < this.#current.expires) return this.#current.material;
    this.#refreshing ??= this.#refresh().finally(() => {
      this.#refreshing = undefined;
    });
    return this.#refreshing;
  }

  /** The server did not accept this. Of many requests that fail with it, only the first has the plugin run again. */
  reject(material: Material): void {
    if (material !== this.#current?.material) return;
    this.#current = undefined;
    this.#obtained = undefined;
  }

  /** After `kubectl config use-context` or `set-cluster`, another cluster's credentials must not go to this server. */
  #readAgain(): void {
    const context = readContext(this.#paths, this.#settings.context.name, this.choice.overrides);
    if (new URL(context.server).origin !== new URL(this.server).origin) return;
    const settings = inContext(context, () => settingsOf(context));
    if (isDeepStrictEqual(settings, this.#settings)) return;
    this.#settings = settings;
    this.#source = undefined;
    this.#obtained = undefined;
  }

  async #login(): Promise<Login> {
    const { context, connection, written, identifies } = this.#settings;
    if (identifies) this.#source ??= loginSourceOf(context, written, connection.ca);
    if (!this.#source) return written;
    if (!this.#obtained || Date.now() >= (this.#obtained.expires ?? Infinity)) this.#obtained = await this.#source();
    return { ...written, ...this.#obtained };
  }

  async #refresh(): Promise<Material> {
    this.#readAgain();
    const { authorization, cert, key, expires = Infinity } = await this.#login();
    const { context, connection, impersonation } = this.#settings;
    const options = { ...connection, cert, key };
    if (!isDeepStrictEqual(options, this.#pool.options)) {
      this.#pool.dropIdleConnections();
      this.#pool = inContext(context, () => new Pool(options));
    }
    const headers = { ...impersonation, ...(authorization && { Authorization: authorization }) };
    this.#current = { material: { headers, pool: this.#pool }, expires: Math.min(Date.now() + REFRESH_MS, expires) };
    return this.#current.material;
  }
}
