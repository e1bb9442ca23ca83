import type { IncomingMessage } from 'node:http';
import type { KindRef } from '@kascade/api';
import { Credentials } from './access/credentials.ts';
import type { KubeconfigChoice } from './access/kubeconfig.ts';
import { type ResourceType, resourceTypesOf, versionPath } from './discovery.ts';
import { ApiError, hasCode, KindMissingError } from './errors.ts';
import { stringifyJson } from './json.ts';
import type { KubeObject, Manifest } from './object.ts';
import { open, readBody, readLines } from './transport.ts';

/** A kind, in one namespace or in all. */
export interface Collection extends KindRef {
  namespace?: string;
}
export interface Target extends Collection {
  name: string;
}

type Query = Record<string, string | number | boolean | undefined>;

export interface WriteOptions {
  fieldManager?: string;
  dryRun?: boolean;
  subresource?: string;
  /** Lets the server drop unknown fields, instead of refusing them. */
  lenient?: boolean;
}

export interface ListOptions {
  labelSelector?: string;
  fieldSelector?: string;
  metadataOnly?: boolean;
}

export interface DeleteOptions {
  propagationPolicy?: 'Background' | 'Foreground' | 'Orphan';
  preconditions?: { uid?: string; resourceVersion?: string };
}

/** What a view of a client adds to each request. */
export interface Scope {
  signal?: AbortSignal;
  /** No request is sent after this time, in ms since the epoch: a process that was paused must not act on old reads. */
  deadline?: number;
  onCall?: (call: { method: string; resource: string; dryRun?: boolean; code: number; ms: number }) => void;
}

interface Exchange {
  query?: Query;
  body?: unknown;
  contentType?: string;
  accept?: string;
  timeoutMs?: number;
  resource?: string;
  /** Names the request in an error. */
  about?: string;
}

const REQUEST_TIMEOUT_MS = 15_000;
const LIST_TIMEOUT_MS = 65_000;
const PAGE_SIZE = 250;

const asMetadata = (kind: string) => `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json`;
const targetOf = ({ apiVersion, kind, metadata }: Manifest): Target => ({
  apiVersion,
  kind,
  namespace: metadata.namespace,
  name: metadata.name,
});

function searchOf(query: Query): string {
  let search = '';
  for (const key in query) {
    if (query[key] !== undefined) search += `${search ? '&' : '?'}${key}=${encodeURIComponent(query[key])}`;
  }
  return search;
}

/** One Kubernetes API. Objects pass through as plain JSON, so no field is lost. */
export class Client {
  private constructor(
    readonly url: string,
    private readonly credentials: Credentials,
    private readonly origin = new URL(url),
    private readonly types = new Map<string, Promise<ResourceType>>(),
    private readonly scope: Scope = {},
  ) {}

  static from(choice: KubeconfigChoice): Client {
    const credentials = new Credentials(choice);
    return new Client(credentials.server, credentials);
  }

  /** Another URL, such as a kcp workspace, with the same credentials and connections. */
  at(url: string, { sameKinds = false } = {}): Client {
    return new Client(url, this.credentials, undefined, sameKinds ? this.types : undefined, this.scope);
  }

  /** Of two deadlines, the earlier holds. */
  with(scope: Scope): Client {
    const deadline = Math.min(this.scope.deadline ?? Infinity, scope.deadline ?? Infinity);
    return new Client(this.url, this.credentials, this.origin, this.types, { ...this.scope, ...scope, deadline });
  }

  /** Any path of this API. Throws {@link ApiError} unless it succeeds. */
  async request(method: string, path: string, exchange: Exchange = {}): Promise<unknown> {
    return this.exchange(method, path, exchange, readBody);
  }

  /** The kinds of one group version; none if the server lacks it. */
  async discover(apiVersion: string): Promise<ResourceType[]> {
    const document = await this.request('GET', versionPath(apiVersion)).catch((error) => {
      if (!hasCode(error, 404)) throw error;
    });
    return resourceTypesOf(apiVersion, document);
  }

