import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@kascade/kube';
import { afterAll, afterEach, beforeAll, describe, expect, inject, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { issueCertificate } from '../src/access/certificates.ts';
import { Peers } from '../src/access/peers.ts';
import { runKascade, runProgram, uniqueName } from '../src/index.ts';

const servers = inject('servers');
const dir = join(servers.dir, uniqueName('kubeconfigs'));
const peers = new Peers();
const port: Record<string, number> = {};
const pairs = {};

/** Prints $STATUS, or else a token made of its arguments and what it was told. Counts its runs in $RUNS. */
const PLUGIN = `#!/bin/sh
echo run >> "\${RUNS:-/dev/null}"
token=$(printf '%s' "[\\"$*\\",$KUBERNETES_EXEC_INFO]" | base64 | tr -d '\\n')
printf '{"kind":"ExecCredential","apiVersion":"client.authentication.k8s.io/%s","status":%s}' \\
  "\${VERSION:-v1}" "\${STATUS:-"{\\"token\\":\\"$token\\"}"}"
`;

const exec = (more = {}, env = {}) => ({
  exec: {
    apiVersion: 'client.authentication.k8s.io/v1',
    command: './bin/plugin',
    interactiveMode: 'IfAvailable',
    env: Object.entries(env).map(([name, value]) => ({ name, value })),
    ...more,
  },
});
const returning = (status, env = {}) => exec({}, { STATUS: JSON.stringify(status), ...env });

function write(cluster = {}, user = {}) {
  const path = join(dir, uniqueName('kubeconfig'));
  const config = {
    'current-context': 'it',
    clusters: [
      {
        name: 'it',
        cluster: { server: `https://127.0.0.1:${port.secure}`, 'certificate-authority': 'ca.crt', ...cluster },
      },
    ],
    users: [{ name: 'it', user }],
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
  };
  writeFileSync(path, stringify(config));
  return path;
}

const kubectl = (KUBECONFIG) =>
  runProgram(servers.kubectl, ['get', '--raw', '/who', '--cache-dir', join(dir, 'cache')], { env: { KUBECONFIG } });
const ask = (client) => client.request('GET', '/who');

/** What the server and the proxies saw of kubectl, which must be what they saw of Kascade. */
async function seenOfBoth(paths, decode = (seen) => seen) {
  const proxied = () => [...new Set(peers.proxied.splice(0))].filter((line) => !line.includes('/version'));
  proxied();
  const { code, stdout, stderr } = await kubectl(paths);
  expect(code, stderr).toBe(0);
  const theirs = { ...decode(JSON.parse(stdout)), proxied: proxied() };
  vi.stubEnv('KUBECONFIG', paths);
  expect({ ...decode(await ask(Client.from({}))), proxied: proxied() }).toEqual(theirs);
  return theirs;
}

beforeAll(async () => {
  mkdirSync(join(dir, 'bin'), { recursive: true });
  writeFileSync(join(dir, 'bin/plugin'), PLUGIN, { mode: 0o755 });
  writeFileSync(join(dir, 'token'), 'from-file\n');
  writeFileSync(join(dir, 'garbage'), 'no certificate');
  pairs.ca = await issueCertificate(dir, 'ca');
  pairs.client = await issueCertificate(dir, 'client');
  // 0.0.0.0 leads to loopback too, but is not exempt from the environment's proxy.
  pairs.server = await issueCertificate(dir, 'server', {
    issuer: 'ca',
    hosts: 'IP:127.0.0.1,IP:0.0.0.0,DNS:localhost',
  });
  port.secure = await peers.mirror(pairs.server);
  port.named = await peers.mirror(await issueCertificate(dir, 'named', { issuer: 'ca', hosts: 'DNS:api.test' }));
  port.plain = await peers.mirror();
  port.proxy = await peers.httpProxy();
  port.secureProxy = await peers.httpProxy(pairs.server);
  port.socks = await peers.socksProxy();
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => peers.close());

const token = { token: 'one' };
const withToken = { authorization: 'Bearer one' };
const certificate = { 'client-certificate': 'client.crt', 'client-key': 'client.key' };

describe('as with kubectl', () => {
  test.each([
    ['a token file wins over a token', () => ({ ...token, tokenFile: 'token' }), { authorization: 'Bearer from-file' }],
    ['a token stands in for a missing file', () => ({ ...token, tokenFile: 'missing' }), withToken],
    ['a password', () => ({ username: 'a', password: 'b' }), { authorization: `Basic ${btoa('a:b')}` }],
    ['a certificate in files', () => certificate, { certificate: 'client' }],
    [
      'an inline certificate',
      () => ({ 'client-certificate-data': btoa(pairs.client.cert), 'client-key-data': btoa(pairs.client.key) }),
      { certificate: 'client' },
    ],
    [
      'all of impersonation',
      () => ({
        ...token,
        as: 'zoë',
        'as-uid': '7',
        'as-groups': ['a', 'b,c'],
        'as-user-extra': { 'x.io/(y)': ['1', '2'] },
      }),
      {
        ...withToken,
        'impersonate-user': 'zoë',
        'impersonate-uid': '7',
        'impersonate-group': 'a|b,c',
        'impersonate-extra-x.io/(y)': '1|2',
      },
    ],
    ['nulls', () => ({ ...token, exec: null, 'as-groups': null, tokenFile: '' }), withToken],
    ["a plugin's token", () => returning(token), withToken],
    [
      "a plugin's certificate",
      () => returning({ clientCertificateData: pairs.client.cert, clientKeyData: pairs.client.key }),
      { certificate: 'client' },
    ],
    ['a token wins over a plugin', () => ({ ...token, ...exec({ command: './missing' }) }), withToken],
    ['so does a certificate', () => ({ ...certificate, ...exec({ command: './missing' }) }), { certificate: 'client' }],
  ])('%s', async (_, user, claims) => {
    expect(await seenOfBoth(write({}, user()))).toEqual({ ...claims, proxied: [] });
  });

  test.each([
    [
      'tls-server-name',
      () => ({ server: `https://127.0.0.1:${port.named}`, 'tls-server-name': 'api.test' }),
      withToken,
    ],
    ["a CA that is the server's own certificate", () => ({ 'certificate-authority': 'server.crt' }), withToken],
    ['no check', () => ({ 'certificate-authority': null, 'insecure-skip-tls-verify': true }), withToken],
    ['plain HTTP, which gets no credentials', () => ({ server: `http://127.0.0.1:${port.plain}` }), {}],
    ['no scheme', () => ({ server: `127.0.0.1:${port.plain}`, 'certificate-authority': null }), {}],
  ])('a cluster with %s', async (_, cluster, claims) => {
    expect(await seenOfBoth(write(cluster(), token))).toEqual({ ...claims, proxied: [] });
  });

  test('KUBECONFIG may name a missing file, and the first to define a name wins', async () => {
    const paths = [join(dir, 'missing'), write({}, token), '', write({}, { token: 'two' })];
    expect(await seenOfBoth(paths.join(':'))).toMatchObject(withToken);
  });

  test.each([
    ['v1', { args: ['a b', 'c'], provideClusterInfo: true }],
    ['v1beta1', { command: 'plugin', interactiveMode: undefined, args: null }],
  ])('a %s plugin gets its arguments and KUBERNETES_EXEC_INFO', async (VERSION, more) => {
    vi.stubEnv('PATH', `${process.env.PATH}:${join(dir, 'bin')}`);
    const apiVersion = `client.authentication.k8s.io/${VERSION}`;
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'it', count: 1 } }];
    const path = write({ extensions, 'tls-server-name': 'localhost' }, exec({ apiVersion, ...more }, { VERSION }));
    const { told } = await seenOfBoth(path, ({ authorization }) => ({
      told: JSON.parse(atob(authorization.slice(7))),
    }));
    expect(told).toMatchObject([more.args?.join(' ') ?? '', { apiVersion, spec: { interactive: false } }]);
    expect(told[1].spec.cluster?.config).toEqual(more.provideClusterInfo && extensions[0].extension);
  });

  test.each([
    ['http://a%40b:c@127.0.0.1:{proxy}', 'https://localhost:{secure}', 'CONNECT localhost:{secure} a@b:c'],
    ['https://127.0.0.1:{secureProxy}', 'https://localhost:{secure}', 'CONNECT localhost:{secure}'],
    ['socks5://127.0.0.1:{socks}', 'https://localhost:{secure}', 'SOCKS localhost:{secure}'],
    ['http://a:b@127.0.0.1:{proxy}', 'http://localhost:{plain}', 'GET http://localhost:{plain}/who a:b'],
    ['socks5://127.0.0.1:{socks}', 'http://localhost:{plain}', 'SOCKS localhost:{plain}'],
  ])('the proxy-url %s leads to %s, whatever NO_PROXY says', async (...written) => {
    const [proxy, server, line] = written.map((it) => it.replace(/{(\w+)}/g, (_, name) => port[name]));
    vi.stubEnv('NO_PROXY', '*');
    expect((await seenOfBoth(write({ server, 'proxy-url': proxy }, token))).proxied).toEqual([line]);
  });

  test.each([
    ['HTTPS_PROXY', '0.0.0.0', '', 1],
    ['https_proxy', '0.0.0.0', 'example.com,0.0.0.0:1', 1],
    ['HTTPS_PROXY', '0.0.0.0', 'example.com, 0.0.0.0/8', 0],
    ['HTTPS_PROXY', '127.0.0.1', '', 0],
    ['HTTP_PROXY', '0.0.0.0', '', 0],
  ])('with %s, the server %s and NO_PROXY=%j, %i connection is proxied', async (variable, host, exceptions, count) => {
    for (const name of ['HTTPS_PROXY', 'https_proxy', 'no_proxy']) vi.stubEnv(name, '');
    vi.stubEnv(variable, `127.0.0.1:${port.proxy}`);
    vi.stubEnv('NO_PROXY', exceptions);
    expect((await seenOfBoth(write({ server: `https://${host}:${port.secure}` }, token))).proxied).toHaveLength(count);
  });

  test.each([
    ['a CA that is no certificate', { 'certificate-authority': 'garbage' }, token, 'authority is no certificate'],
    ['a missing CA', { 'certificate-authority': 'missing' }, token, 'no such file'],
    ["another certificate's key", {}, { ...certificate, 'client-key': 'ca.key' }, 'are no pair'],
    ['a certificate without a key', {}, { 'client-certificate': 'client.crt' }, 'has no key'],
    ['groups without a user', {}, { ...token, 'as-groups': ['a'] }, 'need a user'],
    ['a proxy of an unknown kind', { 'proxy-url': 'ftp://a:secret@127.0.0.1' }, token, "no proxy's URL"],
  ])('%s is refused before any request', async (_, cluster, user, message) => {
    const kubeconfig = write(cluster, user);
    expect((await kubectl(kubeconfig)).code).toBe(1);
    expect(() => Client.from({ kubeconfig })).toThrow(new RegExp(`^(?!.*secret).*${message}.*"it" in ${kubeconfig}`));
  });

  test.each([
    ['another CA', () => ({ 'certificate-authority': 'client.crt' }), token, 'certificate'],
    ['another name', () => ({ 'tls-server-name': 'api.test' }), token, 'api.test'],
    ['a proxy that refuses', () => ({ 'proxy-url': `http://stranger:x@127.0.0.1:${port.proxy}` }), token, '407'],
    ['no plugin', () => ({}), exec({ command: 'kascade-no-plugin', installHint: 'Get it.' }), 'not installed. Get it.'],
    ['a plugin that fails', () => ({}), exec({ command: 'false' }), 'plugin false failed with exit code 1'],
    ['a plugin that returns nothing', () => ({}), returning({}), 'neither a token nor a certificate'],
    ['a plugin that prints a bare token', () => ({}), exec({ command: 'echo', args: ['x'] }), 'no ExecCredential'],
  ])('a request fails with %s', async (_, cluster, user, message) => {
    const kubeconfig = write(cluster(), user);
    expect((await kubectl(kubeconfig)).code).toBe(1);
    await expect(ask(Client.from({ kubeconfig }))).rejects.toThrow(message);
  });

  test('an expired OIDC token is renewed, and saved for the other to use', async () => {
    const jwt = (exp) => `e30.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.x`;
    const fresh = jwt(Math.round(Date.now() / 1000) + 3600);
    const grants = [];
    const provider = await peers.serve(async (request, response) => {
      if (request.method === 'POST') grants.push([request.headers.authorization, await text(request)]);
      const answer = { token_endpoint: `${issuer}/token`, access_token: 'a', id_token: fresh, refresh_token: 'second' };
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
    }, pairs.server);
    const issuer = `https://127.0.0.1:${provider}`;
    const config = {
      'idp-issuer-url': issuer,
      'idp-certificate-authority-data': btoa(pairs.ca.cert),
      'client-id': 'id',
      'client-secret': 'se/cret',
      'id-token': jwt(1),
      'refresh-token': 'first',
    };
    const [ours, theirs] = [1, 2].map(() => write({}, { 'auth-provider': { name: 'oidc', config } }));
    await ask(Client.from({ kubeconfig: ours }));
    for (const path of [ours, theirs]) {
      expect(await seenOfBoth(path)).toMatchObject({ authorization: `Bearer ${fresh}` });
      expect(parse(readFileSync(path, 'utf8')).users[0].user['auth-provider'].config['refresh-token']).toBe('second');
    }
    expect(grants).toEqual([grants[1], grants[1]]);
  });
});

