import { expect, test, vi } from 'vitest';
import { Requests } from '../src/requests/requests.ts';

test('open requests are in the order of their making, whatever their names', () => {
  const request = (name, creationTimestamp) => ({ metadata: { name, creationTimestamp }, spec: { set: 'set' } });
  const requests = new Requests();
  requests.replace([request('a-newer', '2030-01-02T00:00:00Z'), request('b-older', '2030-01-01T00:00:00Z')]);
  expect(requests.open?.map(({ object }) => object.metadata.name)).toEqual(['b-older', 'a-newer']);
});

test('a request that cannot record its targets freezes its own set, and not for ever', ({ onTestFinished }) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onThaw = vi.fn();
  const requests = new Requests(onThaw);
  requests.replace([{ metadata: { name: 'a', uid: 'a' }, spec: { set: 'set' } }]);
  expect([requests.freezes('set'), requests.freezes('other')]).toEqual([true, false]);
  vi.advanceTimersByTime(10_000);
  expect([requests.freezes('set'), onThaw.mock.calls.length]).toEqual([false, 1]);
});
