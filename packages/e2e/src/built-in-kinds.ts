import type { Fields } from '@kascade/kube';

/** An object of one kind as a person would write it, and a merge patch of something that its server lets change. */
export interface Sample {
  apiVersion: string;
  kind: string;
  body: Fields;
  change: Fields;
  clusterScoped?: boolean;
  /** Where the kind dictates one. */
  name?: string;
}

const sample = (apiVersion: string, kind: string, body: Fields, change: Fields): Sample => ({
  apiVersion,
  kind,
  body,
  change,
});
const spec = (apiVersion: string, kind: string, body: Fields, change: Fields) =>
  sample(apiVersion, kind, { spec: body }, { spec: change });

const container = (image: string) => ({ name: 'main', image, ports: [{ containerPort: 80 }] });
const podOf = (app: string, more: Fields = {}) => ({
  metadata: { labels: { app } },
  spec: { containers: [container('one')], ...more },
});
const workload = (app: string) => ({ selector: { matchLabels: { app } }, template: podOf(app) });
const newImage = { template: { spec: { containers: [container('two')] } } };
const storage = (size: string) => ({ accessModes: ['ReadWriteOnce'], resources: { requests: { storage: size } } });
const relabelled = { metadata: { labels: { tier: 'gold' } } };
const reading = (resource: string) => ({ rules: [{ apiGroups: [''], resources: [resource], verbs: ['get'] }] });
const users = (name: string) => ({ subjects: [{ kind: 'User', name }] });
const devices = { devices: { requests: [{ name: 'gpu', exactly: { deviceClassName: 'gpus' } }] } };

const RBAC = 'rbac.authorization.k8s.io';
const NETWORKING = 'networking.k8s.io/v1';
const STORAGE = 'storage.k8s.io/v1';
const ADMISSION = 'admissionregistration.k8s.io/v1';
const FLOW_CONTROL = 'flowcontrol.apiserver.k8s.io/v1';

const namespaced = (name: string): Sample[] => [
  sample('v1', 'ConfigMap', { data: { key: 'one' }, binaryData: { blob: 'AAE=' } }, { data: { key: 'two' } }),
  sample('v1', 'Secret', { data: { key: 'b25l' } }, { data: { key: 'dHdv' } }),
  sample('v1', 'ServiceAccount', { imagePullSecrets: [{ name: 'registry' }] }, { automountServiceAccountToken: false }),
  spec(
    'v1',
    'Service',
    { type: 'NodePort', selector: { app: 'web' }, ports: [{ port: 80 }] },
    { selector: { app: 'api' } },
  ),
  {
    ...sample(
      'v1',
      'Endpoints',
      { subsets: [{ addresses: [{ ip: '192.0.2.1' }] }] },
      { subsets: [{ addresses: [{ ip: '192.0.2.2' }] }] },
    ),
    name: `${name}-external`,
  },
  spec('v1', 'Pod', podOf('pod').spec, { activeDeadlineSeconds: 86_400 }),
  sample('v1', 'PodTemplate', { template: podOf('template') }, newImage),
  spec('v1', 'ReplicationController', { selector: { app: 'old' }, template: podOf('old') }, { replicas: 2 }),
  sample('v1', 'PersistentVolumeClaim', { spec: storage('1Gi') }, relabelled),
  spec(
    'v1',
    'LimitRange',
    { limits: [{ type: 'Container', default: { cpu: '1' } }] },
    { limits: [{ type: 'Container', default: { cpu: '2' } }] },
  ),
  spec(
    'v1',
    'ResourceQuota',
    { hard: { 'count/leases.coordination.k8s.io': '9' } },
    { hard: { 'count/leases.coordination.k8s.io': '8' } },
  ),
  spec('apps/v1', 'Deployment', workload('web'), newImage),
  spec('apps/v1', 'ReplicaSet', workload('replicas'), { replicas: 2 }),
  spec('apps/v1', 'DaemonSet', workload('daemon'), newImage),
  spec(
    'apps/v1',
    'StatefulSet',
    { ...workload('db'), volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: storage('1Gi') }] },
    newImage,
  ),
  spec('batch/v1', 'Job', { template: podOf('job', { restartPolicy: 'Never' }) }, { activeDeadlineSeconds: 86_400 }),
  spec(
    'batch/v1',
    'CronJob',
    { schedule: '0 0 29 2 *', jobTemplate: { spec: { template: podOf('cron', { restartPolicy: 'Never' }) } } },
    { suspend: true },
  ),
  spec(
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, minReplicas: 2, maxReplicas: 3 },
    { maxReplicas: 4 },
  ),
  spec(
    'policy/v1',
    'PodDisruptionBudget',
    { selector: { matchLabels: { app: 'web' } }, maxUnavailable: 1 },
    { maxUnavailable: '50%' },
  ),
  spec(
    NETWORKING,
    'Ingress',
    { defaultBackend: { service: { name, port: { number: 80 } } } },
    { ingressClassName: name },
  ),
  spec(
    NETWORKING,
    'NetworkPolicy',
    { podSelector: {}, ingress: [{ from: [{ podSelector: {} }] }] },
    { ingress: [{ ports: [{ port: 80 }] }] },
  ),
  sample(
    'discovery.k8s.io/v1',
    'EndpointSlice',
    { addressType: 'IPv4', endpoints: [{ addresses: ['192.0.2.1'] }] },
    { ports: [{ port: 80 }] },
  ),
  sample(`${RBAC}/v1`, 'Role', reading('pods'), reading('secrets')),
  sample(
    `${RBAC}/v1`,
    'RoleBinding',
    { roleRef: { apiGroup: RBAC, kind: 'Role', name }, ...users('one') },
    users('two'),
  ),
  spec('coordination.k8s.io/v1', 'Lease', { holderIdentity: 'one' }, { holderIdentity: 'two' }),
  sample('resource.k8s.io/v1', 'ResourceClaim', { spec: devices }, relabelled),
  sample('resource.k8s.io/v1', 'ResourceClaimTemplate', { spec: { spec: devices } }, relabelled),
];

