import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { KubeObject } from '@kascade/kube';
import { freePort } from '@kascade/sandbox';
import { stringify } from 'yaml';
import { type Change, clusterOf, KcpState } from './state.ts';

const ENDPOINT = '/services/apiexport/130m1nxdtyklr960/databases';
const ROUTE = new RegExp(
  `^(${ENDPOINT})?/clusters/([^/]+)/(?:api|apis/([^/]+))/[^/]+(?:/namespaces/([^/]+))?(?:/([^/]+))?(?:/([^/]+))?$`,
);
const KCP = 'apis.kcp.io';
const RESOURCES = [
  { group: KCP, name: 'apiexportendpointslices', kind: 'APIExportEndpointSlice', namespaced: false },
  { group: KCP, name: 'apibindings', kind: 'APIBinding', namespaced: false },
  { group: 'example.com', name: 'databases', kind: 'Database', namespaced: true },
  { group: '', name: 'secrets', kind: 'Secret', namespaced: true },
  { group: '', name: 'events', kind: 'Event', namespaced: true },
];
const GROUPS = { groups: [{ versions: [{ groupVersion: 'example.com/v1' }] }] };

type Reply = [code: number, body: object | string];
const failure = (code: number, reason: string, name?: string): Reply => [
  code,
  { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason, message: reason, details: { name }, code },
];

/** One APIExport's slice and endpoint, answering in the shapes that kcp v0.32 does. Its patches reach only metadata. */
export class KcpStandIn {
  readonly state = new KcpState();
  /** Watches of these kinds tell nothing new. */
  readonly #lagging = new Map<string, (() => void)[]>();
  readonly #server = createServer(async (request, response) => {
    const reply = this.#answer(request, await text(request), response);
    if (!reply) return;
    const [code, body] = reply;
    const isText = typeof body === 'string';
    response.writeHead(code, { 'content-type': isText ? 'text/plain' : 'application/json' });
    response.end(isText ? body : JSON.stringify(body));
  });
  endpoint = '';
  kubeconfig = '';

  static async start(dir: string): Promise<KcpStandIn> {
    const kcp = new KcpStandIn();
    const port = await freePort();
    await once(kcp.#server.listen(port, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${port}`;
    kcp.endpoint = url + ENDPOINT;
    kcp.kubeconfig = join(dir, `stand-in-${port}.kubeconfig`);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'kcp', cluster: { server: `${url}/clusters/provider`, 'insecure-skip-tls-verify': true } }],
      users: [{ name: 'kcp', user: {} }],
      contexts: [{ name: 'kcp', context: { cluster: 'kcp', user: 'kcp' } }],
      'current-context': 'kcp',
    };
    await writeFile(kcp.kubeconfig, stringify(config));
    kcp.state.setEndpoints([]);
    return kcp;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  /** Holds back the watches of one kind, until the returned function is called. */
  lag(kind: string): () => void {
    const held: (() => void)[] = [];
    this.#lagging.set(kind, held);
    return () => {
      this.#lagging.delete(kind);
      for (const send of held) send();
    };
  }

  #answer({ method, url = '' }: IncomingMessage, body: string, response: ServerResponse): Reply | undefined {
    const { state } = this;
    const { pathname, searchParams } = new URL(url, this.endpoint);
    const [, behindEndpoint, cluster = '', group = '', namespace, plural, name] = ROUTE.exec(pathname) ?? [];
    if (behindEndpoint && cluster !== '*' && !state.claims.has(cluster)) return failure(403, 'Forbidden');
    if (pathname.endsWith('/apis')) return [200, GROUPS];
    const resources = RESOURCES.filter((it) => it.group === group && state.served.has(it.kind));
    if (!plural) return [200, { kind: 'APIResourceList', resources }];
    const kind = resources.find((resource) => resource.name === plural)?.kind;
    if (!kind) return [404, '404 page not found\n'];

    if (cluster === '*' && (namespace || name || method !== 'GET')) return failure(400, 'BadRequest');
    if (kind === 'Secret' && state.claims.get(cluster) === 'rejected') return failure(403, 'Forbidden', name);
    if (searchParams.has('watch')) return this.#watch(kind, searchParams, response);
    const items = state.shown(kind).filter((object) => cluster === '*' || clusterOf(object) === cluster);
    const create = (): Reply => [
      201,
      searchParams.has('dryRun') ? JSON.parse(body) : state.put(cluster, JSON.parse(body)),
    ];
    if (method === 'POST') return create();
    if (!name && behindEndpoint && state.endpoints.length === 0) return [200, { items: [] }];
    if (!name) return [200, { items, metadata: { continue: '', resourceVersion: String(state.version) } }];

    const object = items.find(({ metadata }) => metadata.namespace === namespace && metadata.name === name);
    // Only an apply has `force`.
    if (!object) return searchParams.has('force') ? create() : failure(404, 'NotFound', name);
    if (method === 'GET') return [200, object];
    if (method !== 'PATCH') return failure(405, 'MethodNotAllowed');
    const metadata = { ...object.metadata, ...(JSON.parse(body) as KubeObject).metadata };
    if (metadata.resourceVersion !== object.metadata.resourceVersion) return failure(409, 'Conflict', name);
    return [200, state.put(cluster, { ...object, metadata })];
  }

  #watch(kind: string, query: URLSearchParams, response: ServerResponse): undefined {
    const send = (change: Change) => {
      if (change.kind !== kind || response.writableEnded) return;
      const held = this.#lagging.get(kind);
      if (held) return void held.push(() => send(change));
      response.write(`${JSON.stringify({ type: change.type, object: change.object })}\n`);
      if (change.type === 'ERROR') response.end();
    };
    response.writeHead(200, { 'content-type': 'application/json' }).flushHeaders();
    this.state.changes.filter(({ version }) => version > Number(query.get('resourceVersion'))).forEach(send);
    this.state.on('change', send);
    const timer = setTimeout(() => response.end(), Number(query.get('timeoutSeconds')) * 1000);
    response.on('close', () => {
      clearTimeout(timer);
      this.state.off('change', send);
    });
  }
}
