import type { KindRef } from '@kascade/api';

const kindsIn = (apiVersion: string, ...kinds: string[]): KindRef[] => kinds.map((kind) => ({ apiVersion, kind }));

const service = kindsIn('v1', 'Service');
const routed = [...service, ...kindsIn('networking.k8s.io/v1', 'Ingress')];
const autoscaler = kindsIn('autoscaling/v2', 'HorizontalPodAutoscaler');

/** The kinds that KubeVela's built-in definitions can render. */
const componentKinds = new Map(
  Object.entries({
    'k8s-objects': [],
    webservice: [...kindsIn('apps/v1', 'Deployment'), ...service],
    worker: kindsIn('apps/v1', 'Deployment'),
    daemon: [...kindsIn('apps/v1', 'DaemonSet'), ...service],
    statefulset: [...kindsIn('apps/v1', 'StatefulSet'), ...service],
    task: kindsIn('batch/v1', 'Job'),
    'cron-task': kindsIn('batch/v1', 'CronJob'),
  }),
);

/** These only patch their component's workload. */
const PATCHING_TRAITS = `affinity annotations command container-image container-ports env hostalias init-container
  json-merge-patch json-patch k8s-update-strategy labels lifecycle podsecuritycontext resource scaler securitycontext
  service-binding sidecar startup-probe topologyspreadconstraints`.split(/\s+/);

const traitKinds = new Map<string, KindRef[]>([
  ...PATCHING_TRAITS.map((type): [string, KindRef[]] => [type, []]),
  ...Object.entries({
    expose: service,
    gateway: routed,
    'ingress-1-20': routed,
    hpa: autoscaler,
    cpuscaler: autoscaler,
    storage: kindsIn('v1', 'PersistentVolumeClaim', 'ConfigMap', 'Secret'),
    'service-account': [
      ...kindsIn('v1', 'ServiceAccount'),
      ...kindsIn('rbac.authorization.k8s.io/v1', 'Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'),
    ],
  }),
]);

/** Undefined for a type whose definition is not known here. */
export const kindsOfComponent = (type: string): KindRef[] | undefined => componentKinds.get(type);
export const kindsOfTrait = (type: string): KindRef[] | undefined => traitKinds.get(type);
