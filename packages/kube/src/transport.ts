import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Credentials, Material } from './access/credentials.ts';
import { isSecure } from './access/kubeconfig.ts';
import { parseJson } from './json.ts';

export interface HttpRequest {
  method: string;
  origin: URL;
  /** With its query, already escaped. */
  path: string;
  body?: string;
  contentType?: string;
  accept?: string;
  /** For the whole exchange, the reading of the body included. */
  timeoutMs: number;
  signal?: AbortSignal;
  deadline?: number;
}

const MAX_TRIES = 6;

function send({ headers, pool }: Material, request: HttpRequest): Promise<IncomingMessage> {
  const { method, origin, path, body, signal, timeoutMs } = request;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    if (request.deadline && Date.now() > request.deadline) throw new Error('not sent: the deadline has passed');
    let reply: IncomingMessage | undefined;
    const outgoing = pool.request(method, origin, path, {
      ...headers,
      accept: request.accept ?? 'application/json',
      'user-agent': 'kascade',
      // Without a length, a DELETE that is cut off after its headers is carried out with no preconditions.
      ...(body === undefined
        ? {}
        : { 'content-type': request.contentType ?? 'application/json', 'content-length': Buffer.byteLength(body) }),
    });
    const end = (error: Error) => {
      (reply ?? outgoing).destroy(error);
      // A request that still waits for its proxy reports nothing until that answers.
      reject(error);
    };
    const abort = () => end(signal?.reason);
    const timer = setTimeout(() => {
      // The idle connections may be dead too.
      pool.dropIdleConnections();
      end(new Error(`no answer within ${timeoutMs / 1000} s`));
    }, timeoutMs);
    signal?.addEventListener('abort', abort);
    outgoing.on('close', () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    });
    outgoing.on('error', reject);
    outgoing.on('response', (incoming) => {
      reply = incoming.setEncoding('utf8');
      resolve(reply);
    });
    // With a string, Node would write the headers in UTF-8 too.
    outgoing.end(body === undefined ? undefined : Buffer.from(body));
  });
}

/**
 * Sends a request and returns the reply with its body unread. A 429 is waited out for as long as Retry-After says,
 * and the caller keeps its slot meanwhile, so a throttling server slows the whole agent down. A 5xx may have been
 * carried out, so it is not sent again: its Retry-After holds the caller back.
 */
export async function open(credentials: Credentials, request: HttpRequest): Promise<IncomingMessage> {
  // kcp names its endpoints itself.
  if (request.origin.protocol === 'http:' && isSecure(credentials.server))
    throw new Error("not sent: the kubeconfig's server has TLS, and this address has none");
  for (let tries = 1; ; tries++) {
    const material = await credentials.material();
    const reply = await send(material, request);
    const throttled = reply.statusCode === 429;
    if (reply.statusCode === 401) credentials.reject(material);
    if ((reply.statusCode ?? 0) >= 500 && reply.headers['retry-after'])
      await sleep(retryAfterMs(reply), undefined, { signal: request.signal });
    if (!throttled && (reply.statusCode !== 401 || tries > 1)) return reply;
    reply.resume();
    if (throttled) await sleep(retryAfterMs(reply), undefined, { signal: request.signal });
    if (tries === MAX_TRIES) throw new Error(`throttled (429) ${tries} times in a row`);
  }
}

const retryAfterMs = (reply: IncomingMessage): number => Math.min(Number(reply.headers['retry-after']) || 1, 60) * 1000;

/** By events, which cost much less than an iterator. A reply that is cut off ends in an error. */
async function textOf(reply: IncomingMessage): Promise<string> {
  if (reply.destroyed) throw reply.errored ?? new Error('aborted');
  const chunks: string[] = [];
  await new Promise((resolve, reject) => {
    reply.on('data', (chunk) => chunks.push(chunk));
    reply.on('end', resolve);
    reply.on('error', reject);
  });
  // A connection that is kept open holds on to its first reply, and so to all that those listeners reach.
  return chunks.splice(0).join('');
}

/** The parsed body, or undefined if it is not JSON. */
export async function readBody(reply: IncomingMessage): Promise<unknown> {
  const body = await textOf(reply);
  return reply.headers['content-type']?.includes('json') && body ? parseJson(body) : undefined;
}

/** The JSON lines of a watch. A last line that is cut off is dropped. */
export async function readLines(reply: IncomingMessage, onLine: (value: unknown) => void): Promise<void> {
  let rest = '';
  for await (const chunk of reply) {
    const lines = (chunk as string).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) if (line) onLine(parseJson(line));
  }
}
