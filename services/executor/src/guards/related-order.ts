import { digest, formatObject } from '@kascade/api';
import { possiblePrimaryKinds, readNamespace } from '@kascade/inventory';
import { hasCode } from '@kascade/kube';
import { decide } from '@kascade/rules';
import { type Execution, required, StepError } from '../execution.ts';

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

/** When a namespace is deleted, a related source can get its deletionTimestamp a moment before its live primaries do. */
export async function assertNamespaceStays(execution: Execution): Promise<void> {
  if (await isNamespaceTerminating(execution)) throw new StepError('NamespaceTerminating');
}

/**
 * Guarantee 3. A copy that primaries may use goes only on fresh evidence: they are listed anew on both sides, and policy
 * is asked again with those edges. Deletions in one namespace share their lists.
 */
export async function assertStillUnused(execution: Execution): Promise<void> {
  const { facts, shared, agent } = execution;
  const { catalog, set } = required(execution.verified, 'configuration');
  const copy = required(facts.copy, 'copy');
  const primaryKinds = possiblePrimaryKinds(catalog, facts);
  if (!set || primaryKinds.length === 0) return;

  // A ring of primaries can pass through any kind.
  const kinds = copy.marks.uses ? [...catalog.plans().keys()] : primaryKinds;
  const { workspace, namespace } = facts.object;
  const { agentNamespace } = set.configuration;
  const onKcp = workspace !== '';
  const key = digest([workspace, namespace, copy.place.namespace, kinds, catalog.sets.map(({ hash }) => hash)]);
  const snapshot = await shared.readSnapshot(key, () =>
    readNamespace({
      identity: { agent, agentNamespace },
      catalog,
      kinds,
      onKcp,
      source: {
        client: onKcp && !facts.endpoint ? undefined : execution.source,
        endpoint: facts.endpoint ?? '',
        namespace,
      },
      service: { client: execution.service, namespace: copy.place.namespace },
    }),
  );

  const users = snapshot.usersOf(facts);
  const edges = [...(facts.edges?.filter(({ type }) => type !== 'used-by') ?? []), ...users];
  const { step } = decide({ ...facts, now: facts.now ?? execution.decision.at, edges }, set.configuration);
  const [user] = users;
  if (user && step.action !== 'delete') throw new StepError('StillUsed', { primary: formatObject(user.object) });
}
