import { once } from 'node:events';
import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { isIP, type Socket } from 'node:net';
import { hostOf, joinHostPort, portOf } from './proxy.ts';

const TIMEOUT_MS = 10_000;

export const basicAuthorization = (user = '', password = ''): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

export const isSocks = (proxy: URL): boolean => proxy.protocol.startsWith('socks');

export function proxyHeaders({ username, password }: URL): OutgoingHttpHeaders {
  if (!username && !password) return {};
  return { 'proxy-authorization': basicAuthorization(decodeURIComponent(username), decodeURIComponent(password)) };
}

/** Where to send a request for the proxy itself. Node would check its certificate against the `host` header. */
export const proxyAddress = (proxy: URL): RequestOptions => ({
  protocol: proxy.protocol,
  hostname: hostOf(proxy),
  port: portOf(proxy),
  servername: isIP(hostOf(proxy)) ? '' : proxy.hostname,
});

async function throughHttp(proxy: URL, server: URL, tls: RequestOptions): Promise<Socket> {
  const target = joinHostPort(hostOf(server), portOf(server));
  const request = (proxy.protocol === 'https:' ? https : http).request({
    ...tls,
    ...proxyAddress(proxy),
    method: 'CONNECT',
    path: target,
    headers: { host: target, connection: 'keep-alive', ...proxyHeaders(proxy) },
    agent: false,
  });
  const timer = setTimeout(() => request.destroy(new Error(`no answer within ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
  const answered = once(request.end(), 'connect').finally(() => clearTimeout(timer));
  const [reply, socket] = (await answered) as [IncomingMessage, Socket];
  if (reply.statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`${reply.statusCode} ${http.STATUS_CODES[reply.statusCode ?? 0]}`);
}

/** As in Go, the proxy resolves the server's name. */
async function throughSocks(proxy: URL, server: URL): Promise<Socket> {
  const { default: socks } = await import('socks');
  const [userId, password] = [proxy.username, proxy.password].map(decodeURIComponent);
  const connecting = socks.SocksClient.createConnection({
    command: 'connect',
    proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), userId, password },
    destination: { host: hostOf(server), port: portOf(server) },
    timeout: TIMEOUT_MS,
  });
  // The library's error carries its options, and so the password.
  return (await connecting.catch(({ message }: Error) => Promise.reject(new Error(message)))).socket;
}

/** A connection to a server by way of a proxy. `tls` is for the proxy itself. */
export function openTunnel(proxy: URL, server: URL, tls: RequestOptions): Promise<Socket> {
  return (isSocks(proxy) ? throughSocks(proxy, server) : throughHttp(proxy, server, tls)).catch((error: Error) => {
    throw new Error(`the proxy ${proxy.host} did not connect: ${error.message}`);
  });
}
