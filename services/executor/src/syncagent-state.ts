import { createHash } from 'node:crypto';
import type { ObjectRef } from '@kascade/api';
import { FieldRecord, strip } from '@kascade/inventory';
import { type Fields, hasCode, isFields, type KubeObject, parseJson } from '@kascade/kube';
import type { Execution } from './execution.ts';

const secretKind = { apiVersion: 'v1', kind: 'Secret' } as const;

function secretNameOf({ workspace, apiVersion, kind, name, namespace }: ObjectRef): string {
  const address = `${JSON.stringify({ apiVersion, kind, name, namespace })}\n`;
  return `obj-state-${workspace}-${createHash('sha1').update(address).digest('hex').slice(0, 20)}`;
}

/** The Secret has a key for the primary, and one for each of its related objects. */
function* objectsIn(secret: KubeObject | undefined): Iterable<Fields> {
  for (const encoded of Object.values(secret?.data ?? {})) {
    try {
      const object = parseJson(Buffer.from(String(encoded), 'base64').toString());
      if (isFields(object)) yield object;
    } catch {
      // api-syncagent takes a damaged state for none, too.
    }
  }
}

/**
 * What api-syncagent last wrote on a source's copy, from its state Secret in the agent's namespace. It tells an edit of
 * the copy from a change that the source has had since. Undefined if there is none, or the agent may not read it.
 */
export async function readSyncagentRecord({ service, facts, verified }: Execution): Promise<FieldRecord | undefined> {
  const { object } = facts;
  const namespace = verified?.set?.configuration.agentNamespace;
  const secret = await service.get({ ...secretKind, namespace, name: secretNameOf(object) }).catch((error) => {
    if (!hasCode(error, 403)) throw error;
    return undefined;
  });
  const isPrimary = ({ kind, metadata }: Fields) =>
    kind === object.kind && isFields(metadata) && metadata.name === object.name;
  const written = [...objectsIn(secret)].find(isPrimary);
  return written && FieldRecord.of(strip(written));
}
