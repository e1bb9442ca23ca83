import { readFileSync } from 'node:fs';
import type { Side } from './servers.ts';

export interface AuditEntry {
  verb: string;
  requestURI: string;
  user: { username: string };
  objectRef?: { resource: string; namespace?: string; name?: string; subresource?: string; apiGroup?: string };
  requestObject?: Record<string, unknown>;
  responseStatus?: { code: number; status?: string };
  requestReceivedTimestamp: string;
  stageTimestamp: string;
  stage: string;
}

/** Every finished request in a server's audit log. `containing` skips other lines before they are parsed. */
export const readAudit = ({ auditLog }: Pick<Side, 'auditLog'>, containing = ''): AuditEntry[] =>
  readFileSync(auditLog ?? '', 'utf8')
    .split('\n')
    .filter((line) => line.endsWith('}') && line.includes(containing))
    .map((line) => JSON.parse(line) as AuditEntry)
    .filter(({ stage }) => stage === 'ResponseComplete');

/** What the agent has written, or tried to, in a namespace: dry runs and Events aside. */
export const agentWrites = (side: Pick<Side, 'auditLog'>, namespace: string): AuditEntry[] =>
  readAudit(side, namespace).filter(
    ({ user, verb, objectRef, requestURI }) =>
      user.username === 'kascade' &&
      !['get', 'list', 'watch'].includes(verb) &&
      objectRef?.namespace === namespace &&
      objectRef.resource !== 'events' &&
      !requestURI.includes('dryRun'),
  );

/** The DELETEs among those. */
export const agentDeletes = (side: Pick<Side, 'auditLog'>, namespace: string): AuditEntry[] =>
  agentWrites(side, namespace).filter(({ verb }) => verb === 'delete');
