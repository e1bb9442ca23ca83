import { CUT_OFF_ANNOTATION, STARTING_ANNOTATION, SUMMARY_ANNOTATION } from '@kascade/api';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FIRST_LISTS_MS, Members } from '../src/shards/members.ts';
import { Roster } from '../src/shards/roster.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function rig() {
  const roster = new Roster('self');
  const versions = { self: 0, other: 0 };
  const renew = (...names) => {
    for (const name of names) versions[name]++;
    roster.see(Object.entries(versions).map(([name, it]) => ({ metadata: { name, resourceVersion: `${it}` } })));
  };
  /** How many others are live after that many seconds, in which these are seen to renew. */
  const pass = (seconds, ...names) => {
    for (let second = 0; second < seconds; second++) {
      vi.advanceTimersByTime(1000);
      roster.age(true);
      renew(...names);
    }
    return roster.live.length;
  };
  renew();
  return pass;
}

test('a replica is dead after 8 s without a renewal', () => {
  const pass = rig();
  expect([pass(7, 'self'), pass(1, 'self')]).toEqual([1, 0]);
});

test('time in which not even its own renewals are seen does not count', () => {
  const pass = rig();
  expect([pass(60), pass(3, 'self'), pass(4, 'self')]).toEqual([1, 1, 0]);
});

test.each([
  [
    'one that is cut off from NATS gets no shards',
    false,
    { [SUMMARY_ANNOTATION]: '', [CUT_OFF_ANNOTATION]: 'true' },
    ['a'],
  ],
  ['all keep theirs if all are cut off', true, { [SUMMARY_ANNOTATION]: '', [CUT_OFF_ANNOTATION]: 'true' }, ['a', 'b']],
  ['one of an older release gets none', false, {}, ['a']],
])('%s', (_, cutOff, annotations, expected) => {
  const members = new Members();
  const among = () => members.among({ name: 'a', cutOff }, [{ name: 'b', annotations }]);
  among();
  vi.advanceTimersByTime(5000);
  expect(among()).toEqual(expected);
});

const starting = { name: 'b', annotations: { [SUMMARY_ANNOTATION]: '', [STARTING_ANNOTATION]: 'true' } };
const joined = { name: 'b', annotations: { [SUMMARY_ANNOTATION]: '' } };

test('replicas that start together divide the shards, and one that serves gives none up to them yet', () => {
  const first = new Members();
  expect(first.among({ name: 'a', cutOff: false, starting: true }, [starting])).toEqual(['a', 'b']);
  expect(first.among({ name: 'a', cutOff: false }, [starting])).toEqual(['a', 'b']);
  expect(new Members().among({ name: 'a', cutOff: false }, [starting])).toEqual(['a']);
});

test('after a cold start, the share of one that never finishes its lists is taken over', () => {
  const members = new Members();
  const among = () => members.among({ name: 'a', cutOff: false }, [starting]);
  members.among({ name: 'a', cutOff: false, starting: true }, [starting]);
  among();
  vi.advanceTimersByTime(FIRST_LISTS_MS);
  expect(among()).toEqual(['a', 'b']);
  vi.advanceTimersByTime(5000);
  expect(among()).toEqual(['a']);
});

test.each([
  ['one that served before it started', [joined, joined], true],
  [
    'one that is cut off from NATS',
    [joined, { ...joined, annotations: { ...joined.annotations, [CUT_OFF_ANNOTATION]: 'true' } }],
    false,
  ],
  ['one that is starting too', [starting, starting], false],
  ['one that started with it, and so leaves it its share', [starting, joined], false],
])("whether a starting replica's shards are served by %s", (_, sightings, expected) => {
  const members = new Members();
  for (const peer of sightings) members.among({ name: 'a', cutOff: false, starting: true }, [peer]);
  expect(members.covers(sightings[1])).toBe(expected);
});
