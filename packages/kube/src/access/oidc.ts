import { once } from 'node:events';
import { accessSync, constants, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { parseJson } from '../json.ts';
import { type Fields, isFields } from '../object.ts';
import { type Entry, readDocument, readPem } from './kubeconfig.ts';
import { bearer, type LoginSource } from './login.ts';
import { Pool } from './pool.ts';
import { type AuthProvider, Kubeconfig, type User } from './schema.ts';
import { basicAuthorization } from './tunnel.ts';

type Config = NonNullable<AuthProvider['config']>;

const RENEW_EARLY_MS = 10_000;
const TIMEOUT_MS = 15_000;

/** When to stop using an ID token. One that cannot be read has expired. */
function expiryOf(idToken = ''): number {
  try {
    return (
      JSON.parse(Buffer.from(idToken.split('.')[1] ?? '', 'base64url').toString()).exp * 1000 - RENEW_EARLY_MS || 0
    );
  } catch {
    return 0;
  }
}

async function ask(
  pool: Pool,
  address: string,
  form?: Record<string, string>,
  authorization?: string,
): Promise<Fields> {
  const url = new URL(address);
  const request = pool.request(form ? 'POST' : 'GET', url, `${url.pathname}${url.search}`, {
    ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
    ...(authorization && { authorization }),
  });
  const timer = setTimeout(() => request.destroy(new Error(`no answer within ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
  request.on('close', () => clearTimeout(timer)).on('error', () => {});
  request.end(form && new URLSearchParams(form).toString());
  const [reply] = (await once(request, 'response')) as [IncomingMessage];
  const body = await text(reply);
  if (reply.statusCode !== 200) throw new Error(`${url.host} answered ${reply.statusCode}`);
  const answer = parseJson(body);
  return isFields(answer) ? answer : {};
}

async function refreshTokens(config: Config, user: Entry<User>): Promise<Config> {
  const { 'idp-issuer-url': issuer, 'client-id': id, 'client-secret': secret = '', 'refresh-token': token } = config;
  if (!issuer || !id || !token) throw new Error('that needs a refresh-token, an idp-issuer-url and a client-id');
  const ca = readPem(user, config['idp-certificate-authority'], config['idp-certificate-authority-data']);
  const pool = new Pool({ ca });
  const discovery = await ask(pool, `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
  const endpoint = String(discovery.token_endpoint);
  const grant = { grant_type: 'refresh_token', refresh_token: token };
  // Providers take the client's credentials either in a header or in the form.
  const granted = await ask(
    pool,
    endpoint,
    grant,
    basicAuthorization(encodeURIComponent(id), encodeURIComponent(secret)),
  )
    .catch(() => ask(pool, endpoint, { ...grant, client_id: id, ...(secret && { client_secret: secret }) }))
    .finally(() => pool.dropIdleConnections());
  if (typeof granted.id_token !== 'string') throw new Error('the provider returned no id_token');
  return { 'id-token': granted.id_token, 'refresh-token': String(granted.refresh_token || token) };
}

/** A refresh token may be good for one use only, so kubectl needs the new one too. A read-only file stays as it is. */
function saveTokens(tokens: Config, { file, name }: Entry<User>): void {
  try {
    accessSync(file, constants.W_OK);
  } catch {
    return;
  }
  const document = readDocument(file);
  const index = Kubeconfig.parse(document?.toJS() ?? {}).users?.findIndex((user) => user.name === name) ?? -1;
  if (!document || index < 0) return;
  for (const [key, value] of Object.entries(tokens))
    document.setIn(['users', index, 'user', 'auth-provider', 'config', key], value);
  writeFileSync(file, document.toString({ lineWidth: 0 }));
}

/** kubectl's `oidc` auth provider. */
export function oidcProvider({ config: written = {} }: AuthProvider, user: Entry<User>): LoginSource {
  const config = { ...written };
  return async () => {
    if (Date.now() >= expiryOf(config['id-token'])) {
      const tokens = await refreshTokens(config, user).catch((error: Error) => {
        throw new Error(`cannot renew the id-token of the user "${user.name}": ${error.message}`);
      });
      Object.assign(config, tokens);
      saveTokens(tokens, user);
    }
    return { authorization: bearer(config['id-token']), expires: expiryOf(config['id-token']) };
  };
}
