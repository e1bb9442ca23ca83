import { formatObject, type ObjectRef } from '@kascade/api';
import { hasCode } from '@kascade/kube';
import { type Execution, StepError } from '../execution.ts';

/** kcp does not show Namespaces to an agent, but on any server a dry-run create tells that one is terminating. */
async function isNamespaceTerminating({ source, facts: { object } }: Execution): Promise<boolean> {
  const { apiVersion, kind, namespace, name } = object;
  if (!namespace) return false;
  const probe = {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { namespace, name: 'kascade-probe' },
    involvedObject: { apiVersion, kind, namespace, name },
  };
  return source
    .request('POST', `/api/v1/namespaces/${encodeURIComponent(namespace)}/events`, {
      body: probe,
      query: { dryRun: 'All' },
    })
    .then(
      () => false,
      (error) => {
        if (!hasCode(error, 403, 404, 409)) throw error;
        return error.status?.details?.causes?.some(({ reason }) => reason === 'NamespaceTerminating') === true;
      },
    );
}

/**
 * A related object never goes before a primary that is on its way out. When a namespace is deleted, the related
 * source can get its deletionTimestamp a moment before the primaries do.
 */
export async function assertPrimariesStay(execution: Execution, primaries: ObjectRef[]): Promise<void> {
  if (await isNamespaceTerminating(execution)) throw new StepError('NamespaceTerminating');
  for (const primary of primaries) {
    const object = await execution.source.get(primary, { metadataOnly: true });
    if (object?.metadata.deletionTimestamp) throw new StepError('PrimaryGoesFirst', { primary: formatObject(primary) });
  }
}
