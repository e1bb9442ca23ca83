import { rootCertificates } from 'node:tls';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Credentials } from '../src/access/credentials.ts';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const mounted = vi.hoisted(() => new Map<string, string>());

// The kubelet's path is fixed, so the files are stood in for.
vi.mock('node:fs', async (original) => ({ ...(await original()), readFileSync: (path) => mounted.get(path) }));
const mount = (name, text) => mounted.set(`${ACCOUNT}/${name}`, text);

beforeEach(() => {
  mount('token', 'first');
  mount('ca.crt', rootCertificates[0]);
  vi.stubEnv('KUBECONFIG', '');
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '::1');
  vi.stubEnv('KUBERNETES_SERVICE_PORT', '443');
  vi.useFakeTimers({ toFake: ['Date'] });
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

const tokenOf = async (credentials) => (await credentials.material()).headers.Authorization;

test("a pod uses its ServiceAccount's token and CA", async () => {
  const credentials = new Credentials({});
  expect(credentials.server).toBe('https://[::1]:443');
  expect(await tokenOf(credentials)).toBe('Bearer first');
  expect((await credentials.material()).pool.options.ca).toBe(rootCertificates[0]);
});

test('a rotated token is used after a 401, and otherwise within 30 s', async () => {
  const credentials = new Credentials({});
  const first = await credentials.material();
  mount('token', 'second');
  credentials.reject(first);
  expect(await tokenOf(credentials)).toBe('Bearer second');

  mount('token', 'third');
  vi.setSystemTime(Date.now() + 30_000);
  expect(await tokenOf(credentials)).toBe('Bearer third');
});
