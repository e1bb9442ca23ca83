import { Readable } from 'node:stream';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { readBody } from '../src/transport.ts';

const CHUNK_BYTES = 100_000;
const CHUNKS = 200;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function usedHeap() {
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

function* largeDocument() {
  yield '{"data":"';
  for (let index = 0; index < CHUNKS; index++) yield Buffer.alloc(CHUNK_BYTES, 'x').toString();
  yield '"}';
}

test('a reply that has been read holds none of its text, since its connection may outlive it', async () => {
  const reply = Object.assign(Readable.from(largeDocument()), { headers: { 'content-type': 'application/json' } });
  const before = usedHeap();
  expect(await readBody(reply).then(({ data }) => data.length)).toBe(CHUNKS * CHUNK_BYTES);
  expect(usedHeap() - before).toBeLessThan((CHUNKS * CHUNK_BYTES) / 4);
  expect(reply.readableEnded).toBe(true);
});
