import { SyncRequestStatus, syncRequestKind } from '@kascade/api';
import type { Connection } from '../connection.ts';

/** A SyncRequest's status as it is now. Undefined until a watcher has taken it up. */
export async function syncProgress(
  { service, agentNamespace: namespace }: Connection,
  name: string,
): Promise<Omit<SyncRequestStatus, 'pending'> | undefined> {
  const request = await service.get({ ...syncRequestKind, namespace, name });
  if (!request) throw new Error(`there is no SyncRequest named ${name} in the namespace ${namespace}`);
  return SyncRequestStatus.omit({ pending: true }).safeParse(request.status).data;
}
