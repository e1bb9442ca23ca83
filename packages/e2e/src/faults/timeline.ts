import { sourceKeys } from '@kascade/api';
import { LOAD_USER, mayHaveSucceeded, type Request, succeeded } from './evidence.ts';
import type { Content } from './terms.ts';

/** A source between two writes. A write takes effect at some moment of its request, so neighbours overlap. */
export interface SourceState extends Content {
  phase: 'live' | 'terminating' | 'gone';
  options?: string;
  propagation?: string;
  deletedAt?: number;
  /** The load took its finalizers off. */
  abandoned?: boolean;
  /** The agent took its finalizer off. */
  released?: boolean;
  /** The server accepted the agent's finalizer during the DELETE, and removed the source all the same. */
  outran?: boolean;
  from: number;
  /** The write's answer, if that says that it took effect. */
  certainFrom?: number;
  until: number;
}

function after(state: SourceState | undefined, request: Request): SourceState | undefined {
  const { verb, user, body, final, received } = request;
  const { annotations = {}, finalizers } = body?.metadata ?? {};
  const span = { from: received, until: Number.POSITIVE_INFINITY };
  const annotation = (key: string, earlier?: string) =>
    key in annotations ? (annotations[key] ?? undefined) : earlier;
  const written = (earlier?: SourceState) => ({
    ...body?.data,
    options: annotation(sourceKeys.syncOptions, earlier?.options),
    propagation: annotation(sourceKeys.propagation, earlier?.propagation),
    ...span,
  });

  if (user !== LOAD_USER) {
    const released = succeeded(request) && state?.phase === 'terminating' && finalizers?.length === 0;
    return released ? { ...state, phase: 'gone', released, ...span } : undefined;
  }
  // The load repeats a write until it is answered.
  if (verb === 'get' || !mayHaveSucceeded(request)) return undefined;
  if (verb === 'create') {
    const nameWasFree = succeeded(request) || !state || state.phase === 'gone';
    return nameWasFree && body?.data ? { ...body.data, phase: 'live', ...written() } : undefined;
  }
  if (!state || state.phase === 'gone') return undefined;
  if (verb === 'delete')
    return { ...state, phase: final ? 'gone' : 'terminating', deletedAt: state.deletedAt ?? received, ...span };
  return finalizers === null ? { ...state, phase: 'gone', abandoned: true, ...span } : { ...state, ...written(state) };
}

const protectsDuring = (request: Request, { received, completed }: Pick<Request, 'received' | 'completed'>) =>
  succeeded(request) &&
  Boolean(request.body?.metadata?.finalizers?.length) &&
  request.received < completed &&
  received < request.completed;

/** Every state that a name's sources have been in, from the requests that the source's server has audited. */
export function timelineOf(requests: Request[]): SourceState[] {
  const states: SourceState[] = [];
  for (const request of requests) {
    const last = states.at(-1);
    let next = after(last, request);
    if (!next) continue;
    if (request.final) {
      // A source that came and went without ever getting the finalizer does not change what its predecessor is owed.
      const ended = states.findLastIndex(({ phase }) => phase === 'gone');
      const previous = states[ended];
      const life = { received: states[ended + 1]?.from ?? 0, completed: request.completed };
      const unseen = !requests.some((other) => protectsDuring(other, life));
      if (previous?.outran && unseen) next = { ...previous, from: next.from, until: next.until };
      else next.outran = requests.some((other) => protectsDuring(other, request));
    }
    if (last) last.until = request.completed;
    states.push({ ...next, certainFrom: succeeded(request) ? request.completed : undefined });
  }
  return states;
}

/** The states that the source may have been in at some moment of that span. */
export const statesDuring = (timeline: SourceState[], from: number, until: number): SourceState[] =>
  timeline.filter((state) => state.from <= until && from <= state.until);
