import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FairQueue } from '../src/fair-queue.ts';
import { Repairs } from '../src/repairs.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const drifted = { source: { digest: 'a' }, copy: { digest: 'a', drifted: true } };

test('repairs of one copy slow down, while its updates and its deletion do not', () => {
  const repairs = new Repairs();
  const waits = Array.from({ length: 6 }, () => {
    const wait = repairs.admit('one', drifted);
    vi.advanceTimersByTime(wait);
    if (wait > 0) expect(repairs.admit('one', drifted)).toBe(0);
    return wait;
  });
  expect(waits).toEqual([0, 0, 0, 250, 500, 1000]);
  expect(repairs.admit('one', { ...drifted, source: { digest: 'b' } })).toBe(0);
  expect(repairs.admit('one', { ...drifted, source: { digest: 'a', deletedAt: 'now' } })).toBe(0);
  expect(repairs.admit('other', drifted)).toBe(0);

  vi.advanceTimersByTime(60_000);
  expect([repairs.admit('one', drifted), repairs.admit('one', drifted)]).toEqual([0, 0]);
});

test('tenants take turns, and within one what has been begun goes first', () => {
  const fairQueue = new FairQueue();
  const item = (namespace, name) => ({ object: { workspace: '', namespace, name } });
  for (const name of ['a1', 'a2']) fairQueue.add(item('a', name));
  fairQueue.add(item('b', 'b1'));
  fairQueue.add(item('a', 'begun'), { first: true });
  expect(Array.from({ length: 4 }, () => fairQueue.take()?.object.name)).toEqual(['begun', 'b1', 'a1', 'a2']);
});

test('a tenant earns most of the slots while it is alone, and half of them once it is not', () => {
  const fairQueue = new FairQueue();
  const item = (namespace) => ({ object: { workspace: '', namespace, name: '' } });
  const drainQuickly = () => {
    for (let step = 0; step < 100; step++) {
      fairQueue.done(item('a'), 'quick');
      while (fairQueue.take());
    }
  };
  for (let count = 0; count < 1000; count++) fairQueue.add(item('a'));
  while (fairQueue.take());
  expect(fairQueue.inFlight).toBe(4);
  drainQuickly();
  expect(fairQueue.inFlight).toBe(56);

  fairQueue.add(item('b'));
  expect(fairQueue.take()?.object.namespace).toBe('b');
  drainQuickly();
  expect(fairQueue.inFlight).toBe(32 + 1);
});
