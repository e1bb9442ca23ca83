import { X509Certificate } from 'node:crypto';
import http, { type ClientRequest, type OutgoingHttpHeaders } from 'node:http';
import https, { type AgentOptions, type RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import tls from 'node:tls';
import { hostOf, parseProxy, portOf, proxyFromEnvironment } from './proxy.ts';
import { isSocks, openTunnel, proxyAddress, proxyHeaders } from './tunnel.ts';

/** How to reach a server. Certificates and the key are in PEM. */
export interface PoolOptions {
  ca?: string;
  cert?: string;
  key?: string;
  insecure?: boolean;
  serverName?: string;
  /** Default: the environment's. */
  proxyUrl?: string;
}

interface Route {
  address: RequestOptions & { agent: http.Agent };
  /** Set if each request is handed to a proxy, with its whole URL and these headers. */
  forwarding?: OutgoingHttpHeaders;
}

/** Go trusts the system's authorities. Node can list them from 22.15 on. */
function defaultAuthorities(): string[] | undefined {
  const { getCACertificates } = tls as { getCACertificates?(type: string): string[] };
  return getCACertificates && [...getCACertificates('default'), ...getCACertificates('system')];
}

function tlsOptionsOf({ ca, cert, key, insecure }: PoolOptions): AgentOptions {
  // Node would take any text for a CA, and then refuse every server.
  try {
    if (ca !== undefined && !insecure) new X509Certificate(ca);
  } catch {
    throw new Error('the certificate authority is no certificate in PEM');
  }
  try {
    // In Go, a chain may end at any certificate of the bundle, and not only at a self-signed one.
    const trust = { ca: ca ?? defaultAuthorities(), allowPartialTrustChain: true };
    const secureContext = tls.createSecureContext({ ...trust, cert, key });
    return { secureContext, ...(insecure && { rejectUnauthorized: false }) };
  } catch (error) {
    throw new Error(`the client certificate and key are no pair in PEM: ${(error as Error).message}`);
  }
}

function identityOptionsOf({ serverName }: PoolOptions): AgentOptions {
  if (!serverName) return {};
  return {
    servername: isIP(serverName) ? '' : serverName,
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(serverName, certificate),
  };
}

/** An agent for one origin. */
function agentFor({ protocol }: URL, options: AgentOptions): http.Agent {
  const agent = new (protocol === 'https:' ? https : http).Agent({ ...options, keepAlive: true });
  // Node would work out a name from all the TLS options for every request.
  return Object.assign(agent, { getName: () => 'origin' });
}

/** Connections that are kept open, all with the same TLS settings. The constructor throws if those are unusable. */
export class Pool {
  readonly #routes = new Map<string, Route>();
  readonly #tls: AgentOptions;
  readonly #proxy?: URL;

  constructor(readonly options: PoolOptions) {
    this.#tls = tlsOptionsOf(options);
    if (options.proxyUrl) this.#proxy = parseProxy(options.proxyUrl, 'proxy-url');
  }

  /** `path` has its query, already escaped. */
  request(method: string, origin: URL, path: string, headers: OutgoingHttpHeaders): ClientRequest {
    const { address, forwarding } = this.#routeTo(origin);
    const message = forwarding
      ? { method, path: `${origin.origin}${path}`, headers: { ...headers, ...forwarding } }
      : { method, path, headers };
    return (address.protocol === 'https:' ? https : http).request({ ...address, ...message });
  }

  dropIdleConnections(): void {
    for (const { address } of this.#routes.values()) {
      for (const socket of Object.values(address.agent.freeSockets).flat()) socket?.destroy();
    }
  }

  #routeTo(origin: URL): Route {
    const route = this.#routes.get(origin.origin) ?? this.#newRoute(origin);
    this.#routes.set(origin.origin, route);
    return route;
  }

  #newRoute(origin: URL): Route {
    const proxy = this.#proxy ?? proxyFromEnvironment(origin);
    const secure = origin.protocol === 'https:';
    if (proxy && !secure && !isSocks(proxy)) {
      const address = { ...proxyAddress(proxy), agent: agentFor(proxy, this.#proxyTls(proxy)) };
      return { address, forwarding: { host: origin.host, ...proxyHeaders(proxy) } };
    }

    const agent = agentFor(origin, { ...this.#tls, ...identityOptionsOf(this.options) });
    if (proxy) {
      const proxyTls = this.#proxyTls(proxy);
      const createConnection = (options: tls.ConnectionOptions, done: (error: unknown, socket?: Duplex) => void) =>
        void openTunnel(proxy, origin, proxyTls)
          .then((socket) => (secure ? tls.connect({ ...options, socket }) : socket))
          .then((socket) => done(null, socket), done);
      Object.assign(agent, { createConnection });
    }
    return { address: { protocol: origin.protocol, hostname: hostOf(origin), port: portOf(origin), agent } };
  }

  /** kubectl checks a proxy against the cluster's authority. A public one is good enough too. */
  #proxyTls({ protocol }: URL): AgentOptions {
    const { ca } = this.options;
    if (protocol !== 'https:' || !ca) return this.#tls;
    return tlsOptionsOf({ ...this.options, ca: [ca, ...(defaultAuthorities() ?? tls.rootCertificates)].join('\n') });
  }
}
