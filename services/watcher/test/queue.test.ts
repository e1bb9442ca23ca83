import { objectKey } from '@kascade/api';
import { EventTooLargeError } from '@kascade/bus';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Queue } from '../src/queue.ts';

const DAY_MS = 86_400_000;
const named = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', workspace: '', namespace: 'team', name });
const object = named('orders');

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A queue whose Observations get the Outcome that `answer` gives, 10 ms later, or none. */
function start(answer: (world) => object | undefined) {
  const world = {
    source: { uid: 'source', resourceVersion: '5', digest: 'a' },
    atRest: false,
    sent: [] as { name: string; attempt: number }[],
    offer(it = object) {
      queue.offer(objectKey(it), it, world.atRest);
      queue.pump();
    },
    /** Someone writes the source. Without `fields`, only its status. */
    write(fields = {}) {
      const resourceVersion = String(Number(world.source.resourceVersion) + 1);
      world.source = { ...world.source, resourceVersion, statusDigest: resourceVersion, ...fields };
      world.offer();
    },
    failure: (it = object) => queue.failureOf(objectKey(it))?.code,
  };
  const publish = async (id, attempt, { facts }) => {
    world.sent.push({ name: facts.object.name, attempt });
    const fields = answer(world);
    const at = new Date().toISOString();
    const outcome = { id, object: facts.object, at, startedAt: at, action: 'update', next: 'settled', left: {} };
    if (fields) setTimeout(() => queue.noteOutcome({ ...outcome, ...fields }), 10);
  };
  const queue = new Queue({
    publisher: { publish, doubtStore() {} },
    log: { warn() {} },
    maxInFlight: 2,
    look: (it) =>
      world.atRest
        ? undefined
        : { facts: { object: it, source: world.source, now: new Date().toISOString() }, hash: 'hash' },
    onDue: (it) => world.offer(it),
  });
  return { world, queue };
}

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const nothing = () => ({ result: 'nothing', action: 'none', message: 'it waits' });
const raise = (error: Error) => () => {
  throw error;
};

test('changes coalesce while an Observation is in flight, and the time is no change', async () => {
  const { world } = start(nothing);
  world.offer();
  for (const digest of ['b', 'c', 'd']) world.write({ digest });
  await pass(60_000);
  world.offer();
  await pass(60_000);
  expect(world.sent).toHaveLength(2);
  expect(world.failure()).toBeUndefined();
});

test('no more than the limit are in flight, and a reconnect sends those again', () => {
  const { world, queue } = start(() => undefined);
  for (const name of ['a', 'b']) world.offer(named(name));
  queue.resend();
  world.offer(named('c'));
  expect(world.sent.map(({ name }) => name)).toEqual(['a', 'b', 'a', 'b']);
  expect(queue.backlog).toBe(3);
});

test('after a step, the next Observation waits until the watches show that step', async () => {
  const { world } = start(() => ({ result: 'done', left: { source: '7' } }));
  world.offer();
  await pass(100);
  world.write({ digest: 'b' });
  expect(world.sent).toHaveLength(1);
  world.write();
  expect(world.sent).toHaveLength(2);
});

test('a status that changed nothing is not sent again', async () => {
  const { world } = start(() => ({ result: 'done', action: 'status', left: { source: '5' } }));
  world.offer();
  await pass(60_000);
  expect([world.sent.length, world.failure()]).toEqual([1, undefined]);
});

