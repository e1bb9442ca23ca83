import { objectKey } from '@kascade/api';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Queue } from '../src/queue.ts';

const object = { apiVersion: 'v1', kind: 'ConfigMap', workspace: '', namespace: 'team', name: 'orders' };
const source = { uid: 'source', resourceVersion: '5' };

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Answers one Observation with a step that is done, while the facts stay as they were. Returns how many were sent. */
function observationsAfter(action: string, left): number {
  const ids: string[] = [];
  const queue = new Queue({
    publisher: { publish: async (id) => void ids.push(id) },
    maxInFlight: 1,
    look: () => ({ facts: { object, source }, hash: 'hash' }),
  });
  queue.offer(objectKey(object), object, false);
  queue.pump();
  const at = new Date().toISOString();
  queue.noteOutcome({ id: ids[0], object, at, startedAt: at, action, result: 'done', next: 'settled', left });
  vi.advanceTimersByTime(40_000);
  return ids.length;
}

test('a copy that was made, and deleted before its Outcome came, is observed again', () => {
  expect(observationsAfter('create', { copy: '9' })).toBe(2);
});

test('a write that changed nothing is not repeated', () => {
  expect(observationsAfter('status', { source: source.resourceVersion })).toBe(1);
});
