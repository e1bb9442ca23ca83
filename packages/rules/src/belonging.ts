import { digest, kindKey, type RemovalCause, type Source } from '@kascade/api';
import type { Subject } from './case.ts';

type Belonging = Extract<RemovalCause, 'made-by-cluster' | 'made-by-owner' | 'owner-unseen'>;

const NO_CONTENT = digest({});
/** Where the API server publishes its own address. */
const API_SERVER_KINDS = ['Service', 'Endpoints', 'EndpointSlice.discovery.k8s.io'];
/** A Service's Endpoints have this label, and no owner. */
const ENDPOINTS_MANAGER = 'endpoints.kubernetes.io/managed-by';

const isUnedited = (source: Source): boolean => (source.authored ?? source.digest) === NO_CONTENT;

/** Every cluster makes such an object for itself, with other content. */
export function isMadeByCluster({ object, source }: Subject): boolean {
  const { namespace, name } = object;
  if (!source) return false;
  if (source.policy.labels?.[ENDPOINTS_MANAGER] === 'endpoint-controller') return kindKey(object) === 'Endpoints';
  if (name === 'kube-root-ca.crt') return kindKey(object) === 'ConfigMap';
  if (name === 'default') return kindKey(object) === 'ServiceAccount' && isUnedited(source);
  return name === 'kubernetes' && namespace === 'default' && API_SERVER_KINDS.includes(kindKey(object));
}

/**
 * Why a source is not for any set to select, if it belongs to its cluster. The copy of a controlling owner makes
 * dependents of its own. An owner that is not seen may be one whose event is late, or one that has just gone and takes
 * its dependents along: then no copy is made, and one that exists is treated as before.
 */
export function belongingOf(subject: Subject): Belonging | undefined {
  if (isMadeByCluster(subject)) return 'made-by-cluster';
  if (subject.controller === 'copied') return 'made-by-owner';
  return subject.controller === 'unseen' && !subject.copy ? 'owner-unseen' : undefined;
}
