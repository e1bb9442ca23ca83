import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ApiError } from '@kascade/kube';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { reading, writing } from '../src/call.ts';
import { serve } from '../src/serve.ts';

/** A console with a call of each sort, and a browser's way to ask it. */
async function start({ readOnly = false, port = 0, built = true } = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'kascade-pages-'));
  const pages = join(directory, 'dist');
  mkdirSync(join(pages, 'assets'), { recursive: true });
  if (built) writeFileSync(join(pages, 'index.html'), '<title>the document</title>');
  writeFileSync(join(pages, 'assets/main.js'), '// the script');
  writeFileSync(join(directory, 'private.txt'), 'not a page');
  const stopping = new AbortController();
  onTestFinished(() => {
    stopping.abort();
    rmSync(directory, { recursive: true });
  });

  const written: string[] = [];
  const Named = z.object({ name: z.string() });
  const calls = {
    look: reading(Named, ({ name }) => ({ seen: name })),
    act: writing(Named, ({ name }) => written.push(name)),
    denied: reading(Named, () => Promise.reject(new ApiError('list secrets', 403, {}))),
  };
  const addresses: URL[] = [];
  await serve({ calls, pages, readOnly, port, onAddress: (it) => addresses.push(new URL(it)) }, stopping.signal);
  const [address] = addresses;

  const send = (method, path, headers = {}, body = '') =>
    new Promise<{ status; headers; body }>((resolve, reject) => {
      const options = { host: address.hostname, port: address.port, method, path, headers };
      request(options, async (it) => resolve({ status: it.statusCode, headers: it.headers, body: await text(it) }))
        .on('error', reject)
        .end(body);
    });
  const post = async (name, body, headers = {}) => {
    const given = Object.entries({ origin: address.origin, ...headers }).filter(([, value]) => value);
    const reply = await send('POST', `/api/${name}`, Object.fromEntries(given), JSON.stringify(body));
    return { status: reply.status, ...JSON.parse(reply.body) };
  };
  const token = () => addresses.at(-1).hash.replace('#token=', '');
  const signIn = async () => ({ authorization: `Bearer ${(await post('session', { token: token() })).session}` });
  return { address, written, send, post, token, signIn };
}

test('a token opens one session, and is then replaced', async () => {
  const { address, post, token, signIn } = await start();
  expect(address.hostname).toBe('127.0.0.1');
  const first = token();
  expect(await post('session', { token: 'guess' })).toMatchObject({ status: 401 });
  const session = await signIn();
  expect(await post('session', { token: first })).toMatchObject({ status: 401, code: 'unauthenticated' });
  for (const headers of [session, await signIn()])
    expect(await post('look', { name: 'a' }, headers)).toEqual({ status: 200, seen: 'a' });
});

test('only a session, from the own pages, under a loopback name, can act', async () => {
  const { address, written, post, token, signIn } = await start();
  const session = await signIn();
  const rebound = `kascade.example:${address.port}`;
  const cases = {
    'no session': [{}, 401],
    'a made-up session': [{ authorization: 'Bearer guess' }, 401],
    'the token as a session': [{ authorization: `Bearer ${token()}` }, 401],
    'another site': [{ ...session, origin: 'https://kascade.example' }, 403],
    'another port': [{ ...session, origin: 'http://127.0.0.1:1' }, 403],
    'an opaque origin': [{ ...session, origin: 'null' }, 403],
    'no origin': [{ ...session, origin: '' }, 403],
    'another name': [{ ...session, host: rebound, origin: `http://${rebound}` }, 403],
    'a name that starts alike': [{ ...session, host: 'localhost.example', origin: 'http://localhost.example' }, 403],
    'its own page': [session, 200],
    'a forwarded port': [{ ...session, host: 'localhost:9000', origin: 'http://localhost:9000' }, 200],
  };
  for (const [name, [headers, status]] of Object.entries(cases))
    expect((await post('act', { name }, headers)).status, name).toBe(status);
  expect(written).toEqual(['its own page', 'a forwarded port']);
  expect(await post('session', { token: token() }, { origin: 'https://kascade.example' })).toMatchObject({
    status: 403,
  });
});

test('--read-only refuses what writes, and nothing else', async () => {
  const { written, post, signIn } = await start({ readOnly: true });
  const session = await signIn();
  expect(await post('act', { name: 'a' }, session)).toMatchObject({ status: 403, code: 'read-only' });
  expect(await post('look', { name: 'a' }, session)).toMatchObject({ status: 200 });
  expect(written).toEqual([]);
});

test('a request that cannot be answered is told why', async () => {
  const { post, signIn } = await start();
  const session = await signIn();
  expect(await post('look', { name: 1 }, session)).toMatchObject({
    status: 400,
    message: expect.stringMatching(/name/),
  });
  expect(await post('look', undefined, session)).toMatchObject({ status: 400, message: 'the request is not JSON' });
  expect(await post('constructor', {}, session)).toMatchObject({ status: 404 });
  expect(await post('denied', { name: 'a' }, session)).toMatchObject({ code: 'forbidden' });
  expect(await post('session', {}, { 'content-length': 2 ** 21 })).toMatchObject({ status: 413 });
});

test('pages come with a strict content policy, and only from their directory', async () => {
  const { send } = await start();
  const { body, headers } = await send('GET', '/objects?set=a');
  expect(body).toContain('the document');
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect((await send('GET', '/assets/main.js')).body).toBe('// the script');
  expect((await send('GET', '/assets/other.js')).status).toBe(404);
  for (const path of ['/assets/../../private.txt', '/assets/..%2f..%2fprivate.txt'])
    expect((await send('GET', path)).body).not.toContain('not a page');
  expect((await send('GET', '/', { host: 'kascade.example' })).status).toBe(403);
});

test('a port that is taken, and pages that are not built, are named', async () => {
  const { address, send } = await start({ built: false });
  expect((await send('GET', '/')).body).toContain('the pages are not built: run npm run build');
  await expect(start({ port: Number(address.port) })).rejects.toThrow(`the port ${address.port} is taken`);
});
