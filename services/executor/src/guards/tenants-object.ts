import { type ObjectRef, SYNCAGENT_SENT_BACK_PREFIX, SyncagentSentBack } from '@kascade/api';
import { readMark } from '@kascade/inventory';
import type { Execution } from '../execution.ts';

/** Whether an unmarked object on the source side is api-syncagent's, and so not the tenant's own. */
export async function wasSentBySyncagent({ facts, source }: Execution, primary: ObjectRef): Promise<boolean> {
  const { annotations = {} } = (await source.get(primary, { metadataOnly: true }))?.metadata ?? {};
  return Object.entries(annotations).some(([key, value]) => {
    const sent = key.startsWith(SYNCAGENT_SENT_BACK_PREFIX) ? readMark(SyncagentSentBack, value) : undefined;
    return sent?.name === facts.object.name && sent.namespace === facts.object.namespace;
  });
}
