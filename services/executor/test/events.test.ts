import { ApiError, KindMissingError } from '@kascade/kube';
import { expect, test, vi } from 'vitest';
import { Events } from '../src/events.ts';

const object = { apiVersion: 'example.com/v1', kind: 'Database', workspace: '', namespace: 'ann', name: 'db' };
const execution = { agent: 'eu', decision: { id: 'one' }, facts: { object, source: { uid: 'db' } }, left: {} };
const recreated = { code: 'Recreated', event: { reason: 'Recreated', message: 'the copy was made anew' } };

/** Raises the Event on a source that answers as told. */
async function raise(answer) {
  const log = { debug: vi.fn(), warn: vi.fn() };
  const source = { with: ({ signal }) => ({ create: () => answer(signal) }) };
  await new Events(log).raiseAll(source, execution, recreated, []);
  return log;
}

test('a step ends without an Event that the source is slow to take, and the request goes on', async () => {
  const signals = [];
  await raise((signal) => new Promise(() => signals.push(signal)));
  expect(signals.map(({ aborted }) => aborted)).toEqual([false]);
});

test.for([
  [500, [{ reason: 'Recreated' }]],
  [403, []],
  [409, []],
])('an Event that is answered %i is warned of only if that is no routine', async ([code, warnings]) => {
  const log = await raise(() => Promise.reject(new ApiError('POST Event', code, {})));
  expect(log.warn.mock.calls.map(([fields]) => fields)).toMatchObject(warnings);
});

test('an APIExport that does not claim Events is routine too', async () => {
  const log = await raise(() => Promise.reject(new KindMissingError({ apiVersion: 'v1', kind: 'Event' })));
  expect(log.warn).not.toHaveBeenCalled();
});
