import { ALL_SHARDS } from '@kascade/inventory';
import { expect, test } from 'vitest';
import { divide } from '../src/shards/division.ts';

const members = (count: number) => Array.from({ length: count }, (_, index) => `watcher-${index}`);

test.each([1, 2, 3, 4, 7, 100])('%i members share all shards evenly, in whatever order they are named', (count) => {
  const shares = [...divide(members(count)).values()];
  expect(shares.flatMap((share) => [...share]).sort((a, b) => a - b)).toEqual(ALL_SHARDS);
  for (const { size } of shares) expect([Math.floor(256 / count), Math.ceil(256 / count)]).toContain(size);
  expect(divide(members(count).reverse())).toEqual(divide(members(count)));
});

test.each([1, 2, 3, 4, 7])('when one joins %i members, few shards move between those', (count) => {
  const [before, after] = [divide(members(count)), divide(members(count + 1))];
  const gained = [...before].flatMap(([name, share]) => [...(after.get(name) ?? [])].filter((it) => !share.has(it)));
  expect(gained.length).toBeLessThan(26);
});
