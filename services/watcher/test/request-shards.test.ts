import { MAX_REQUEST_TARGETS } from '@kascade/api';
import { expect, test, vi } from 'vitest';
import { advance } from '../src/requests/advance.ts';
import { readProgress, writeProgress } from '../src/requests/progress.ts';
import { endRecording, isOverdue, record } from '../src/requests/recording.ts';
import { Requests } from '../src/requests/requests.ts';
import { FULL_MASK } from '../src/shards/mask.ts';

const [FIRST, REST] = [1n, FULL_MASK - 1n];
const target = (state, shard) => ({ state, object: `o${state}`, shard, held: false, wanted: true });
const begun = () => record(undefined, FIRST, [target('a', 0)]);

/** One round of a replica that has these objects out of sync, by state, and finds all else in sync. */
const advanced = (status, served, outOfSync = {}, found = {}) =>
  writeProgress(
    advance(readProgress(status), {
      served,
      ended: new Map(),
      outOfSync: new Map(Object.entries(outOfSync)),
      whereaboutsOf: ({ shard }) => (shard === undefined ? {} : { status: 'synced' }),
      shardOf: ({ state }) => found[state],
    }),
    false,
  );

test('each shard records once, and nothing is requested until all have', () => {
  const requests = new Requests(() => {});
  const see = (status) => {
    requests.replace([{ metadata: { name: 'a', uid: 'a' }, spec: { set: 'set' }, status }]);
    return [requests.freezes('set'), requests.open[0].pending];
  };
  expect(see(begun())).toEqual([true, undefined]);
  const whole = record(readProgress(begun()), FULL_MASK, [target('later', 0), target('b', 9)]);
  expect(see(whole)).toEqual([false, new Set(['a', 'b'])]);
});

test('the limit is on all shards together', () => {
  const many = Array.from({ length: MAX_REQUEST_TARGETS }, (_, index) => target(`${index}`, 9));
  expect(record(readProgress(begun()), REST, many)).toMatchObject({ phase: 'Failed', total: 0, pending: [] });
});

test("a replica leaves the others' targets and holds as they are", () => {
  const whole = record(readProgress(begun()), REST, [target('b', 9)]);
  const held = advanced(whole, FIRST, { a: { status: 'held', request: 'a' } });
  expect(held).toMatchObject({ phase: 'Running', held: 1, done: 0 });
  const waiting = advanced(held, REST);
  expect(waiting).toMatchObject({ phase: 'Held', held: 1, done: 1 });
  expect(advanced(waiting, FULL_MASK, { a: { status: 'held' } })).toEqual(waiting);
  expect(advanced(waiting, FIRST)).toMatchObject({ phase: 'Succeeded', done: 2, total: 2 });
});

test('shards that do not record in time are given up, and fail the request', ({ onTestFinished }) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const progress = readProgress(begun());
  vi.advanceTimersByTime(15_000);
  expect(isOverdue(progress)).toBe(false);
  vi.advanceTimersByTime(16_000);
  expect(isOverdue(progress)).toBe(true);
  const status = writeProgress(endRecording(progress), false);
  expect(advanced(status, FIRST)).toMatchObject({ phase: 'Failed', done: 1, failed: 1, total: 2 });
});

test('a target of an older release has gone only if no shard has it', () => {
  const counts = { total: 3, done: 0, held: 3, skipped: 0, failed: 0, results: [] };
  const old = { ...counts, phase: 'Held', pending: ['aa', 'bb.0b+', 'cc.0c+'] };
  const first = advanced(old, FIRST, { aa: { status: 'held' } }, { aa: 0 });
  expect(first).toMatchObject({ phase: 'Held', held: 3, skipped: 0 });
  const second = advanced(first, REST, { bb: { status: 'held' } }, { bb: 9 });
  expect(second).toMatchObject({ phase: 'Held', held: 2, skipped: 1, pending: ['aa..0!', 'bb.0b.9!+'] });
});
