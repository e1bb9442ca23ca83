import { expect, test } from 'vitest';
import { runReflector } from '../src/reflector.ts';

test('an object that cannot be reduced is reported, and hides no other', async () => {
  const objects = (...names: string[]) => names.map((name) => ({ metadata: { name, resourceVersion: '2' } }));
  const stop = new AbortController();
  const client = {
    with: () => client,
    resolve: async () => ({}),
    async listPages(_collection, _options, onPage) {
      onPage(objects('a', 'odd', 'b'));
      return '1';
    },
    async watch(_collection, _options, onEvent) {
      for (const object of objects('odd', 'c')) onEvent('ADDED', object);
      stop.abort();
    },
  };
  const seen: unknown[] = [];
  await runReflector({
    client,
    signal: stop.signal,
    reduce({ metadata }) {
      if (metadata.name === 'odd') throw new RangeError('too deep');
      return metadata.name;
    },
    onUnreadable: ({ metadata }, error) => seen.push(`${metadata.name}: ${error.message}`),
    onList: (all) => seen.push(all),
    onPut: (name) => seen.push(name),
    onTrouble: (error) => stop.abort(error),
  });
  expect(seen).toEqual(['odd: too deep', ['a', 'b'], 'odd: too deep', 'c']);
});

test.each(['reduce', 'onList', 'onPut', 'onRemove'])('an exception from %s ends the reflector', async (callback) => {
  const object = { metadata: { name: 'a', resourceVersion: '2' } };
  const stop = new AbortController();
  const client = {
    with: () => client,
    resolve: async () => ({}),
    async listPages(_collection, _options, onPage) {
      onPage([object]);
      return '1';
    },
    async watch(_collection, _options, onEvent) {
      for (const type of ['ADDED', 'DELETED']) onEvent(type, object);
      stop.abort();
    },
  };
  const bug = new TypeError('a bug');
  const ignore = () => {};
  const running = runReflector({
    client,
    signal: stop.signal,
    reduce: ignore,
    onList: ignore,
    onPut: ignore,
    onRemove: ignore,
    onTrouble: () => stop.abort(),
    [callback]() {
      throw bug;
    },
  });
  await expect(running).rejects.toBe(bug);
});
