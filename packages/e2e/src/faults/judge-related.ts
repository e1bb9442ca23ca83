import { finalizerOf, sameJson } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { type Dossier, type Evidence, LOAD_USER, type Request, succeeded } from './evidence.ts';
import type { Finding } from './findings.ts';
import { isWithinWindow } from './judge-deletes.ts';
import { type Need, needsOf } from './needs.ts';
import { AGENT, type Content, keyOf, namespaceOf, type Role, roleOf } from './terms.ts';

const byAgent = (requests: Request[]) => requests.filter((it) => it.user !== LOAD_USER && succeeded(it));
export const deletesIn = (requests: Request[]): Request[] => byAgent(requests).filter(({ verb }) => verb === 'delete');
const releasesIn = (requests: Request[]) =>
  byAgent(requests).filter(({ body }) => body?.metadata?.finalizers?.length === 0);

/** By role: the requests that must wait until nothing needs the object. */
const removals: Partial<Record<Role, { check: Finding['check']; did: string; of(dossier: Dossier): Request[] }>> = {
  password: { check: 'deleted in use', did: 'deleted the copy', of: ({ onCopy }) => deletesIn(onCopy) },
  connection: { check: 'deleted in use', did: 'withdrew it', of: ({ onSource }) => deletesIn(onSource) },
  primary: { check: 'early release', did: 'released the source', of: ({ onSource }) => releasesIn(onSource) },
};

/** Nothing goes while it is needed. A need that began within the window may have come after the sender's read. */
export function judgeNeeds({ dossiers, outages, pauses }: Evidence): Finding[] {
  const needs = dossiers.filter(({ key }) => roleOf(key) === 'primary').flatMap((it) => needsOf(it, outages));
  const forbids = ({ from, until }: Need, request: Request) =>
    request.completed < until && !isWithinWindow(from, request, pauses);

  return dossiers.flatMap((dossier) => {
    const { key } = dossier;
    const removal = removals[roleOf(key)];
    if (!removal) return [];
    const ofIt = needs.filter(({ needed }) => needed === key);
    return removal.of(dossier).flatMap((request) => {
      const need = ofIt.find((it) => forbids(it, request));
      if (!need) return [];
      const [at, since] = [request.received, need.from].map((time) => new Date(time).toISOString());
      const detail = `${request.user} ${removal.did} at ${at}, and ${need.by} had needed it since ${since}`;
      return { check: removal.check, key, detail };
    });
  });
}

/** The Secrets that these primaries refer to, by key. */
function referencesOf(primaries: Dossier[]): Set<string> {
  const namesIn = (copy?: KubeObject) => [
    (copy?.data as Content | undefined)?.password,
    (copy?.status as { connection?: string } | undefined)?.connection,
  ];
  return new Set(
    primaries.flatMap(({ key, copy }) => namesIn(copy).map((name) => keyOf({ namespace: namespaceOf(key), name }))),
  );
}

/** What is wrong with the related objects as they are. What only a stray primary refers to may stay or be behind. */
export function judgeRelatedState(dossiers: Dossier[]): Finding[] {
  const primaries = dossiers.filter(({ key }) => roleOf(key) === 'primary');
  const [used, usedByLive] = [referencesOf(primaries), referencesOf(primaries.filter(({ source }) => source))];

  function* problemsOf({ key, source, copy, onCopy }: Dossier): Iterable<[Finding['check'], string]> {
    const role = roleOf(key);
    if (role !== 'password' && role !== 'connection') return;
    const [original, made] = role === 'password' ? [source, copy] : [copy, source];
    if (made && !used.has(key)) yield ['leftover copy', 'no primary refers to it any more'];
    if (original && usedByLive.has(key) && !sameJson(made?.data, original.data))
      yield ['out of sync', `a primary refers to it, and it is ${made ? 'behind' : 'missing'}`];
    if (!copy && source?.metadata.finalizers?.includes(finalizerOf(AGENT)))
      yield ['stuck finalizer', 'the source has the finalizer and no copy'];
    if (role === 'connection' && deletesIn(onCopy).length > 0)
      yield ['wrong DELETE', "the operator's original was deleted"];
  }
  return dossiers.flatMap((dossier) =>
    [...problemsOf(dossier)].map(([check, detail]) => ({ check, key: dossier.key, detail })),
  );
}
