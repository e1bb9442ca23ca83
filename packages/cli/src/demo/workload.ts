import { markKeys } from '@kascade/api';
import type { KubeObject, Target } from '@kascade/kube';
import type { Guide } from './guide.ts';

/** A source of an example, and the pod that its copy got. */
export interface Workload {
  target: Target;
  pod: Target;
}

const JOB = { apiVersion: 'batch/v1', kind: 'Job' };
export const STATEFUL_SET = { apiVersion: 'apps/v1', kind: 'StatefulSet' };

/** Applies an example, whose namespace has its name, and waits until each copy has a pod. */
export async function applyExample(guide: Guide, namespace: string, names: string[], kind = JOB): Promise<Workload[]> {
  await guide.run(`kubectl apply -f examples/${namespace}/set.yaml`);
  await guide.onSource(`apply -f examples/${namespace}/sources.yaml`);
  const pods = { apiVersion: 'v1', kind: 'Pod', namespace };
  const workloadOf = async (name: string) => {
    const find = async () => (await guide.service.list(pods, { labelSelector: `app=${name}` }))[0];
    const { metadata } = await guide.until(`the pod of ${kind.kind} ${name}`, find);
    return { target: { ...kind, namespace, name }, pod: { ...pods, name: metadata.name } };
  };
  return Promise.all(names.map(workloadOf));
}

function stateOf(object: KubeObject | undefined): string {
  if (!object) return 'gone';
  if (object.metadata.deletionTimestamp) return 'terminating';
  if (object.metadata.annotations?.[markKeys.hold]) return 'held';
  return object.metadata.labels?.[markKeys.stateLabel] ?? 'present';
}

/** Shows each workload's source, copy and pod, once they are in the expected states. */
export function showFates(guide: Guide, workloads: Workload[], expected: [string, string, string][]): Promise<void> {
  const nameOf = ({ target }: Workload) => `${target.kind.toLowerCase()}/${target.name}`;
  const read = async (workload: Workload) => {
    const { target } = workload;
    const [source, copy, pod] = await Promise.all([
      guide.source.get(target),
      guide.service.get(target),
      guide.service.get(workload.pod),
    ]);
    const podState = pod && !pod.metadata.ownerReferences ? `${stateOf(pod)}, no owner` : stateOf(pod);
    return [nameOf(workload), stateOf(source), stateOf(copy), podState];
  };
  return guide.readBack(
    ['OBJECT', 'SOURCE', 'COPY', "COPY'S POD"],
    () => Promise.all(workloads.map(read)),
    workloads.map((workload, index) => [nameOf(workload), ...(expected[index] ?? [])]),
  );
}