  /** Throws {@link KindMissingError}. Only a kind that was found is remembered. */
  resolve({ apiVersion, kind }: KindRef): Promise<ResourceType> {
    const key = `${apiVersion} ${kind}`;
    let type = this.types.get(key);
    if (!type) {
      // Others share this look-up, so it must not end with this caller's scope.
      type = new Client(this.url, this.credentials, this.origin).discover(apiVersion).then((types) => {
        const found = types.find((candidate) => candidate.kind === kind);
        if (!found) throw new KindMissingError({ apiVersion, kind });
        return found;
      });
      this.types.set(key, type);
      type.catch(() => this.types.delete(key));
    }
    return type;
  }

  /** Whether the target has a namespace just if its kind is namespaced. A no is never from memory: a CRD can be replaced. */
  async fitsScope(target: Target): Promise<boolean> {
    const fits = async () => (await this.resolve(target)).namespaced === Boolean(target.namespace);
    if (await fits()) return true;
    this.types.delete(`${target.apiVersion} ${target.kind}`);
    return fits();
  }

  /** Undefined only if the server says that this very object does not exist. */
  async get(target: Target, { metadataOnly = false } = {}): Promise<KubeObject | undefined> {
    const accept = metadataOnly ? asMetadata('PartialObjectMetadata') : undefined;
    return this.call('GET', target, { accept }).catch((error) => {
      if (hasCode(error, 404) && error.status?.details?.name === target.name) return undefined;
      throw error;
    });
  }

  /** Hands over each page, and returns the list's resourceVersion. The list is whole only once that has happened. */
  async listPages(
    collection: Collection,
    options: ListOptions,
    onPage: (items: KubeObject[]) => void,
  ): Promise<string> {
    const { metadataOnly, ...selectors } = options;
    const accept = metadataOnly ? asMetadata('PartialObjectMetadataList') : undefined;
    for (let next: string | undefined; ; ) {
      const query = { ...selectors, limit: PAGE_SIZE, continue: next };
      const page = (await this.call('GET', collection, { query, accept, timeoutMs: LIST_TIMEOUT_MS })) as unknown as
        | { items?: KubeObject[]; metadata?: { resourceVersion?: string; continue?: string } }
        | undefined;
      // kcp answers so at an endpoint that serves no workspace any more.
      if (!page?.metadata?.resourceVersion) throw new Error(`the list of ${collection.kind} has no resourceVersion`);
      onPage(page.items ?? []);
      next = page.metadata.continue;
      if (!next) return page.metadata.resourceVersion;
    }
  }

  async list(collection: Collection, options: ListOptions = {}): Promise<KubeObject[]> {
    const all: KubeObject[] = [];
    await this.listPages(collection, options, (items) => all.push(...items));
    return all;
  }

  /** One watch request. The server ends it after `seconds`; if it has not soon after, the connection is dead. */
  async watch(
    collection: Collection,
    { metadataOnly, seconds, ...query }: ListOptions & { resourceVersion: string; seconds: number },
    onEvent: (type: string, object: KubeObject) => void,
  ): Promise<void> {
    const exchange = {
      query: { ...query, watch: true, allowWatchBookmarks: true, timeoutSeconds: seconds },
      accept: metadataOnly ? asMetadata('PartialObjectMetadata') : undefined,
      timeoutMs: (seconds + 5) * 1000,
    };
    await this.call('GET', collection, exchange, undefined, (reply) =>
      readLines(reply, (line) => {
        const { type, object } = line as { type: string; object: KubeObject };
        if (type === 'ERROR') throw new ApiError(`watch of ${collection.kind}`, Number(object.code), object);
        onEvent(type, object);
      }),
    );
  }

  create(manifest: Manifest, options: WriteOptions = {}): Promise<KubeObject> {
    const { apiVersion, kind, namespace } = targetOf(manifest);
    return this.write('POST', { apiVersion, kind, namespace }, manifest, options);
  }

  /** Server-side apply, taking fields over from other managers. */
  apply(manifest: Manifest, options: WriteOptions & { fieldManager: string }): Promise<KubeObject> {
    // An apply refuses unknown fields anyway. Strict would only parse it again, for keys that JSON cannot have twice.
    const query = { force: true, fieldValidation: 'Ignore' };
    return this.write('PATCH', targetOf(manifest), manifest, options, 'application/apply-patch+yaml', query);
  }

  put(manifest: Manifest, options: WriteOptions = {}): Promise<KubeObject> {
    return this.write('PUT', targetOf(manifest), manifest, options);
  }

