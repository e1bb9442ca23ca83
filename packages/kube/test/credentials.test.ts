import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { Credentials } from '../src/access/credentials.ts';

const directory = mkdtempSync(join(tmpdir(), 'kascade-credentials-'));
const kubeconfig = join(directory, 'kubeconfig');
afterAll(() => rmSync(directory, { recursive: true }));
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function write({
  current = 'east',
  server = 'https://east.invalid',
  cluster = {},
  user = 'east',
  login = { token: 'east-1' },
} = {}) {
  const config = {
    'current-context': current,
    clusters: [
      { name: 'east', cluster: { server, ...cluster } },
      { name: 'west', cluster: { server: 'https://west.invalid' } },
    ],
    users: [
      { name: 'east', user: login },
      { name: 'west', user: { token: 'west-1' } },
      { name: 'unused', user: { tokenFile: 'missing' } },
    ],
    contexts: [
      { name: 'east', context: { cluster: 'east', user } },
      { name: 'west', context: { cluster: 'west', user: 'west' } },
    ],
  };
  writeFileSync(kubeconfig, stringify(config));
}

test('a token rotates, and a switch of the current context is not followed', async () => {
  write();
  const credentials = new Credentials({ kubeconfig });
  write({ current: 'west', login: { token: 'east-2' } });
  expect((await credentials.material()).headers).toEqual({ Authorization: 'Bearer east-2' });
});

test("another server's token is not taken up", async () => {
  write();
  const credentials = new Credentials({ kubeconfig });
  write({ server: 'https://north.invalid', login: { token: 'north-1' } });
  expect((await credentials.material()).headers).toEqual({ Authorization: 'Bearer east-1' });
});

test.each([
  ['plain HTTP marked as insecure', { server: 'http://east.invalid', cluster: { 'insecure-skip-tls-verify': 'yes' } }],
  [
    'the auth-provider gcp',
    { login: { 'auth-provider': { name: 'gcp', config: { 'access-token': 'east-1', expiry: '2999-01-01' } } } },
  ],
])('beyond kubectl, a token is sent with %s', async (_name, written) => {
  write(written);
  expect((await new Credentials({ kubeconfig }).material()).headers).toEqual({ Authorization: 'Bearer east-1' });
});

test('a plugin that hangs is ended', async () => {
  write({ login: { exec: { command: 'sleep', args: ['1000'], interactiveMode: 'Never' } } });
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const material = new Credentials({ kubeconfig }).material();
  vi.runAllTimers();
  await expect(material).rejects.toThrow('the credential plugin sleep gave no answer within 30 s');
});

test('a missing file is named, if the flag names it or KUBECONFIG has no other', () => {
  const missing = join(directory, 'missing');
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '');
  vi.stubEnv('KUBECONFIG', missing);
  expect(() => new Credentials({})).toThrow(`KUBECONFIG is ${missing}, and no such file exists`);
  expect(() => new Credentials({ kubeconfig: missing })).toThrow(`cannot read the kubeconfig ${missing}`);
});

test.each(['east.invalid:6443', '192.0.2.1:6443', 'https://'])('the server %s is refused beside a CA', (server) => {
  write({ server, cluster: { 'certificate-authority': 'ca.crt' } });
  expect(() => new Credentials({ kubeconfig })).toThrow(`the server of the context "east" in ${kubeconfig} is no URL`);
});

test('a user that is not defined is named', () => {
  write({ user: 'nobody' });
  expect(() => new Credentials({ kubeconfig })).toThrow('names the user "nobody", which is not defined');
});

test('a tokenFile is read beside the kubeconfig, and a further document is ignored', async () => {
  write({ login: { tokenFile: 'token' } });
  appendFileSync(kubeconfig, '---\n');
  writeFileSync(join(directory, 'token'), 'from-file\r\n');
  expect((await new Credentials({ kubeconfig }).material()).headers).toEqual({ Authorization: 'Bearer from-file' });
});

test.each([
  ['', 'has no current-context'],
  [Buffer.from('\ufeffa: b', 'utf16le'), 'no YAML or JSON object in UTF-8'],
  ['users: [\ntoken: hunter2', /^cannot read the kubeconfig (?!.*hunter2)/s],
])('the file %j is refused', (text, message) => {
  writeFileSync(kubeconfig, text);
  expect(() => new Credentials({ kubeconfig })).toThrow(message);
});

test.each([
  ['a BOM', (text) => `\ufeff${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['bare CRs', (text) => text.replaceAll('\n', '\r')],
])('a file with %s is read', (_name, saved) => {
  write();
  writeFileSync(kubeconfig, saved(readFileSync(kubeconfig, 'utf8')));
  expect(new Credentials({ kubeconfig }).server).toBe('https://east.invalid');
});

test('overrides replace the server and the CA, also when the file is read again', async () => {
  const caFile = join(directory, 'other-ca.crt');
  writeFileSync(caFile, rootCertificates[0]);
  write({ cluster: { 'certificate-authority': 'missing.crt' } });
  const credentials = new Credentials({ kubeconfig, overrides: { server: 'north.invalid:6443', caFile } });
  write({ login: { token: 'east-2' } });
  const { headers, pool } = await credentials.material();
  expect(credentials.server).toBe('https://north.invalid:6443');
  expect([headers.Authorization, pool.options.ca]).toEqual(['Bearer east-2', rootCertificates[0]]);
});