describe.each([
  ['at peace', undefined],
  ['written 20 times a second', 50],
])('an object that is %s, and does not converge,', (_, writeEveryMs) => {
  const unfinished = { part: 'release', code: 'Refused' };
  test.each([
    ['is stale again and again', 'Conflict', () => ({ result: 'stale', code: 'Conflict', next: 'retry' })],
    ['keeps failing', 'RequestFailed', () => ({ result: 'failed', code: 'RequestFailed', next: 'retry' })],
    ['is done but for a part', 'Refused', () => ({ result: 'done', code: 'Deleted', unfinished, next: 'retry' })],
    ['is done to no effect', 'Undone', () => ({ result: 'done' })],
    ['gets a copy that never shows', 'Undone', () => ({ result: 'done', action: 'create', left: { copy: '9' } })],
    ['gets no Outcome', 'NoOutcome', () => undefined],
    ['is too large for the bus', 'Unpublished', raise(new EventTooLargeError('too large'))],
  ])('backs off and counts as failing if it %s', async (_, code, answer) => {
    const { world } = start(answer);
    world.offer();
    if (writeEveryMs) setInterval(() => world.write(), writeEveryMs);
    await pass(50_000);
    expect(world.failure()).toBe(code);
    const before = world.sent.length;
    await pass(60_000);
    expect(world.sent.length - before).toBeGreaterThan(0);
    expect(world.sent.length - before).toBeLessThan(40);

    world.atRest = true;
    await pass(50_000);
    expect(world.failure()).toBeUndefined();
  });
});

test('a few stale passes are no failure, and a hold that is tried again is none', async () => {
  const stale = start(() => ({ result: 'stale', code: 'Conflict', next: 'retry' })).world;
  const held = start(() => ({ result: 'held', code: 'Held', next: 'retry' })).world;
  for (const world of [stale, held]) world.offer();
  await pass(2000);
  expect(stale.sent.map(({ attempt }) => attempt).slice(0, 3)).toEqual([0, 1, 2]);
  expect(stale.failure()).toBeUndefined();
  await pass(120_000);
  expect(held.failure()).toBeUndefined();
});

test('a change ends a long back-off within two seconds, and success ends the failure', async () => {
  const { world } = start(({ source }) =>
    source.digest === 'a' ? { result: 'refused', code: 'Refused', next: 'retry' } : nothing(),
  );
  world.offer();
  await pass(100_000);
  expect(world.failure()).toBe('Refused');
  world.write({ digest: 'b' });
  await pass(2100);
  expect(world.failure()).toBeUndefined();
});

test.each([
  ['NoOutcome', () => undefined],
  ['Unpublished', raise(new Error('NATS is gone'))],
])('objects that never get a turn fail with %s too', async (code, answer) => {
  const { world } = start(answer);
  const objects = Array.from({ length: 10 }, (_, index) => named(`db-${index}`));
  for (const it of objects) world.offer(it);
  await pass(50_000);
  expect(objects.map(world.failure)).toEqual(objects.map(() => code));
});

describe('a time to look again', () => {
  const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();

  test.each([
    ['at rest', true],
    ['answered', false],
  ])('is kept months ahead, for an object that is %s', async (_, atRest) => {
    const { world, queue } = start(nothing);
    world.atRest = atRest;
    world.offer();
    queue.recheckAt(object, inDays(60));
    await pass(100);
    const before = world.sent.length;
    world.atRest = false;
    vi.advanceTimersByTime(60 * DAY_MS - 1000);
    expect(world.sent).toHaveLength(before);
    await pass(DAY_MS / 24);
    expect(world.sent).toHaveLength(before + 1);
  });

  test('is not lost if it comes while an Observation is in flight', async () => {
    const { world, queue } = start(nothing);
    queue.recheckAt(object, new Date(Date.now() + 1000).toISOString());
    await pass(995);
    world.offer();
    await pass(1000);
    expect(world.sent).toHaveLength(2);
  });

  test('is not cancelled once it has passed, while its timer is late', async () => {
    const { world, queue } = start(nothing);
    world.offer();
    queue.recheckAt(object, inDays(1));
    await pass(100);
    vi.setSystemTime(inDays(2));
    queue.recheckAt(object, undefined);
    await pass(61_000);
    expect(world.sent).toHaveLength(2);
  });

  test('can be moved and cancelled, and follows the clock when that is set', async () => {
    const { world, queue } = start(nothing);
    queue.recheckAt(named('cancelled'), inDays(1));
    queue.recheckAt(named('cancelled'), undefined);
    queue.recheckAt(named('later'), inDays(1));
    queue.recheckAt(named('later'), inDays(3));
    queue.recheckAt(object, inDays(1));
    vi.setSystemTime(inDays(2));
    await pass(61_000);
    expect(world.sent.map(({ name }) => name)).toEqual(['orders']);
  });
});
