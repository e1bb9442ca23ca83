import { expect, test } from 'vitest';
import { afterSource } from '../src/store/history.ts';

const bare = { uid: 'a', protected: false };
const guarded = { uid: 'a', protected: true };
const gone = undefined;

test.each([
  ['gone just after its first finalizer', [bare, guarded, gone], true],
  ['gone later', [bare, guarded, 1500, gone], false],
  ['gone after its finalizer was forced off', [bare, guarded, bare, gone], false],
  ['gone just after its finalizer was put back', [bare, guarded, bare, guarded, gone], false],
  ['first seen with its finalizer', [guarded, gone], false],
  ['made again', [bare, guarded, gone, { uid: 'b', protected: false }, gone], false],
])('a source %s', (_, events, deletedOutright) => {
  let [now, source, history] = [0, undefined, {}];
  for (const event of events) {
    if (typeof event === 'number') now += event;
    else [history, source] = [afterSource({ source, history }, event, now), event];
  }
  expect(history.deletedOutright === true).toBe(deletedOutright);
});
