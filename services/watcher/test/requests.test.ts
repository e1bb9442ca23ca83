import { expect, test } from 'vitest';
import { Requests } from '../src/requests.ts';

test('open requests are in the order of their making, whatever their names', () => {
  const request = (name, creationTimestamp) => ({ metadata: { name, creationTimestamp }, spec: { set: 'set' } });
  const requests = new Requests();
  requests.replace([request('a-newer', '2030-01-02T00:00:00Z'), request('b-older', '2030-01-01T00:00:00Z')]);
  expect(requests.open?.map(({ object }) => object.metadata.name)).toEqual(['b-older', 'a-newer']);
});
