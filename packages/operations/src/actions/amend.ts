import { MARKS_MANAGER } from '@kascade/inventory';
import { type Client, hasCode, type KubeObject, type Target } from '@kascade/kube';

const MAX_TRIES = 8;

/**
 * Reads an object, and patches its metadata by compare-and-swap with what `change` makes of that reading.
 * Returns false if the object is gone, or `change` gave no patch.
 */
export async function amend(
  client: Client,
  target: Target,
  change: (object: KubeObject) => object | undefined,
): Promise<boolean> {
  for (let tries = 1; ; tries++) {
    const object = await client.get(target, { metadataOnly: true });
    const metadata = object && change(object);
    if (!object || !metadata) return false;
    const { uid, resourceVersion } = object.metadata;
    try {
      await client.patch(target, { metadata: { ...metadata, uid, resourceVersion } }, { fieldManager: MARKS_MANAGER });
      return true;
    } catch (error) {
      if (!hasCode(error, 404, 409) || tries === MAX_TRIES) throw error;
    }
  }
}

/** For {@link amend}: takes these finalizers off, if the object has any of them. */
export const withoutFinalizers = ({ metadata }: KubeObject, own: string[]) =>
  metadata.finalizers?.some((it) => own.includes(it))
    ? { finalizers: metadata.finalizers.filter((it) => !own.includes(it)) }
    : undefined;
