import type { KindRef } from '@kascade/api';
import { type Client, hasCode, type KubeObject } from '@kascade/kube';

/** Patches one of Kascade's own objects, unless it has changed since it was seen: the next round then tries again. */
export async function patchOwn(
  service: Client,
  kind: KindRef,
  object: KubeObject,
  patch: { metadata?: object; status?: object },
): Promise<void> {
  const { name, namespace, resourceVersion } = object.metadata;
  const options = { fieldManager: 'kascade', subresource: patch.status && 'status' };
  await service
    .patch({ ...kind, namespace, name }, { ...patch, metadata: { ...patch.metadata, resourceVersion } }, options)
    .catch((error) => {
      if (!hasCode(error, 404, 409)) throw error;
    });
}
