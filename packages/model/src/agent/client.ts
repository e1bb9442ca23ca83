import { groupOf, type KindRef } from '@kascade/api';
import { CONTENT_MANAGER, ownedPart } from '@kascade/inventory';
import {
  ApiError,
  type Client,
  type DeleteOptions,
  type Fields,
  isFields,
  KindMissingError,
  type Manifest,
  type Metadata,
  type ResourceType,
  type Target,
} from '@kascade/kube';
import { type Cluster, merged } from '../world/cluster.ts';
import { isTerminating, type Kind, type Stored, types } from '../world/kinds.ts';

type Collection = Omit<Target, 'name'>;
type WriteOptions = { dryRun?: boolean };

export interface Interceptor {
  /** Comes before every write, and may fail it by throwing. */
  beforeWrite?(): void;
  beforeDelete?(object: Stored, options: DeleteOptions): void;
}

type Preconditions = Partial<Pick<Metadata, 'uid' | 'resourceVersion'>>;

const refusal = (code: number, reason: string, details?: object) =>
  new ApiError('request', code, { kind: 'Status', reason, details });

const targetOf = ({ apiVersion, kind, metadata: { namespace, name } }: Manifest) => ({
  apiVersion,
  kind,
  namespace,
  name,
});

const fieldSetOf = (value: unknown): Fields =>
  isFields(value)
    ? Object.fromEntries(Object.entries(value).map(([key, child]) => [`f:${key}`, fieldSetOf(child)]))
    : {};

/** A merge patch that takes these fields away. */
const removalOf = (value: unknown): unknown =>
  isFields(value) ? Object.fromEntries(Object.entries(value).map(([key, child]) => [key, removalOf(child)])) : null;

/** What a manifest writes, with the managedFields that record it. */
function writtenBy({ apiVersion, kind: _kind, status: _status, metadata: { labels, annotations }, ...body }: Manifest) {
  const written = merged({ metadata: {} }, { ...body, metadata: { labels, annotations } });
  const managedFields = [{ manager: CONTENT_MANAGER, operation: 'Apply', apiVersion, fieldsV1: fieldSetOf(written) }];
  return { ...written, metadata: { ...written.metadata, managedFields } };
}

/** As much of a {@link Client} as the agent uses, answered from a simulated cluster. */
class MemoryClient {
  constructor(
    private readonly cluster: Cluster,
    private readonly interceptor: Interceptor,
  ) {}

  with(): this {
    return this;
  }

  async discover(apiVersion: string): Promise<ResourceType[]> {
    return this.#served().filter((type) => type.apiVersion === apiVersion);
  }

  async resolve({ apiVersion, kind }: KindRef): Promise<ResourceType> {
    return { ...types[this.#kindOf({ apiVersion, kind })], apiVersion };
  }

  async fitsScope(target: Target): Promise<boolean> {
    return types[this.#kindOf(target)].namespaced === Boolean(target.namespace);
  }

  /** Discovery, and the dry run that tells whether a namespace is terminating. */
  async request(method: string, path: string): Promise<unknown> {
    const [, , group, , namespace = ''] = path.split('/');
    if (method === 'POST') {
      if (!isTerminating(this.cluster.get('Namespace', '', namespace))) return {};
      throw refusal(403, 'Forbidden', { causes: [{ reason: 'NamespaceTerminating' }] });
    }
    const served = this.#served().filter(({ apiVersion }) => !group || groupOf(apiVersion) === group);
    const versions = served.map(({ apiVersion }) => ({ groupVersion: apiVersion }));
    return group ? { versions } : { groups: [{ versions }] };
  }

  async get(target: Target): Promise<Stored | undefined> {
    return this.#find(target);
  }

  async list(collection: Collection, { labelSelector }: { labelSelector?: string } = {}): Promise<Stored[]> {
    const kind = this.#kindOf(collection);
    const namespace = types[kind].namespaced && collection.namespace;
    const [label] = labelSelector?.split('=') ?? [];
    return this.cluster
      .all(kind)
      .filter(
        ({ metadata }) => (!namespace || metadata.namespace === namespace) && (!label || metadata.labels?.[label]),
      );
  }

  async create(manifest: Manifest, { dryRun }: WriteOptions = {}): Promise<Stored> {
    const kind = this.#kindOf(manifest);
    const { namespace, name } = manifest.metadata;
    const containers = this.cluster.containersOf({ kind, metadata: { namespace } });
    if (containers.includes(undefined)) throw refusal(404, 'NotFound', { kind: 'namespaces', name: namespace });
    if (containers.some(isTerminating)) throw refusal(403, 'Forbidden');
    if (this.#find(targetOf(manifest))) throw refusal(409, 'AlreadyExists');
    if (dryRun) return manifest as Stored;
    this.interceptor.beforeWrite?.();
    const { metadata, ...body } = writtenBy(manifest);
    return this.cluster.create(kind, { ...metadata, namespace, name }, body) as Stored;
  }

  async apply(manifest: Manifest, options: WriteOptions = {}): Promise<Stored> {
    return this.#find(targetOf(manifest)) ? this.put(manifest, options) : this.create(manifest, options);
  }

  /** Only the agent writes content here, so a PUT and an apply come to the same, unless it releases a source. */
  async put(manifest: Manifest, { dryRun }: WriteOptions = {}): Promise<Stored> {
    const object = this.#require(targetOf(manifest), manifest.metadata);
    if (dryRun) return object;
    this.interceptor.beforeWrite?.();
    if (object.metadata.deletionTimestamp)
      return this.cluster.patch(object, { metadata: { finalizers: manifest.metadata.finalizers } });
    const emptied = merged(object, removalOf(ownedPart(object, CONTENT_MANAGER)));
    return this.cluster.replace(merged(emptied, writtenBy(manifest)));
  }

  async patch(target: Target, patch: { metadata?: Preconditions }): Promise<Stored> {
    const object = this.#require(target, patch.metadata);
    this.interceptor.beforeWrite?.();
    return this.cluster.patch(object, patch);
  }

  async delete(target: Target, options: DeleteOptions = {}): Promise<Stored | undefined> {
    const object = this.#require(target, options.preconditions);
    this.interceptor.beforeWrite?.();
    this.interceptor.beforeDelete?.(object, options);
    return this.cluster.delete(object, { orphan: options.propagationPolicy === 'Orphan' });
  }

  #served(): ResourceType[] {
    return Object.values(types).flatMap((type) =>
      this.cluster.versionsOf(type.kind as Kind).map((apiVersion) => ({ ...type, apiVersion })),
    );
  }

  #kindOf({ apiVersion, kind }: KindRef): Kind {
    if (!this.cluster.versionsOf(kind as Kind).includes(apiVersion)) throw new KindMissingError({ apiVersion, kind });
    return kind as Kind;
  }

  #find(target: Target): Stored | undefined {
    const kind = this.#kindOf(target);
    return this.cluster.get(kind, types[kind].namespaced ? target.namespace : '', target.name);
  }

  #require(target: Target, { uid, resourceVersion }: Preconditions = {}): Stored {
    const object = this.#find(target);
    if (!object) throw refusal(404, 'NotFound', { name: target.name });
    const { metadata } = object;
    const isOther = (uid ?? metadata.uid) !== metadata.uid;
    if (isOther || (resourceVersion ?? metadata.resourceVersion) !== metadata.resourceVersion)
      throw refusal(409, 'Conflict');
    return object;
  }
}

export const clientOf = (cluster: Cluster, interceptor: Interceptor = {}): Client =>
  new MemoryClient(cluster, interceptor) as unknown as Client;
