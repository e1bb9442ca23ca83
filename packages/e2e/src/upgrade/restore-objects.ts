import { type Fields, isFields, type KubeObject, type Manifest } from '@kascade/kube';
import type { Cluster } from '../cluster.ts';
import type { Identities } from './identities.ts';
import type { RecordedObject } from './recording.ts';

/** Without what only the recording server could give: a Job's selector, and a Service's address and node ports. */
function withoutAllocations({ kind, ...object }: RecordedObject): Manifest {
  const isHeadless = isFields(object.spec) && object.spec.clusterIP === 'None';
  const allocated: Record<string, RegExp> = {
    Job: /^selector$|controller-uid$/,
    Service: isHeadless ? /^nodePort$/ : /^(nodePort|clusterIPs?)$/,
  };
  return {
    kind,
    ...JSON.parse(JSON.stringify(object, (key, value) => (allocated[kind]?.test(key) ? undefined : value))),
  };
}

/** The first of two passes: makes the object, and so learns its new UID. */
export function createRecorded(cluster: Cluster, recorded: RecordedObject): Promise<KubeObject> {
  const { metadata, status: _status, ...body } = withoutAllocations(recorded);
  const { name, namespace, labels, annotations, finalizers } = metadata;
  return cluster.client.create({ ...body, metadata: { name, namespace, labels, annotations, finalizers } } as Manifest);
}

/** A built-in kind gets its status from the sandbox's controllers. */
const isCustom = ({ apiVersion }: RecordedObject) => /^(kascade\.dev|upgrade\.example\.com)\//.test(apiVersion);

/** The second pass: writes what refers to UIDs, then who owns which field, and deletes what was terminating. */
export async function completeRecorded(
  cluster: Cluster,
  recorded: RecordedObject,
  identities: Identities,
): Promise<void> {
  const object = identities.translate(recorded);
  const { annotations, ownerReferences, managedFields, deletionTimestamp } = object.metadata;
  await cluster.patch(object, { metadata: { annotations, ownerReferences } });
  if (isCustom(object) && object.status) await cluster.patch(object, { status: object.status as Fields }, 'status');
  // An empty entry is how a client clears the list.
  await cluster.patch(object, { metadata: { managedFields: managedFields ?? [{}] } });
  if (deletionTimestamp) await cluster.delete(object);
}
