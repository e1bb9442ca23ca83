export { Client, type DeleteOptions, type Target } from './client.ts';
export type { ResourceType } from './discovery.ts';
export { ApiError, hasCode, isUnfit, KindMissingError } from './errors.ts';
export { eventManifest } from './event.ts';
export { parseJson, stringifyJson } from './json.ts';
export { allWorkspaces, endpointSliceKind, endpointsOf, oneWorkspace, ownWorkspace } from './kcp.ts';
export {
  type Fields,
  isFields,
  type KubeObject,
  leaseKind,
  type ManagedFields,
  type Manifest,
  type Metadata,
} from './object.ts';
export { mirror, named, type Reflector, runReflector } from './reflector.ts';
export { type ServedTypes, servedTypes, servedVersionsOf } from './served-types.ts';
