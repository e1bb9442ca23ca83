import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { Agent, createServer, request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { connect, type TLSSocket } from 'node:tls';
import { type ControlPlane, freePort } from '@kascade/sandbox';
import { parse, stringify } from 'yaml';

export interface ProxiedRequest {
  method: string;
  /** The path and the query. */
  url: string;
  headers: IncomingHttpHeaders;
  /** Empty if there is none. */
  body: string;
}

/** A body that is no string is sent as JSON. */
export interface Answer {
  status: number;
  headers?: OutgoingHttpHeaders;
  body?: string | object;
}

/**
 * `undefined` forwards the request, even if its client has gone meanwhile. An Answer keeps it from the server.
 * `'cut'` sends the server only the request line and the headers, as a client that dies there would,
 * and drops the client once the server has reacted.
 */
export type Verdict = Answer | 'cut' | undefined;
export type Interceptor = (request: ProxiedRequest) => Verdict | Promise<Verdict>;

export interface FaultProxy {
  readonly url: string;
  /** The path of a kubeconfig that leads through the proxy, with the agent's token. */
  readonly kubeconfig: string;
  /** Every request so far, in order of arrival, intercepted ones included. */
  readonly requests: ProxiedRequest[];
  intercept(handler: Interceptor | undefined): void;
  dropConnections(): void;
  /** The connections that exist stay open but pass nothing more, not even the server's close. New ones work. */
  freezeConnections(): void;
  close(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';
const CUT_AFTER_MS = 500;

/** Starts a reverse proxy that makes the faults a real API server will not. An unreachable server drops the client. */
export async function startProxy(
  controlPlane: Pick<ControlPlane, 'url' | 'kubeconfig' | 'tls' | 'tokens'>,
  { dir }: { dir: string },
): Promise<FaultProxy> {
  const [cert, key] = await Promise.all([readFile(controlPlane.tls.certFile), readFile(controlPlane.tls.keyFile)]);
  const upstream = { host: LOOPBACK, port: Number(new URL(controlPlane.url).port), ca: cert };
  const agent = new Agent({ keepAlive: true });
  const requests: ProxiedRequest[] = [];
  const connections = new Set<TLSSocket>();
  const frozen = new WeakSet<object>();
  const serving = new WeakMap<object, Promise<unknown>>();
  let interceptor: Interceptor | undefined;

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url = '/', headers, socket } = incoming;
    const body = await buffer(incoming);
    if (frozen.has(socket)) return;
    const request = { method, url, headers, body: body.toString() };
    requests.push(request);

    const verdict = await interceptor?.(request);
    if (verdict === 'cut') {
      await sendHeadOnly(incoming);
      if (!frozen.has(socket)) socket.destroy();
    } else if (verdict) {
      if (!frozen.has(socket)) answer(response, verdict);
    } else {
      await forward(incoming, body, response);
    }
  }

  async function forward(incoming: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    const { method, url: path, headers, socket } = incoming;
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      httpsRequest({ ...upstream, agent, method, path, headers }, resolve)
        .on('error', reject)
        .end(body);
    });
    if (socket.destroyed || frozen.has(socket)) return void reply.destroy();
    response.once('close', () => reply.destroy());
    response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
    for await (const chunk of reply) {
      if (frozen.has(socket)) return;
      response.write(chunk);
    }
    if (!frozen.has(socket)) response.end();
  }

  async function sendHeadOnly({ method, url, httpVersion, rawHeaders }: IncomingMessage): Promise<void> {
    const fields = rawHeaders.map((part, index) => (index % 2 === 0 ? `${part}: ` : `${part}\r\n`)).join('');
    const socket = connect(upstream);
    await once(socket, 'secureConnect');
    socket.write(`${method} ${url} HTTP/${httpVersion}\r\n${fields}\r\n`, 'latin1');
    // Closing at once would cancel a request that the server takes to be complete, and so hide the damage.
    socket.once('data', () => socket.end()).setTimeout(CUT_AFTER_MS, () => socket.end());
    await once(socket, 'close');
  }

  // Without the time-outs, only the client or the test ends a connection.
  const server = createServer({ cert, key, keepAliveTimeout: 0, requestTimeout: 0 }, (incoming, response) => {
    const { socket } = incoming;
    const served = serve(incoming, response).catch(() => frozen.has(socket) || socket.destroy());
    serving.set(socket, served);
  });
  // A body sent without Content-Length reads as a malformed second request. A real server carries out the first.
  server.on('clientError', async (_error, socket) => {
    await serving.get(socket);
    if (!frozen.has(socket)) socket.end(() => socket.destroy());
  });
  server.on('secureConnection', (socket) => {
    connections.add(socket);
    socket.once('close', () => connections.delete(socket));
  });
  const port = await freePort();
  await once(server.listen(port, LOOPBACK), 'listening');

  const url = `https://${LOOPBACK}:${port}`;
  const dropConnections = () => {
    for (const socket of connections) socket.destroy();
  };
  const config = parse(await readFile(controlPlane.kubeconfig, 'utf8'));
  config.clusters[0].cluster.server = url;
  config.users[0].user = { token: controlPlane.tokens.agent };
  const kubeconfig = join(dir, `proxy-${port}.kubeconfig`);
  await mkdir(dir, { recursive: true });
  await writeFile(kubeconfig, stringify(config));
  return {
    url,
    kubeconfig,
    requests,
    intercept(handler) {
      interceptor = handler;
    },
    dropConnections,
    freezeConnections() {
      for (const socket of connections) frozen.add(socket);
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.on('secureConnection', (socket) => socket.destroy());
      dropConnections();
      agent.destroy();
      await closed;
    },
  };
}

function answer(response: ServerResponse, { status, headers, body = '' }: Answer): void {
  const json = typeof body !== 'string';
  if (json) response.setHeader('content-type', 'application/json');
  response.writeHead(status, headers).end(json ? JSON.stringify(body) : body);
}
