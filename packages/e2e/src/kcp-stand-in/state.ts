import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { WORKSPACE_ANNOTATION } from '@kascade/api';
import type { KubeObject, Manifest } from '@kascade/kube';

type Stored = KubeObject & Manifest;

/** What a tenant has made of the claim for Secrets. Labels narrow it. */
export type SecretClaim = 'all' | 'rejected' | Record<string, string>;

export interface Change {
  version: number;
  kind: string;
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'ERROR';
  object: object;
}

export const SLICE = 'databases';
const CLAIMED_LABEL = { 'claimed.internal.apis.kcp.io/b8V4JPZvEuzPKFgcDBngfc3CSWWYMal8eNSLeV': 'ctwrJRvMX7cX8wwk40Lz' };
const BROKEN_WATCH = { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason: 'InternalError', code: 500 };

export const clusterOf = ({ metadata }: Stored): string => metadata.annotations?.[WORKSPACE_ANNOTATION] ?? '';
const keyOf = (cluster: string, { kind, metadata }: Manifest) =>
  [cluster, kind, metadata.namespace, metadata.name].join();

const claimsOf = (claim: SecretClaim) => [
  {
    group: '',
    resource: 'secrets',
    state: claim === 'rejected' ? 'Rejected' : 'Accepted',
    selector: typeof claim === 'string' ? { matchAll: true } : { matchLabels: claim },
  },
];

/** The objects in a kcp, and which of them an APIExport's endpoint shows. Emits `change`. */
export class KcpState extends EventEmitter {
  readonly changes: Change[] = [];
  readonly served = new Set(['APIExportEndpointSlice', 'APIBinding', 'Database', 'Secret', 'Event']);
  /** By cluster name, the claim that is in force. */
  readonly claims = new Map<string, SecretClaim>();
  version = 1;
  endpoints: string[] = [];
  #shown = new Map<string, Stored>();
  readonly #stored = new Map<string, Stored>();

  shown = (kind: string): Stored[] => [...this.#shown.values()].filter((object) => object.kind === kind);
  /** As the tenant sees it. */
  get = (cluster: string, manifest: Manifest): Stored | undefined => this.#stored.get(keyOf(cluster, manifest));

  /** Creates or replaces. A terminating object goes with its last finalizer. */
  put(cluster: string, manifest: Manifest): Stored {
    const earlier = this.get(cluster, manifest)?.metadata;
    const metadata = {
      ...earlier,
      ...manifest.metadata,
      uid: earlier?.uid ?? randomUUID(),
      resourceVersion: String(++this.version),
      annotations: { ...manifest.metadata.annotations, [WORKSPACE_ANNOTATION]: cluster },
      labels: { ...manifest.metadata.labels, ...(manifest.kind === 'Secret' && CLAIMED_LABEL) },
    };
    const object = { ...manifest, metadata };
    if (metadata.deletionTimestamp && !metadata.finalizers?.length) this.#stored.delete(keyOf(cluster, manifest));
    else this.#stored.set(keyOf(cluster, manifest), object);
    this.#show();
    return object;
  }

  delete(cluster: string, manifest: Manifest): void {
    const object = this.get(cluster, manifest) ?? manifest;
    this.put(cluster, { ...object, metadata: { ...object.metadata, deletionTimestamp: new Date().toISOString() } });
  }

  /** Binds a workspace, or changes its claim. kcp shows the `wanted` one in the spec before it has applied it. */
  bind(cluster: string, applied: SecretClaim = 'all', wanted = applied): Manifest {
    const binding = this.put(cluster, {
      apiVersion: 'apis.kcp.io/v1alpha2',
      kind: 'APIBinding',
      metadata: { name: SLICE, annotations: { 'kcp.io/path': `root:${cluster}-team` } },
      spec: { permissionClaims: claimsOf(wanted) },
      status: {
        phase: 'Bound',
        boundResources: [{ group: 'example.com', resource: 'databases' }],
        appliedPermissionClaims: applied === 'rejected' ? [] : claimsOf(applied).map(({ state, ...claim }) => claim),
      },
    });
    this.claims.set(cluster, applied);
    this.#show();
    return binding;
  }

  setEndpoints(endpoints: string[]): void {
    this.endpoints = endpoints;
    this.put('provider', {
      apiVersion: 'apis.kcp.io/v1alpha1',
      kind: 'APIExportEndpointSlice',
      metadata: { name: SLICE },
      spec: { export: { name: SLICE } },
      status: endpoints.length > 0 ? { endpoints: endpoints.map((url) => ({ url })) } : {},
    });
  }

  /** Takes a kind out of the export. Its watches end with an error. */
  drop(kind: string): void {
    this.served.delete(kind);
    this.emit('change', { version: this.version, kind, type: 'ERROR', object: BROKEN_WATCH });
  }

  #isShown(object: Stored): boolean {
    if (object.kind !== 'Secret') return true;
    const claim = this.claims.get(clusterOf(object)) ?? 'rejected';
    if (typeof claim === 'string') return claim === 'all';
    return Object.entries(claim).every(([key, value]) => object.metadata.labels?.[key] === value);
  }

  #show(): void {
    const before = this.#shown;
    this.#shown = new Map([...this.#stored].filter(([, object]) => this.#isShown(object)));
    for (const [key, object] of new Map([...before, ...this.#shown])) {
      if (before.get(key) === this.#shown.get(key)) continue;
      const type = !this.#shown.has(key) ? 'DELETED' : before.has(key) ? 'MODIFIED' : 'ADDED';
      const version = ++this.version;
      // An object that is shown or hidden has had its label changed, and so has a new version.
      object.metadata.resourceVersion = String(version);
      const change: Change = { version, kind: object.kind, type, object: structuredClone(object) };
      this.changes.push(change);
      this.emit('change', change);
    }
  }
}
