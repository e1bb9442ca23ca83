import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import type { CopySetStatus } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import type { AuditEntry } from '../audit.ts';
import { configMapKind } from '../manifests.ts';
import type { Side } from '../servers.ts';
import type { Stage } from '../stage.ts';
import { type Content, keyOf, NAMESPACE_PREFIX, SET } from './terms.ts';

/** The user `admin` is the load. An executor goes by its replica's name. */
export const LOAD_USER = 'admin';

/** One audited request for one object. Times are in ms since the epoch. */
export interface Request {
  verb: string;
  user: string;
  code: number;
  received: number;
  completed: number;
  /** A DELETE that removed the object at once. */
  final?: boolean;
  body?: {
    data?: Content;
    metadata?: {
      labels?: Record<string, string | null>;
      annotations?: Record<string, string | null>;
      finalizers?: string[] | null;
    };
    propagationPolicy?: string;
    preconditions?: { uid?: string; resourceVersion?: string };
  };
}

/** All that the servers know about one name. Requests are in order of arrival. */
export interface Dossier {
  key: string;
  onSource: Request[];
  onCopy: Request[];
  source?: KubeObject;
  copy?: KubeObject;
}

export interface Pause {
  replica: string;
  from: number;
  until: number;
}

export interface Evidence {
  dossiers: Dossier[];
  /** The counts in the set's status, which is how leftover copies are reported. */
  reported: Pick<CopySetStatus, 'stray' | 'retained' | 'held'>;
  /** When the test had a replica stopped. */
  pauses: Pause[];
}

export const succeeded = ({ code }: Request): boolean => code >= 200 && code < 300;
/** A request whose client was killed ends with a 5xx, whether or not it took effect. */
export const mayHaveSucceeded = ({ code }: Request): boolean => code < 400 || code >= 500;

const timeOf = (microTime: string) => Date.parse(microTime) + Number(microTime.slice(23, 26)) / 1000;

/** A long run's log is too large for one string. */
async function* requestsIn({ auditLog = '' }: Side): AsyncIterable<[key: string, request: Request]> {
  for await (const line of createInterface({ input: createReadStream(auditLog) })) {
    if (!line.includes(`/namespaces/${NAMESPACE_PREFIX}`) || !line.endsWith('}')) continue;
    // A killed server can leave half a line, which its next one continues.
    const entry: AuditEntry = JSON.parse(line.slice(line.lastIndexOf('{"kind":"Event","apiVersion":"audit')));
    const { verb, user, objectRef, requestURI, responseStatus } = entry;
    if (objectRef?.resource !== 'configmaps' || !objectRef.name || requestURI.includes('dryRun')) continue;
    yield [
      keyOf(objectRef),
      {
        verb,
        user: user.username.replace(/.*:/, ''),
        code: responseStatus?.code ?? 500,
        received: timeOf(entry.requestReceivedTimestamp),
        completed: timeOf(entry.stageTimestamp),
        final: responseStatus?.status === 'Success',
        body: entry.requestObject,
      },
    ];
  }
}

/** Reads both servers' objects, and then their audit logs. */
export async function gatherEvidence(stage: Stage, pauses: Pause[]): Promise<Evidence> {
  const dossiers = new Map<string, Dossier>();
  const dossierOf = (key: string) => {
    const dossier = dossiers.get(key) ?? { key, onSource: [], onCopy: [] };
    dossiers.set(key, dossier);
    return dossier;
  };
  // The source comes last, so that whatever led to a DELETE is in the evidence with it.
  const sides = [
    ['service', 'copy', 'onCopy'],
    ['source', 'source', 'onSource'],
  ] as const;

  for (const [side, field] of sides) {
    for (const object of await stage[side].client.list(configMapKind)) {
      if (object.metadata.namespace?.startsWith(NAMESPACE_PREFIX)) dossierOf(keyOf(object.metadata))[field] = object;
    }
  }
  const reported = await stage.status(SET);
  for (const [side, , field] of sides) {
    for await (const [key, request] of requestsIn(stage.servers[side])) dossierOf(key)[field].push(request);
    for (const dossier of dossiers.values()) dossier[field].sort((a, b) => a.received - b.received);
  }
  return { dossiers: [...dossiers.values()], reported, pauses };
}
