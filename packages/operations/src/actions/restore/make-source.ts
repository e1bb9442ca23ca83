import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, hasCode, KindMissingError, type KubeObject, type Manifest } from '@kascade/kube';

const MANAGER = { fieldManager: 'kascade-restore' };
const POLL_MS = 500;

/** Under resourceVersion 1 an apply only creates. Unlike a POST, it leaves the server's defaults without an author. */
export const createSource = (client: Client, manifest: Manifest, { dryRun = false } = {}): Promise<KubeObject> =>
  client.apply({ ...manifest, metadata: { ...manifest.metadata, resourceVersion: '1' } }, { ...MANAGER, dryRun });

async function makeNamespace(client: Client, name: string): Promise<void> {
  await client.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, MANAGER).catch((error) => {
    if (!hasCode(error, 409)) throw error;
  });
}

const isNamespaceMissing = (error: unknown) => hasCode(error, 404) && error.status?.details?.kind === 'namespaces';

/** What stands in the way for now. It throws what no wait will mend. */
async function obstacleOf(error: unknown, client: Client, { apiVersion, kind, metadata }: Manifest): Promise<string> {
  if (error instanceof KindMissingError) return error.message;
  if (isNamespaceMissing(error)) return `its namespace ${metadata.namespace} is missing`;
  if (hasCode(error, 403) && error.status?.details?.causes?.some(({ reason }) => reason === 'NamespaceTerminating'))
    return `its namespace ${metadata.namespace} is still terminating, perhaps for other sources in it that are held, or whose set is suspended`;
  if (!hasCode(error, 409)) throw error;

  const old = await client.get({ apiVersion, kind, ...metadata }, { metadataOnly: true });
  if (old && !old.metadata.deletionTimestamp) throw new Error('somebody else has made its source again meanwhile');
  return `its old source is still terminating, and waits for ${old?.metadata.finalizers?.join(', ') || 'the server'}`;
}

/**
 * Makes the source's namespace if need be, and waits until the source could be made: its predecessor, or its
 * namespace, may still be terminating. Returns the source as a dry run gave it.
 */
export async function awaitRoom(client: Client, manifest: Manifest, deadline: number): Promise<KubeObject> {
  const tryOut = () => createSource(client, manifest, { dryRun: true });
  for (; ; await sleep(POLL_MS)) {
    try {
      return await tryOut().catch(async (error) => {
        if (!isNamespaceMissing(error)) throw error;
        await makeNamespace(client, manifest.metadata.namespace ?? '');
        return tryOut();
      });
    } catch (error) {
      const obstacle = await obstacleOf(error, client, manifest);
      if (Date.now() > deadline) throw new Error(obstacle);
    }
  }
}
