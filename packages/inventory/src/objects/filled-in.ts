import { type Fields, isFields, type KubeObject } from '@kascade/kube';
import { annotations, generatedPaths } from './generated.ts';
import { itemsAt, nameOf, type Path, valueAt } from './paths.ts';

const under = (parent: Path, ...keys: string[]): Path[] => keys.map((key) => [...parent, key]);

const itemsWhere = (object: Fields, list: Path, matches: (item: Fields) => unknown): Path[] =>
  itemsAt(object, list).flatMap((item, index) => (isFields(item) && matches(item) ? [[...list, index]] : []));
const everyItem = (object: Fields, list: Path): Path[] => itemsWhere(object, list, () => true);

const BOUND_BY_CONTROLLER = 'pv.kubernetes.io/bound-by-controller';
export const isBoundByController = ({ metadata }: KubeObject): boolean =>
  metadata.annotations?.[BOUND_BY_CONTROLLER] !== undefined;

export const isTokenSecret = (secret: Fields): boolean => secret.type === 'kubernetes.io/service-account-token';
export const TOKEN_KEYS = ['token', 'ca.crt', 'namespace'];
/** Before 1.24, each account got a token Secret under such a name. */
const OLD_TOKEN_NAME = /^(.+)-token-[a-z0-9]{5}$/;

/** The volume through which the ServiceAccount plugin gives a Pod its token, and each mount of it. */
function tokenVolumeOf(pod: KubeObject): Path[] {
  const isToken = (item: Fields) => /^kube-api-access-[a-z0-9]{5}$/.test(nameOf(item) ?? '');
  const containers = under(['spec'], 'initContainers', 'containers').flatMap((list) => everyItem(pod, list));
  const lists = [['spec', 'volumes'], ...containers.map((container) => [...container, 'volumeMounts'])];
  return lists.flatMap((list) => itemsWhere(pod, list, isToken));
}

const isDefaultToleration = ({ key, operator, effect, tolerationSeconds }: Fields) =>
  (key === 'node.kubernetes.io/not-ready' || key === 'node.kubernetes.io/unreachable') &&
  operator === 'Exists' &&
  effect === 'NoExecute' &&
  tolerationSeconds === 300;

/** A new Pod's `matchLabelKeys` are merged into the selector beside them, and are refused if they are there already. */
function mergedLabelKeysOf(pod: KubeObject): Path[] {
  const affinityTerms = under(['spec', 'affinity'], 'podAffinity', 'podAntiAffinity').flatMap((affinity) => [
    ...everyItem(pod, [...affinity, 'requiredDuringSchedulingIgnoredDuringExecution']),
    ...everyItem(pod, [...affinity, 'preferredDuringSchedulingIgnoredDuringExecution']).map((weighted) => [
      ...weighted,
      'podAffinityTerm',
    ]),
  ]);
  return [...affinityTerms, ...everyItem(pod, ['spec', 'topologySpreadConstraints'])].flatMap((term) => {
    const keys: unknown[] = under(term, 'matchLabelKeys', 'mismatchLabelKeys').flatMap((list) => itemsAt(pod, list));
    return itemsWhere(pod, [...term, 'labelSelector', 'matchExpressions'], ({ key }) => keys.includes(key));
  });
}

const byKind: Record<string, (object: KubeObject) => Path[]> = {
  Pod: (pod) => [
    ...under(['spec'], 'ephemeralContainers', 'priority', 'overhead'),
    ...tokenVolumeOf(pod),
    ...itemsWhere(pod, ['spec', 'tolerations'], isDefaultToleration),
    ...mergedLabelKeysOf(pod),
    ...annotations('kubernetes.io/limit-ranger'),
  ],
  // The server stores this field and hides it from a GET, but not from a watch.
  Service: (service) =>
    valueAt(service, ['spec', 'type']) === 'ExternalName' ? [['spec', 'internalTrafficPolicy']] : [],
  Endpoints: () =>
    annotations('endpoints.kubernetes.io/last-change-trigger-time', 'endpoints.kubernetes.io/over-capacity'),
  Secret: (secret) =>
    isTokenSecret(secret)
      ? [
          ...under(['data'], ...TOKEN_KEYS),
          ...annotations('kubernetes.io/service-account.uid'),
          ...under(
            ['metadata', 'labels'],
            'kubernetes.io/legacy-token-last-used',
            'kubernetes.io/legacy-token-invalid-since',
          ),
        ]
      : [],
  ServiceAccount: (account) =>
    itemsWhere(account, ['secrets'], ({ name }) => OLD_TOKEN_NAME.exec(String(name))?.[1] === account.metadata.name),
  PersistentVolume: (volume) => [
    ...(isBoundByController(volume) ? [['spec', 'claimRef']] : under(['spec', 'claimRef'], 'uid', 'resourceVersion')),
    ...annotations(
      BOUND_BY_CONTROLLER,
      'pv.kubernetes.io/migrated-to',
      'volume.alpha.kubernetes.io/pre-resize-capacity',
    ),
  ],
  PersistentVolumeClaim: () => annotations('pv.kubernetes.io/migrated-to', 'volume.kubernetes.io/storage-resizer'),
  'ReplicaSet.apps': () =>
    annotations(
      ...['revision', 'revision-history', 'desired-replicas', 'max-replicas'].map(
        (key) => `deployment.kubernetes.io/${key}`,
      ),
    ),
  // Version v1 has no place in its status for these.
  'HorizontalPodAutoscaler.autoscaling': () =>
    annotations('autoscaling.alpha.kubernetes.io/conditions', 'autoscaling.alpha.kubernetes.io/current-metrics'),
  'ClusterRole.rbac.authorization.k8s.io': (role) => (role.aggregationRule ? [['rules']] : []),
  'CertificateSigningRequest.certificates.k8s.io': () => under(['spec'], 'username', 'uid', 'groups', 'extra'),
};

/**
 * What Kubernetes' strategies, admission plugins and controllers fill in, for where managedFields cannot tell: inside
 * a list or a reference that is owned as a whole, on an object that was restored, or on one that has none.
 */
export function filledInPaths(kind: string, object: KubeObject): Path[] {
  const isChosenVolume = (path: Path) => path[1] === 'volumeName' && !isBoundByController(object);
  const generated = generatedPaths(kind, object).filter((path) => !isChosenVolume(path));
  const others = Object.hasOwn(byKind, kind) ? (byKind[kind]?.(object) ?? []) : [];
  return [...generated, ...others].filter((path) => valueAt(object, path) !== undefined);
}
