import { readFileSync } from 'node:fs';
import type { BusFlags } from '@kascade/runtime';
import { type Authenticator, type ConnectionOptions, credsAuthenticator, usernamePasswordAuthenticator } from 'nats';

function authenticatorOf({ natsCreds, natsUser, natsPasswordFile }: BusFlags, url: URL): Authenticator | undefined {
  if (natsCreds) return credsAuthenticator(() => readFileSync(natsCreds));
  const user = natsUser ?? decodeURIComponent(url.username);
  const password = () =>
    natsPasswordFile ? readFileSync(natsPasswordFile, 'utf8').trim() : decodeURIComponent(url.password);
  return user ? usernamePasswordAuthenticator(user, password) : undefined;
}

function parseUrl(text: string): URL {
  const url = text.includes('://') ? text.trim() : `nats://${text.trim()}`;
  if (!URL.canParse(url)) throw new Error('--nats-url is no URL: write it as nats://HOST:4222');
  return new URL(url);
}

/** Credentials and certificates are read from their files at each connection, so they can rotate. */
export function connectionOptions(flags: BusFlags): ConnectionOptions & { servers: string[] } {
  const [first = '', ...others] = flags.natsUrl.split(',');
  const url = parseUrl(first);
  const { natsCa: caFile, natsCert: certFile, natsKey: keyFile } = flags;
  // A file that is missing is a mistake to name now, not an outage to wait out.
  for (const path of [flags.natsCreds, flags.natsPasswordFile, caFile, certFile, keyFile]) if (path) readFileSync(path);
  return {
    servers: [url, ...others.map(parseUrl)].map(({ host }) => host),
    authenticator: authenticatorOf(flags, url),
    tls: caFile || certFile || url.protocol === 'tls:' ? { caFile, certFile, keyFile } : undefined,
    timeout: 5000,
    pingInterval: 5000,
    reconnectTimeWait: 250,
    ignoreAuthErrorAbort: true,
    noAsyncTraces: true,
  };
}