test.each([
  ['once for a token that lasts', token, 1],
  ['again when its token has expired', { ...token, expirationTimestamp: '2020-01-01T00:00:00Z' }, 2],
])('a plugin is run %s, however many requests wait', async (_, status, runs) => {
  const RUNS = join(dir, uniqueName('runs'));
  const client = Client.from({ kubeconfig: write({}, returning(status, { RUNS })) });
  for (const _round of [1, 2]) await Promise.all([1, 2, 3].map(() => ask(client)));
  expect(readFileSync(RUNS, 'utf8')).toBe('run\n'.repeat(runs));
});

test('a plugin is run again after a 401', async () => {
  const client = Client.from({ kubeconfig: write({}, exec()) });
  vi.stubEnv('STATUS', '{"token":"revoked"}');
  await expect(ask(client)).rejects.toMatchObject({ code: 401 });
  vi.stubEnv('STATUS', JSON.stringify(token));
  expect(await ask(client)).toEqual(withToken);
});

test("a plugin's stderr reaches the user", async () => {
  const kubeconfig = write({}, exec({ command: 'sh', args: ['-c', 'echo Sign in first >&2; exit 3'] }));
  const { code, stderr } = await runKascade(['sync', 'any', '--agent', 'any', '--kubeconfig', kubeconfig]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^Sign in first\n.*the credential plugin sh failed with exit code 3/s);
});

