import { hasCode } from '@kascade/kube';
import { type Execution, StepError } from '../execution.ts';

/** kcp does not show Namespaces to an agent, but on any server a dry-run create tells that one is terminating. */
export async function isNamespaceTerminating({ source, facts: { object } }: Execution): Promise<boolean> {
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

/** When a namespace is deleted, a related source can get its deletionTimestamp a moment before its live primaries do. */
export async function assertNamespaceStays(execution: Execution): Promise<void> {
  if (await isNamespaceTerminating(execution)) throw new StepError('NamespaceTerminating');
}
