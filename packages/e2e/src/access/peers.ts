import { once } from 'node:events';
import http, { type IncomingMessage, type RequestListener } from 'node:http';
import https from 'node:https';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import type { KeyPair } from './certificates.ts';

const LOOPBACK = '127.0.0.1';

/** Whatever host a client names, it is joined to that port on loopback. */
const joinTo = (port: number, client: Duplex) => pipeline(client, connect(port, LOOPBACK), client, () => {});

/** What a client may meet on its way to an API, on loopback. Each method returns a port. */
export class Peers {
  /** One line for each connection or request that a proxy was asked for. */
  readonly proxied: string[] = [];
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();

  serve(listener: RequestListener, tls?: KeyPair): Promise<number> {
    const options = { ...tls, requestCert: true, rejectUnauthorized: false };
    return this.#listen(tls ? https.createServer(options, listener) : http.createServer(listener));
  }

  /** Answers every request with who its client claims to be, and with a 401 for the token `revoked`. */
  mirror(tls?: KeyPair): Promise<number> {
    return this.serve(({ headersDistinct, headers, socket }, response) => {
      const claims = Object.entries(headersDistinct).filter(([name]) => /^(authorization|impersonate-)/.test(name));
      const certificate = (socket as TLSSocket).getPeerCertificate?.().subject?.CN;
      const decoded = claims.map(([name, values = []]) => [
        decodeURIComponent(name),
        Buffer.from(values.join('|'), 'latin1').toString(),
      ]);
      response.writeHead(headers.authorization === 'Bearer revoked' ? 401 : 200, {
        'content-type': 'application/json',
      });
      response.end(JSON.stringify({ ...Object.fromEntries(decoded), certificate }));
    }, tls);
  }

  /** Refuses the user `stranger`, and leaves the user `ignored` waiting. */
  httpProxy(tls?: KeyPair): Promise<number> {
    const note = ({ method, url, headers }: IncomingMessage) => {
      const login = atob(headers['proxy-authorization']?.replace('Basic ', '') ?? '');
      this.proxied.push(`${method} ${url} ${login}`.trim());
      return login.split(':')[0];
    };
    const server = tls ? https.createServer(tls) : http.createServer();
    server.on('request', (request: IncomingMessage, response: http.ServerResponse) => {
      note(request);
      const { port, pathname: path } = new URL(request.url ?? '');
      http.get({ host: LOOPBACK, port, path, headers: request.headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
      );
    });
    server.on('connect', (request: IncomingMessage, client: Duplex) => {
      const user = note(request);
      if (user === 'ignored') return;
      if (user === 'stranger') return void client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      joinTo(Number(request.url?.split(':').at(-1)), client);
    });
    return this.#listen(server);
  }

  /** SOCKS 5 without a login, for clients that ask for a host by name. */
  socksProxy(): Promise<number> {
    const server = createServer((client) =>
      client.once('data', () => {
        client.write(Buffer.from([5, 0]));
        client.once('data', (request) => {
          const port = request.readUInt16BE(request.length - 2);
          this.proxied.push(`SOCKS ${request.subarray(5, -2)}:${port}`);
          client.write(Buffer.from([5, 0, 0, 1, 127, 0, 0, 1, 0, 0]));
          joinTo(port, client);
        });
      }),
    );
    return this.#listen(server);
  }

  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listen(server: Server): Promise<number> {
    this.#servers.push(server);
    server.on('connection', (socket) => this.#sockets.add(socket.on('error', () => {})));
    await once(server.listen(0, LOOPBACK), 'listening');
    return (server.address() as AddressInfo).port;
  }
}
