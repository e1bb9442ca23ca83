import type { Client } from './client.ts';
import type { KubeObject } from './object.ts';

export const endpointSliceKind = { apiVersion: 'apis.kcp.io/v1alpha1', kind: 'APIExportEndpointSlice' } as const;

export const endpointsOf = (slice: KubeObject | undefined): string[] =>
  ((slice?.status as { endpoints?: { url: string }[] } | undefined)?.endpoints ?? []).map(({ url }) => url);

/** Every workspace behind an endpoint, for lists and watches. */
export const allWorkspaces = (source: Client, endpoint: string): Client => source.at(`${endpoint}/clusters/*`);

/** One workspace behind the same endpoint as `all`, for gets and writes. `workspace` is a cluster name, not a path. */
export const oneWorkspace = (all: Client, workspace: string): Client =>
  all.at(`${all.url.slice(0, -1)}${encodeURIComponent(workspace)}`, { sameKinds: true });

/** A workspace by its own URL and not through an APIExport, so that the caller's rights in it count. */
export const ownWorkspace = (kcp: Client, workspace: string): Client =>
  kcp.at(`${kcp.url.replace(/(\/clusters\/[^/]+)?\/?$/, '')}/clusters/${encodeURIComponent(workspace)}`);
