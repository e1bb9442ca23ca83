import { WORKSPACE_ANNOTATION } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';

export const bindingKind = { apiVersion: 'apis.kcp.io/v1alpha2', kind: 'APIBinding' } as const;

/** What an APIBinding tells of its workspace. Resources are written `plural.group`. */
export interface Binding {
  /** The workspace's cluster name. */
  workspace: string;
  path?: string;
  deletedAt?: string;
  exported: string[];
  /** Exported, or claimed in full. */
  whole: string[];
  /** Claimed, but kcp may hide some of its objects. */
  partial: string[];
}

interface Claim {
  group?: string;
  resource: string;
  state?: string;
  selector?: { matchAll?: boolean };
}

interface ApiBinding {
  spec?: { reference?: { export?: { name?: string } }; permissionClaims?: Claim[] };
  status?: {
    phase?: string;
    apiExportClusterName?: string;
    boundResources?: Claim[];
    appliedPermissionClaims?: Claim[];
  };
}

const namesOf = (claims: Claim[] = []) => claims.map(({ resource, group = '' }) => `${resource}.${group}`);
const inFull = (claims: Claim[] = []) => claims.filter(({ selector }) => selector?.matchAll);

/** An export that claims `apibindings` is shown every binding of a workspace. Its endpoint ends in its cluster and name. */
function bindsAnotherExport({ spec, status }: ApiBinding, endpoint: string): boolean {
  const [cluster, name] = endpoint.split('/').slice(-2);
  return (spec?.reference?.export?.name ?? name) !== name || (status?.apiExportClusterName ?? cluster) !== cluster;
}

/** Undefined until it is bound. A second binding to the same export never is, and says nothing of the first. */
export function describeBinding(object: KubeObject, endpoint: string): Binding | undefined {
  const { annotations = {}, deletionTimestamp } = object.metadata;
  const { spec, status } = object as ApiBinding;
  if (status?.phase !== 'Bound' || bindsAnotherExport({ spec, status }, endpoint)) return undefined;

  const accepted = spec?.permissionClaims?.filter(({ state }) => state === 'Accepted');
  // kcp shows or hides claimed objects one by one, after the spec has changed and before the status does.
  const applied = namesOf(inFull(status.appliedPermissionClaims));
  const claimed = namesOf(inFull(accepted)).filter((resource) => applied.includes(resource));
  return {
    workspace: annotations[WORKSPACE_ANNOTATION] ?? '',
    path: annotations['kcp.io/path'],
    deletedAt: deletionTimestamp,
    exported: namesOf(status.boundResources),
    whole: [...namesOf(status.boundResources), ...claimed],
    partial: namesOf(accepted).filter((resource) => !claimed.includes(resource)),
  };
}
