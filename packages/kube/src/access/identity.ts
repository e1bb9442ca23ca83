import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import { execPlugin } from './exec-plugin.ts';
import { type ChosenContext, type Entry, pathIn, readPem } from './kubeconfig.ts';
import { bearer, type Login, type LoginSource } from './login.ts';
import { oidcProvider } from './oidc.ts';
import type { AuthProvider, User } from './schema.ts';
import { basicAuthorization } from './tunnel.ts';

const LEGACY_TOKEN_MS = 30_000;

/** The file wins, since that is how a token rotates. */
function tokenOf(user: Entry<User>): string | undefined {
  const file = user.tokenFile ?? user['token-file'];
  try {
    return (file && readFileSync(pathIn(user, file), 'utf8').trim()) || user.token;
  } catch (error) {
    if (user.token) return user.token;
    throw error;
  }
}

/** The credentials that the kubeconfig itself holds or points to. */
export function writtenLogin(user: Entry<User>): Login {
  const cert = readPem(user, user['client-certificate'], user['client-certificate-data']);
  const key = cert && readPem(user, user['client-key'], user['client-key-data']);
  if (cert && !key) throw new Error('the client certificate has no key');
  const basic = user.username && basicAuthorization(user.username, user.password);
  return { authorization: bearer(tokenOf(user)) ?? basic, cert, key };
}

/** `gcp` and `azure`, which kubectl has dropped. The JavaScript client knows them, and is loaded for them alone. */
function legacyProvider(written: AuthProvider): LoginSource {
  // The client keeps its token in there.
  const authProvider = structuredClone(written);
  return async () => {
    const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
    const config = new KubeConfig();
    config.loadFromClusterAndUser(
      { name: 'any', server: 'https://', skipTLSVerify: false },
      { name: 'any', authProvider },
    );
    const options: { headers: Record<string, string> } = { headers: {} };
    await config.applyToHTTPSOptions(options);
    if (!options.headers.Authorization) throw new Error(`the auth-provider "${authProvider.name}" gave no token`);
    return { authorization: options.headers.Authorization, expires: Date.now() + LEGACY_TOKEN_MS };
  };
}

/** As with kubectl, a plugin is not run for a user who has credentials already. */
export function loginSourceOf(context: ChosenContext, written: Login, ca?: string): LoginSource | undefined {
  const { user } = context;
  if (!user || written.authorization) return undefined;
  if (user.exec) return written.cert ? undefined : execPlugin(user.exec, user, context, ca);
  const provider = user['auth-provider'];
  return provider && (provider.name === 'oidc' ? oidcProvider(provider, user) : legacyProvider(provider));
}

/** Header names hold few characters, and the server reads them in lower case. */
const escapeKey = (key: string) =>
  encodeURIComponent(key).replace(/[()]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);

/** Node writes a header one byte for each character, and the server reads it as UTF-8. */
const asBytes = (value: string) => Buffer.from(value).toString('latin1');

export function impersonationHeaders(user: User = {}): OutgoingHttpHeaders {
  const { as, 'as-uid': uid, 'as-groups': groups = [], 'as-user-extra': extra = {} } = user;
  const wanted: [string, string[]][] = [
    ['User', as ? [as] : []],
    ['Uid', uid ? [uid] : []],
    ['Group', groups],
    ...Object.entries(extra).map(([key, values]): [string, string[]] => [`Extra-${escapeKey(key)}`, values]),
  ];
  const given = wanted.filter(([, values]) => values.length > 0);
  if (given.length > 0 && !as) throw new Error('as-uid, as-groups and as-user-extra need a user under "as"');
  return Object.fromEntries(given.map(([name, values]) => [`Impersonate-${name}`, values.map(asBytes)]));
}
