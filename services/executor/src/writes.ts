import { CONTENT_MANAGER, emptiesMapOrList, type Pairing, pendingResize } from '@kascade/inventory';
import { hasCode, isUnfit, type KubeObject, type Manifest } from '@kascade/kube';
import type { Execution } from './execution.ts';
import { asPut, type Revision, withPreconditions } from './manifest.ts';

export type Way = 'apply' | 'put';

/** A POST and a PUT take a list that has one key twice, such as the name of a variable. An apply does not. */
export const hasKeyTwice = (error: unknown): boolean =>
  isUnfit(error) && error.status?.message?.includes('duplicate entries') === true;

/** Makes the object, and takes nothing over: under resourceVersion 1, an apply only creates. */
export function sendCreate({ service }: Execution, manifest: Manifest): Promise<KubeObject> {
  const options = { fieldManager: CONTENT_MANAGER };
  return service
    .apply({ ...manifest, metadata: { ...manifest.metadata, resourceVersion: '1' } }, options)
    .catch((error) => (hasKeyTwice(error) ? service.create(manifest, options) : Promise.reject(error)));
}

/** What an apply cannot carry goes by a PUT that keeps others' fields, and so has the effect that an apply should. */
export function sendUpdate({ service }: Execution, revision: Revision, way: Way, dryRun = false): Promise<KubeObject> {
  const { manifest, content, copy } = revision;
  const options = { fieldManager: CONTENT_MANAGER, dryRun };
  if (way === 'put') return service.put(asPut(revision), options);

  const merge = () => service.put(asPut(revision, { additions: true }), options);
  if (emptiesMapOrList(content, copy)) return merge();
  return service
    .apply(withPreconditions(manifest, copy), options)
    .catch((error) => (hasKeyTwice(error) ? merge() : Promise.reject(error)));
}

/** Resizes a Pod as its source was, and returns the copy. A size that it cannot take is left for the update to meet. */
export async function sendResize({ service }: Execution, pairing: Pairing): Promise<KubeObject> {
  const { kind, copy } = pairing;
  const spec = pendingResize(pairing);
  if (!spec) return copy;
  const { namespace, name } = copy.metadata;
  const manifest = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { namespace, name }, spec };
  return service
    .apply(withPreconditions(manifest, copy), { fieldManager: CONTENT_MANAGER, subresource: 'resize' })
    .catch((error) => (hasCode(error, 422) ? copy : Promise.reject(error)));
}
