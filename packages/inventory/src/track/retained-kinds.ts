import { digest, RETAINED_KIND_PREFIX, RETAINED_KINDS_LEASE } from '@kascade/api';
import { type Client, hasCode, leaseKind } from '@kascade/kube';

const options = { fieldManager: 'kascade' };
const leaseIn = (namespace: string) => ({ ...leaseKind, namespace, name: RETAINED_KINDS_LEASE });

/** Notes, by key, the kinds in which a set that is about to go leaves retained copies. */
export async function recordRetainedKinds(service: Client, namespace: string, kinds: string[]): Promise<void> {
  if (kinds.length === 0) return;
  const annotations = Object.fromEntries(kinds.map((kind) => [RETAINED_KIND_PREFIX + digest(kind, 4), kind]));
  const patch = () => service.patch(leaseIn(namespace), { metadata: { annotations } }, options);
  await service
    .create({ ...leaseKind, metadata: { namespace, name: RETAINED_KINDS_LEASE, annotations } }, options)
    .catch((error) => (hasCode(error, 409) ? patch() : Promise.reject(error)));
}

/** By key: the kinds in which sets that are gone have left retained copies. */
export async function readRetainedKinds(service: Client, namespace: string): Promise<string[]> {
  const { annotations = {} } = (await service.get(leaseIn(namespace)))?.metadata ?? {};
  return Object.entries(annotations).flatMap(([key, kind]) => (key.startsWith(RETAINED_KIND_PREFIX) ? kind : []));
}