  /** A JSON merge patch. With `metadata.resourceVersion` it is a compare-and-swap. */
  patch(target: Target, patch: object, options: WriteOptions = {}): Promise<KubeObject> {
    return this.write('PATCH', target, patch, options, 'application/merge-patch+json');
  }

  /** A JSON patch, as in RFC 6902. The server answers 422 if one of its tests fails. */
  jsonPatch(target: Target, operations: object[], options: WriteOptions = {}): Promise<KubeObject> {
    return this.write('PATCH', target, operations, options, 'application/json-patch+json');
  }

  /** Returns the object if it may still exist, terminating. */
  async delete(target: Target, options: DeleteOptions = {}): Promise<KubeObject | undefined> {
    const reply = await this.call('DELETE', target, { body: { apiVersion: 'v1', kind: 'DeleteOptions', ...options } });
    return reply.metadata?.deletionTimestamp ? reply : undefined;
  }

  private write(
    method: string,
    target: Collection | Target,
    body: object,
    options: WriteOptions,
    contentType?: string,
    more?: Query,
  ) {
    const { fieldManager, dryRun, subresource, lenient } = options;
    const query = {
      fieldManager,
      dryRun: dryRun ? 'All' : undefined,
      fieldValidation: lenient ? 'Ignore' : 'Strict',
      ...more,
    };
    return this.call(method, target, { query, body, contentType }, subresource);
  }

  private async call(
    method: string,
    target: Collection | Target,
    exchange: Exchange,
    subresource?: string,
    read: (reply: IncomingMessage) => Promise<unknown> = readBody,
  ): Promise<KubeObject> {
    const type = await this.resolve(target);
    const namespace = type.namespaced ? target.namespace : undefined;
    const name = 'name' in target ? target.name : undefined;
    // Such a path would address a whole collection, or something else altogether.
    if (name !== undefined && (/^\.{0,2}$/.test(name) || (type.namespaced && !namespace))) {
      throw new Error(`${method} ${type.kind}: "${namespace ?? ''}/${name}" does not name one object`);
    }
    if (method === 'DELETE' && target.namespace && !namespace) {
      throw new Error(`DELETE ${type.kind} ${target.namespace}/${name}: the kind is cluster-scoped`);
    }
    let path = versionPath(type.apiVersion);
    for (const segment of [namespace && 'namespaces', namespace, type.plural, name, subresource])
      if (segment) path += `/${encodeURIComponent(segment)}`;
    const resource = subresource ? `${type.plural}/${subresource}` : type.plural;
    const about = `${method} ${type.kind} ${[namespace, name].filter(Boolean).join('/')}`.trim();
    try {
      return (await this.exchange(method, path, { ...exchange, resource, about }, read)) as KubeObject;
    } catch (error) {
      if (!hasCode(error, 404) || error.status?.details?.name) throw error;
      this.types.delete(`${type.apiVersion} ${type.kind}`);
      throw new KindMissingError(type);
    }
  }

  private async exchange(
    method: string,
    path: string,
    exchange: Exchange,
    read: (reply: IncomingMessage) => Promise<unknown>,
  ) {
    const {
      query = {},
      body,
      contentType,
      accept,
      timeoutMs = REQUEST_TIMEOUT_MS,
      resource,
      about = `${method} ${path}`,
    } = exchange;
    const { signal, deadline, onCall } = this.scope;
    const started = performance.now();
    let code = 0;
    try {
      const reply = await open(this.credentials, {
        method,
        origin: this.origin,
        path: `${this.origin.pathname.replace(/\/$/, '')}${path}${searchOf(query)}`,
        body: body === undefined ? undefined : stringifyJson(body),
        contentType,
        accept,
        timeoutMs,
        signal,
        deadline,
      });
      code = reply.statusCode ?? 0;
      if (code >= 200 && code < 300) return await read(reply);
      throw new ApiError(about, code, await readBody(reply), resource === 'secrets' && method !== 'GET');
    } catch (error) {
      if (error instanceof ApiError) throw error;
      throw new Error(`${about} at ${this.origin.host}: ${(error as Error).message}`, { cause: error });
    } finally {
      const dryRun = query.dryRun ? true : undefined;
      onCall?.({ method, resource: resource ?? path, dryRun, code, ms: Math.round(performance.now() - started) });
    }
  }
}
