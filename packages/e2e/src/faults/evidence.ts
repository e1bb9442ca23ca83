import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import type { KindRef } from '@kascade/api';
import type { KubeObject, Metadata } from '@kascade/kube';
import type { AuditEntry } from '../audit.ts';
import { configMapKind, secretKind } from '../manifests.ts';
import type { Side } from '../servers.ts';
import type { Stage } from '../stage.ts';
import { BUDGET_SET, type Content, componentKind, configMapSets, keyOf, NAMESPACE_PREFIX } from './terms.ts';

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
    status?: { connection?: string; budget?: unknown };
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

/** What the test knows of its own faults. */
export interface FaultRecord {
  /** When it had a replica stopped. */
  pauses: Pause[];
  /** When it killed the service cluster's API server, which can lose the audit lines of the agent's writes. */
  outages: number[];
}

export interface Evidence extends FaultRecord {
  dossiers: Dossier[];
  /** The counts in the status of the ConfigMaps' sets, which is how leftover copies are reported. */
  reported: Record<'stray' | 'retained' | 'held', number>;
  /** When the budget was cleared in its set's status. */
  renewals: number[];
}

export const succeeded = ({ code }: Request): boolean => code >= 200 && code < 300;
/** A request whose client was killed ends with a 5xx, whether or not it took effect. */
export const mayHaveSucceeded = ({ code }: Request): boolean => code < 400 || code >= 500;

export const effectiveWrites = (requests: Request[]): Request[] =>
  requests.filter((request) => request.verb !== 'get' && mayHaveSucceeded(request));

/** Of a JSON patch, the checker reads only the finalizers that it sets. */
function bodyOf({ verb, requestObject }: AuditEntry): Request['body'] {
  // The audit log leaves out the empty list of a PUT that releases a source.
  const { deletionTimestamp, finalizers: left = [] } = (requestObject?.metadata ?? {}) as Partial<Metadata>;
  if (verb === 'update' && deletionTimestamp) return { metadata: { finalizers: left } };
  if (!Array.isArray(requestObject)) return requestObject;
  const finalizers = requestObject.find(({ op, path }) => op !== 'test' && path === '/metadata/finalizers')?.value;
  return { metadata: { finalizers } };
}

const RESOURCES = ['configmaps', 'secrets', 'ledgers', 'components'];
/** Kubernetes puts its root certificate in every namespace. */
const isOfLoad = (key: string) => key.startsWith(NAMESPACE_PREFIX) && !key.endsWith('/kube-root-ca.crt');

const timeOf = (microTime: string) => Date.parse(microTime) + Number(microTime.slice(23, 26)) / 1000;

/** A long run's log is too large for one string. */
async function* requestsIn({ auditLog = '' }: Side): AsyncIterable<[key: string, request: Request]> {
  for await (const line of createInterface({ input: createReadStream(auditLog) })) {
    const isOfBudget = line.includes(`/copysets/${BUDGET_SET}/status`);
    if (!(isOfBudget || line.includes(`/namespaces/${NAMESPACE_PREFIX}`)) || !line.endsWith('}')) continue;
    // A killed server can leave half a line, which its next one continues.
    const entry: AuditEntry = JSON.parse(line.slice(line.lastIndexOf('{"kind":"Event","apiVersion":"audit')));
    const { verb, user, objectRef, requestURI, responseStatus } = entry;
    if (!objectRef?.name || requestURI.includes('dryRun')) continue;
    // A server that is starting may refuse a token, and then names no user.
    if (responseStatus?.code === 401) continue;
    if (!isOfBudget && !(RESOURCES.includes(objectRef.resource) && isOfLoad(keyOf(objectRef)))) continue;
    yield [
      isOfBudget ? BUDGET_SET : keyOf(objectRef),
      {
        verb,
        user: user.username.replace(/.*:/, ''),
        code: responseStatus?.code ?? 500,
        received: timeOf(entry.requestReceivedTimestamp),
        completed: timeOf(entry.stageTimestamp),
        final: responseStatus?.status === 'Success',
        body: bodyOf(entry),
      },
    ];
  }
}

/** Reads both servers' objects, and then their audit logs. */
export async function gatherEvidence(stage: Stage, primaryKind: KindRef, faults: FaultRecord): Promise<Evidence> {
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
    const lists = await Promise.all(
      [configMapKind, secretKind, componentKind, primaryKind].map((kind) => stage[side].client.list(kind)),
    );
    for (const object of lists.flat()) {
      const key = keyOf(object.metadata);
      if (isOfLoad(key)) dossierOf(key)[field] = object;
    }
  }
  const reported = { stray: 0, retained: 0, held: 0 };
  for (const set of Object.keys(configMapSets)) {
    const status = await stage.status(set);
    for (const count of ['stray', 'retained', 'held'] as const) reported[count] += status[count] ?? 0;
  }
  for (const [side, , field] of sides) {
    for await (const [key, request] of requestsIn(stage.servers[side])) dossierOf(key)[field].push(request);
    for (const dossier of dossiers.values()) dossier[field].sort((a, b) => a.received - b.received);
  }
  const renewals = effectiveWrites(dossierOf(BUDGET_SET).onCopy)
    .filter(({ body }) => body?.status?.budget === null)
    .map(({ received }) => received);
  dossiers.delete(BUDGET_SET);
  return { dossiers: [...dossiers.values()], reported, renewals, ...faults };
}
