import type { Calls, Problem } from '@kascade/console';
import { revivePrintable } from '../ui/printable.ts';

export type CallName = keyof Calls;
export type RequestOf<Name extends CallName> = Parameters<Calls[Name]['answer']>[0];
export type ReportOf<Name extends CallName> = Awaited<ReturnType<Calls[Name]['answer']>>;

export class CallError extends Error {
  constructor(
    readonly code: Problem['code'] | 'disconnected',
    message: string,
  ) {
    super(message);
  }
}

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: CallError;
  }
}

/** Local storage belongs to one origin, port included, and is shared by its tabs. */
const SESSION = 'kascade-session';

async function post<Report>(name: string, request: unknown, signal?: AbortSignal): Promise<Report> {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${localStorage.getItem(SESSION)}` };
  const disconnected = () => Promise.reject(new CallError('disconnected', 'the console does not answer'));
  const body = JSON.stringify(request);
  const reply = await fetch(`/api/${name}`, { method: 'POST', headers, body, signal }).catch(disconnected);
  const answer = await reply
    .text()
    .then((text) => JSON.parse(text, revivePrintable))
    .catch(disconnected);
  if (!reply.ok) throw new CallError(answer.code, answer.message);
  return answer;
}

export const call = <Name extends CallName>(name: Name, request: RequestOf<Name>, signal?: AbortSignal) =>
  post<ReportOf<Name>>(name, request, signal);

/** Trades the address's token, if it has one, for a session, and takes it out of the address. */
export async function openSession(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  history.replaceState(history.state, '', location.pathname + location.search);
  // A token that is used up does no harm where an earlier session holds. If none does, the first call says so.
  const opened = await post<{ session: string }>('session', { token }).catch(() => undefined);
  if (opened) localStorage.setItem(SESSION, opened.session);
}