/** The webhooks and policies have no rule that any request matches. */
function clusterScoped(name: string): Sample[] {
  const group = `${name}.example.com`;
  const rule = { apiGroups: [group], apiVersions: ['v1'], resources: ['nothing'], operations: ['CREATE'] };
  const webhooks = (timeoutSeconds: number) => ({
    webhooks: [
      {
        name: group,
        clientConfig: { service: { namespace: name, name } },
        rules: [rule],
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
        timeoutSeconds,
      },
    ],
  });
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  const names = { kind: 'Widget', plural: 'widgets' };
  return [
    { ...sample('v1', 'Namespace', {}, relabelled), name: `${name}-empty` },
    spec(
      'v1',
      'PersistentVolume',
      {
        capacity: { storage: '1Gi' },
        accessModes: ['ReadWriteOnce'],
        storageClassName: 'unclaimed',
        hostPath: { path: '/data' },
      },
      { capacity: { storage: '2Gi' } },
    ),
    sample(`${RBAC}/v1`, 'ClusterRole', reading('pods'), reading('secrets')),
    sample(
      `${RBAC}/v1`,
      'ClusterRoleBinding',
      { roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name }, ...users('one') },
      users('two'),
    ),
    sample(STORAGE, 'StorageClass', { provisioner: group }, { allowVolumeExpansion: true }),
    sample(STORAGE, 'VolumeAttributesClass', { driverName: group, parameters: { iops: '1' } }, relabelled),
    spec(STORAGE, 'CSIDriver', { attachRequired: false }, { requiresRepublish: true }),
    sample('scheduling.k8s.io/v1', 'PriorityClass', { value: 10 }, { description: 'two' }),
    sample('node.k8s.io/v1', 'RuntimeClass', { handler: 'runc' }, { overhead: { podFixed: { cpu: '1' } } }),
    spec(NETWORKING, 'IngressClass', { controller: `${group}/ingress` }, { parameters: { kind: 'Settings', name } }),
    sample(NETWORKING, 'ServiceCIDR', { spec: { cidrs: ['10.0.0.0/28'] } }, relabelled),
    spec('resource.k8s.io/v1', 'DeviceClass', {}, { selectors: [{ cel: { expression: 'true' } }] }),
    sample(ADMISSION, 'MutatingWebhookConfiguration', webhooks(5), webhooks(6)),
    sample(ADMISSION, 'ValidatingWebhookConfiguration', webhooks(5), webhooks(6)),
    spec(
      ADMISSION,
      'ValidatingAdmissionPolicy',
      { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: 'true' }] },
      { failurePolicy: 'Ignore' },
    ),
    spec(
      ADMISSION,
      'ValidatingAdmissionPolicyBinding',
      { policyName: name, validationActions: ['Warn'] },
      { validationActions: ['Deny'] },
    ),
    spec(FLOW_CONTROL, 'FlowSchema', { priorityLevelConfiguration: { name } }, { matchingPrecedence: 9000 }),
    spec(
      FLOW_CONTROL,
      'PriorityLevelConfiguration',
      { type: 'Limited', limited: { limitResponse: { type: 'Reject' } } },
      { limited: { nominalConcurrencyShares: 1 } },
    ),
    {
      ...spec(
        'apiextensions.k8s.io/v1',
        'CustomResourceDefinition',
        { group, scope: 'Namespaced', names, versions },
        { names: { categories: ['toys'] } },
      ),
      name: `widgets.${group}`,
    },
    {
      ...spec(
        'apiregistration.k8s.io/v1',
        'APIService',
        { group: `api.${group}`, version: 'v1', groupPriorityMinimum: 100, versionPriority: 1 },
        { versionPriority: 2 },
      ),
      name: `v1.api.${group}`,
    },
  ].map((it) => ({ ...it, clusterScoped: true }));
}

/** Every generally available kind that people write. `name` is that of the objects and of their namespace. */
export const builtInSamples = (name: string): Sample[] => [...namespaced(name), ...clusterScoped(name)];
