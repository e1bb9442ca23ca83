import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Credentials } from '../src/credentials.ts';

const directory = mkdtempSync(join(tmpdir(), 'kascade-credentials-'));
const kubeconfig = join(directory, 'kubeconfig');
afterAll(() => rmSync(directory, { recursive: true }));

function write({ current = 'east', server = 'https://east.invalid', user = 'east', login = { token: 'east-1' } } = {}) {
  const config = {
    'current-context': current,
    clusters: [
      { name: 'east', cluster: { server } },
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

test.each(['east.invalid:6443', '192.0.2.1:6443', 'https://'])('the server %s is refused', (server) => {
  write({ server });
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
  ['users: [\ntoken: hunter2', /^cannot read the kubeconfig (?!.*hunter2)/s],
])('the file %j is refused', (text, message) => {
  writeFileSync(kubeconfig, text);
  expect(() => new Credentials({ kubeconfig })).toThrow(message);
});

test.each([
  ['a BOM', (text) => `\ufeff${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
])('a file with %s is read', (_name, saved) => {
  write();
  writeFileSync(kubeconfig, saved(readFileSync(kubeconfig, 'utf8')));
  expect(new Credentials({ kubeconfig }).server).toBe('https://east.invalid');
});
