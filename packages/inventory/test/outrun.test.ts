import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { OutrunSources } from '../src/join/outrun.ts';
import { Shelf } from '../src/join/shelf.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => vi.useRealTimers());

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
])('a source %s', (_, history, expected) => {
  const outrun = new OutrunSources();
  const pair = new Shelf({ apiVersion: 'v1', kind: 'Secret' }).ensure({ workspace: '', namespace: 'a', name: 'b' });
  for (const entry of history) {
    if (typeof entry === 'number') vi.advanceTimersByTime(entry);
    else {
      outrun.noteSource(pair, entry);
      pair.source = entry;
    }
  }
  expect(outrun.has(pair)).toBe(expected);
});