test('a request does not outwait its time limit at a silent proxy', async () => {
  const client = Client.from({ kubeconfig: write({ 'proxy-url': `http://ignored:x@127.0.0.1:${port.proxy}` }, token) });
  await expect(client.request('GET', '/who', { timeoutMs: 100 })).rejects.toThrow('no answer within 0.1 s');
});

test('credentials do not follow a server with TLS to an address without', async () => {
  const client = Client.from({ kubeconfig: write({}, token) }).at(`http://127.0.0.1:${port.plain}`);
  await expect(ask(client)).rejects.toThrow('not sent');
});

test('a real server knows the user of a plugin, impersonated, over one tunnel', async () => {
  const { url, tls, tokens } = servers.source;
  const cluster = { server: url, 'certificate-authority': tls.certFile, 'proxy-url': `http://127.0.0.1:${port.proxy}` };
  const user = { ...returning({ token: tokens.agent }), as: 'zoë', 'as-groups': ['a', 'b'] };
  const client = Client.from({ kubeconfig: write(cluster, user) });
  const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  for (const _round of [1, 2]) {
    const { status } = await client.request('POST', `/apis/${body.apiVersion}/selfsubjectreviews`, { body });
    expect(status.userInfo).toEqual({ username: 'zoë', groups: ['a', 'b', 'system:authenticated'] });
  }
  expect(peers.proxied.filter((line) => line.includes(new URL(url).host))).toHaveLength(1);
});
