import { expect, test } from 'vitest';
import { sharedRead } from '../src/shared-read.ts';

test('a caller never gets a read that began before it asked, and those who wait share one', async () => {
  const finishers = [];
  const read = sharedRead(() => new Promise((resolve) => finishers.push(resolve)));
  const first = read();
  await expect.poll(() => finishers.length).toBe(1);
  const later = [read(), read(), read()];
  finishers[0]('old');
  await expect.poll(() => finishers.length).toBe(2);
  finishers[1]('new');
  expect(await Promise.all([first, ...later])).toEqual(['old', 'new', 'new', 'new']);
  expect(finishers).toHaveLength(2);
});

test('a failed read fails its callers only', async () => {
  let reads = 0;
  const read = sharedRead(async () => (++reads === 1 ? Promise.reject(new Error('down')) : 'up'));
  await expect(read()).rejects.toThrow('down');
  expect(await read()).toBe('up');
});

test('enough callers do not wait for the read that is under way, and still get their own', async () => {
  const finishers = [];
  const read = sharedRead(() => new Promise((resolve) => finishers.push(resolve)), 3);
  const first = read();
  await expect.poll(() => finishers.length).toBe(1);
  const later = [read(), read(), read()];
  await expect.poll(() => finishers.length).toBe(2);
  finishers[1]('new');
  expect(await Promise.all(later)).toEqual(['new', 'new', 'new']);
  finishers[0]('old');
  expect(await first).toBe('old');
});
