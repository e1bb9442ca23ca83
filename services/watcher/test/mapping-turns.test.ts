import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { MappingTurns } from '../src/mapping-turns.ts';

let spentMs = 0;
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'Date'] });
  vi.spyOn(performance, 'now').mockImplementation(() => Date.now() + spentMs);
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** Objects are `tenant/name`, and take 100 ms unless their name is `cheap`. */
function watcher() {
  const evaluated: string[] = [];
  const ask = (text: string) => {
    const [namespace, name] = text.split('/');
    return turns.admit({ apiVersion: 'v1', kind: 'ConfigMap', workspace: '', namespace, name }, () => {
      spentMs += name === 'cheap' ? 0 : 100;
      return evaluated.push(text);
    });
  };
  const turns = new MappingTurns(({ namespace, name }) => ask(`${namespace}/${name}`));
  return { ask, evaluated };
}

test("tenants with costly mappings take turns in a quarter of the time, and nobody else's waits", () => {
  const { ask, evaluated } = watcher();
  for (const object of ['a/1', 'a/2', 'a/3', 'a/2', 'b/1', 'b/2', 'c/cheap', 'c/cheap']) ask(object);
  expect(evaluated.splice(0)).toEqual(['a/1', 'b/1', 'c/cheap', 'c/cheap']);
  vi.advanceTimersByTime(299);
  expect(evaluated.splice(0)).toEqual(['a/2']);
  vi.advanceTimersByTime(5000);
  expect(evaluated.splice(0)).toEqual(['b/2', 'a/3']);
});

test('a tenant waits no more after a minute without a costly mapping', () => {
  const { ask, evaluated } = watcher();
  ask('a/1');
  expect(ask('a/cheap')).toBeUndefined();
  vi.advanceTimersByTime(60_000);
  ask('a/cheap');
  expect(evaluated).toEqual(['a/1', 'a/cheap', 'a/cheap']);
});
