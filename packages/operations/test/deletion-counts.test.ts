import { afterEach, expect, test, vi } from 'vitest';
import { DeletionCounts } from '../src/journal/deletion-counts.ts';

const NOON = Date.parse('2026-03-01T12:00:30Z');
const MINUTE = 60_000;
const object = { apiVersion: 'v1', kind: 'Secret', workspace: '', namespace: 'a', name: 'b' };

function stored(sequence: number, storedAt: number, action: string, result = 'done') {
  const at = new Date(storedAt).toISOString();
  const envelope = { type: 'outcome', v: 1, id: `${sequence}`, agent: 'a', at, startedAt: at };
  const outcome = { ...envelope, object, action, result, message: '', next: 'settled', calls: [], left: {} };
  return { sequence, storedAt, text: JSON.stringify(outcome) };
}

const readerOf = (events) => ({ read: ({ since }) => events.filter(({ storedAt }) => storedAt >= since) });

/** By minutes ago: the intervals that have something. */
const filled = ({ intervals }) =>
  Object.fromEntries(
    intervals.flatMap(({ counts: { deleted, held } }, index) =>
      deleted + held > 0 ? [[59 - index, { deleted, held }]] : [],
    ),
  );

afterEach(() => vi.useRealTimers());

test('each deletion counts once: across readings, a wipe of the stream, and the passing of time', async () => {
  vi.useFakeTimers({ now: NOON });
  const counts = new DeletionCounts('1h');
  const events = [
    stored(1, NOON - 90 * MINUTE, 'delete'),
    stored(2, NOON - 59 * MINUTE, 'recreate'),
    stored(3, NOON, 'delete', 'stale'),
    stored(4, NOON, 'release'),
    stored(5, NOON, 'hold', 'held'),
  ];
  expect(filled(await counts.read(readerOf(events)))).toEqual({
    59: { deleted: 1, held: 0 },
    0: { deleted: 0, held: 1 },
  });

  events.push(stored(6, NOON, 'delete'));
  const [both] = await Promise.all([counts.read(readerOf(events)), counts.read(readerOf(events))]);
  expect(filled(both)[0]).toEqual({ deleted: 1, held: 1 });

  expect(both.latest.map(({ id }) => id)).toEqual(['6', '2']);

  vi.setSystemTime(NOON + MINUTE);
  const wiped = readerOf([stored(1, NOON + MINUTE, 'delete')]);
  expect(filled(await counts.read(wiped))).toEqual({ 1: { deleted: 1, held: 1 }, 0: { deleted: 1, held: 0 } });
});
