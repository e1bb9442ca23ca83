import { type Fields, isFields, type KubeObject } from '@kascade/kube';
import { ownedPart } from './ownership.ts';
import { type Path, valueAt } from './paths.ts';

const specOf = (object: Fields): Fields => (isFields(object.spec) ? object.spec : {});
const portsOf = (object: Fields) => (specOf(object).ports ?? []) as Fields[];
export const annotations = (...keys: string[]): Path[] => keys.map((key) => ['metadata', 'annotations', key]);

const jobLabels = ['controller-uid', 'job-name'].flatMap((key) => [key, `batch.kubernetes.io/${key}`]);

function ofJob(job: KubeObject): Path[] {
  const tracking = annotations('batch.kubernetes.io/job-tracking');
  if (specOf(job).manualSelector) return tracking;
  const labels = (...parent: Path) => jobLabels.map((key) => [...parent, 'metadata', 'labels', key]);
  return [['spec', 'selector'], ...labels(), ...labels('spec', 'template'), ...tracking];
}

/** What a Service's server allocates, unless the Service pins it. A headless Service's `None` is no address. */
export function allocationsOf(service: Fields): Path[] {
  const addresses = specOf(service).clusterIP === 'None' ? [] : ['clusterIP', 'clusterIPs'];
  return [
    ...[...addresses, 'healthCheckNodePort'].map((key) => ['spec', key]),
    ...portsOf(service).map((_, index) => ['spec', 'ports', index, 'nodePort']),
  ];
}

function ofService(service: KubeObject): Path[] {
  const written = ownedPart(service);
  const isWritten = (path: Path) => {
    const value = valueAt(service, path);
    return path[1] === 'ports' ? portsOf(written).some(({ nodePort }) => nodePort === value) : valueAt(written, path);
  };
  return [...allocationsOf(service), ['spec', 'ipFamilies'], ['spec', 'ipFamilyPolicy']].filter(
    (path) => !isWritten(path),
  );
}

const byKind: Record<string, (object: KubeObject) => Path[]> = {
  'Job.batch': ofJob,
  Service: ofService,
  PersistentVolumeClaim: () => [
    ['spec', 'volumeName'],
    ...annotations(
      'pv.kubernetes.io/bind-completed',
      'pv.kubernetes.io/bound-by-controller',
      'volume.kubernetes.io/selected-node',
      'volume.kubernetes.io/storage-provisioner',
      'volume.beta.kubernetes.io/storage-provisioner',
    ),
  ],
  Pod: (pod) => (specOf(ownedPart(pod)).nodeName ? [] : [['spec', 'nodeName']]),
  Namespace: () => [['spec'], ['metadata', 'labels', 'kubernetes.io/metadata.name']],
  'Deployment.apps': () => annotations('deployment.kubernetes.io/revision'),
  'DaemonSet.apps': () => annotations('deprecated.daemonset.template.generation'),
};

/** The fields that mean nothing on another cluster. Stored digests rest on this list: add to filled-in.ts instead. */
export const generatedPaths = (kind: string, object: KubeObject): Path[] =>
  Object.hasOwn(byKind, kind) ? (byKind[kind]?.(object) ?? []) : [];
