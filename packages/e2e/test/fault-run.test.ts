import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { runFaults } from '../src/faults/run.ts';

test('under load, one fault of each kind loses nothing', async () => {
  const dir = join(inject('servers').dir, 'faults');
  const { findings, figures } = await runFaults({ seed: 1, deletions: 200, faults: 12, longestFaultMs: 3000, dir });
  expect(findings).toEqual([]);

  // Every check had something to catch.
  expect(figures.copiesDeleted).toBeGreaterThan(150);
  expect(Object.keys(figures.propagation)).toEqual(['Background', 'Foreground', 'Orphan']);
  expect(Object.keys(figures.leftovers)).toEqual(expect.arrayContaining(['held', 'retained']));
  expect(figures.namesUsedAgain).toBeGreaterThan(0);
}, 600_000);
