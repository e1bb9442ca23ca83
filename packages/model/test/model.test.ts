import { expect, test } from 'vitest';
import { explain } from '../src/explain.ts';
import { runHistory } from '../src/history.ts';

/** Each finds a fault that the others pass, if its fix is taken out. */
const RARE_SEEDS = [105, 255, 2206, 2389, 2664, 2917, 3133, 4528, 4556, 4974, 6781, 7929, 13294, 17533, 19958];
const SEEDS = [...Array.from({ length: 20 }, (_, index) => index + 1), ...RARE_SEEDS];

test.each(SEEDS)('the history of seed %i has no finding', async (seed) => {
  const result = await runHistory(seed);
  expect(explain(seed, result)).toBeUndefined();
});

test('a seed fixes its history', async () => {
  const [first, second] = [await runHistory(1), await runHistory(1)];
  expect(first.deletions).toBeGreaterThan(0);
  expect(second).toEqual(first);
});
