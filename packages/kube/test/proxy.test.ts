import { expect, test } from 'vitest';
import { proxyFromEnvironment } from '../src/access/proxy.ts';

test.each([
  ['api.example.com', '', true],
  ['api.example.com', '*', false],
  ['api.example.com', 'other.test, EXAMPLE.com', false],
  ['api.example.com', '.example.com', false],
  ['api.example.com', '*.example.com', false],
  ['example.com', 'example.com', false],
  ['example.com', '.example.com', true],
  ['notexample.com', 'example.com', true],
  ['example.com', 'example.com:443', false],
  ['example.com:6443', 'example.com:443', true],
  ['192.0.2.1', '192.0.2.1', false],
  ['192.0.2.1', '192.0.2.0/24', false],
  ['192.0.2.1', '192.0.2.128/25,192.0.2.0/99,2.1', true],
  ['[2001:db8::1]', '2001:db8::/32', false],
  ['[2001:db8::1]:6443', '[2001:db8:0::1]:6443', false],
  ['[2001:db8::1]', '192.0.2.0/24', true],
  ['localhost', '', false],
  ['127.0.0.2', '', false],
  ['[::1]', '', false],
])('%s with NO_PROXY=%j is proxied: %s', (host, NO_PROXY, proxied) => {
  const proxy = proxyFromEnvironment(new URL(`https://${host}`), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  expect(proxy?.href).toBe(proxied ? 'http://proxy.test:3128/' : undefined);
});
