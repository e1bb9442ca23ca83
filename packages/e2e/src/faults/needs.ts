import { markKeys } from '@kascade/api';
import { type Dossier, effectiveWrites, LOAD_USER, type Request, succeeded } from './evidence.ts';
import { type Content, keyOf, MOVING_NAMESPACE, namespaceOf, PRIMARY_SET } from './terms.ts';
import { statesDuring, timelineOf } from './timeline.ts';

/** A time during which, beyond doubt, one object had to stay for the sake of another. */
export interface Need {
  /** The key of the object that had to stay. */
  needed: string;
  /** For whose sake, in words. */
  by: string;
  from: number;
  until: number;
}

const endsCopy = ({ verb, final, code, user, body }: Request): boolean =>
  verb === 'delete' ? final || code >= 500 : user === LOAD_USER && body?.metadata?.finalizers === null;

/** A primary's copy needs its password, its connection and its own source's finalizer, also while it is terminating. */
function needsOfCopy({ key, onSource, onCopy }: Dossier, outages: number[]): Need[] {
  const needs: Need[] = [];
  const open = new Map<string, Need>();
  const end = (field: string, at: number) => {
    const need = open.get(field);
    if (need) need.until = at;
    open.delete(field);
  };
  const endAll = (at: number) => {
    for (const field of open.keys()) end(field, at);
  };
  const refer = (field: string, name: string | undefined, request: Request, binding = true) => {
    const needed = keyOf({ namespace: namespaceOf(key), name });
    if (open.get(field)?.needed === needed) return;
    end(field, request.received);
    if (!binding || !succeeded(request)) return;
    const need = { needed, by: `the copy of ${key}`, from: request.completed, until: Number.POSITIVE_INFINITY };
    open.set(field, need);
    needs.push(need);
  };

  const timeline = timelineOf(onSource);
  let written: Content | undefined;
  const wasWriteDue = (at: number) =>
    statesDuring(timeline, at, at).some(
      ({ phase, life, revision }) => phase !== 'live' || life !== written?.life || revision !== written.revision,
    );

  const moments: (Request | { received: number })[] = [
    ...effectiveWrites(onCopy),
    ...outages.map((received) => ({ received })),
  ];
  for (const moment of moments.sort((a, b) => a.received - b.received)) {
    if (!('verb' in moment)) {
      // A killed server may have made the write that was due, and lost its line.
      if (wasWriteDue(moment.received)) endAll(moment.received);
      continue;
    }
    const { data, status, metadata } = moment.body ?? {};
    if (endsCopy(moment)) endAll(moment.received);
    if (status?.connection && moment.user === LOAD_USER) refer('connection', status.connection, moment);
    if (!data) continue;
    written = data;
    refer('source', key.split('/')[1], moment);
    // A reference that first appears under a set without `related` means nothing to the agent.
    refer('password', data.password, moment, metadata?.labels?.[markKeys.setLabel] === PRIMARY_SET);
  }
  return needs;
}

/** A live primary needs its password even before it has a copy, unless it may be in the set without `related`. */
function needsOfSource({ key, onSource }: Dossier): Need[] {
  const namespace = namespaceOf(key);
  if (namespace === MOVING_NAMESPACE) return [];
  return timelineOf(onSource).flatMap(({ phase, password, certainFrom }, index, states) => {
    if (phase !== 'live' || certainFrom === undefined) return [];
    const until = states[index + 1]?.from ?? Number.POSITIVE_INFINITY;
    return { needed: keyOf({ namespace, name: password }), by: `the source ${key}`, from: certainFrom, until };
  });
}

export const needsOf = (primary: Dossier, outages: number[]): Need[] => [
  ...needsOfCopy(primary, outages),
  ...needsOfSource(primary),
];
