import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { type AppOptions, createApp } from './app.ts';
import { Sessions } from './sessions.ts';

export interface ServeOptions extends Pick<AppOptions, 'calls' | 'pages' | 'readOnly'> {
  /** 0 takes a free one. */
  port: number;
  /** Given the address with its one-time token: at the start, and anew each time that a browser has used it. */
  onAddress(address: string): void;
}

const HOST = '127.0.0.1';

/** Resolves once it listens, on loopback, which it does until the signal aborts. */
export async function serve({ port, onAddress, ...options }: ServeOptions, signal: AbortSignal): Promise<void> {
  const sessions = new Sessions();
  // A browser sends no fragment to any server, so the token is in no request line and no Referer.
  const announce = () => onAddress(`http://${HOST}:${(server.address() as AddressInfo).port}/#token=${sessions.token}`);
  const app = createApp({ ...options, sessions, onSession: announce });
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  await once(server.listen({ port, host: HOST, signal }), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE' ? new Error(`the port ${port} is taken: choose another with --port`) : error;
  });
  signal.addEventListener('abort', () => server.closeAllConnections());
  announce();
}
