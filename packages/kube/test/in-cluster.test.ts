import fs from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Credentials } from '../src/credentials.ts';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount/';
let mounted: Record<string, string>;

// The kubelet's path is fixed, so the files are stood in for.
beforeEach(() => {
  mounted = { token: 'first', 'ca.crt': 'the CA', namespace: 'kascade-system' };
  const read = fs.readFileSync;
  vi.spyOn(fs, 'readFileSync').mockImplementation((path, options) =>
    String(path).startsWith(ACCOUNT) ? Buffer.from(mounted[String(path).slice(ACCOUNT.length)]) : read(path, options),
  );
  vi.stubEnv('KUBECONFIG', '');
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '::1');
  vi.stubEnv('KUBERNETES_SERVICE_PORT', '443');
  vi.useFakeTimers({ toFake: ['Date'] });
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const tokenOf = async (credentials) => (await credentials.material()).headers.Authorization;

test("a pod uses its ServiceAccount's token and CA", async () => {
  const credentials = new Credentials({});
  expect(credentials.server).toBe('https://[::1]:443');
  expect(await tokenOf(credentials)).toBe('Bearer first');
  expect(String((await credentials.material()).agent.options.ca)).toBe('the CA');
});

test('a rotated token is used after a 401, and otherwise within two minutes', async () => {
  const credentials = new Credentials({});
  await credentials.material();
  mounted.token = 'second';
  credentials.reject();
  expect(await tokenOf(credentials)).toBe('Bearer second');

  mounted.token = 'third';
  vi.setSystemTime(Date.now() + 120_000);
  expect(await tokenOf(credentials)).toBe('Bearer third');
});
