import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { runFaults } from '../src/faults/run.ts';
import { BUDGET } from '../src/faults/terms.ts';

test('under load, one fault of each kind loses nothing', async () => {
  const dir = join(inject('servers').dir, 'faults');
  const { findings, figures } = await runFaults({ seed: 1, deletions: 200, faults: 15, longestFaultMs: 3000, dir });
  expect(findings).toEqual([]);

  // Every check had something to catch.
  expect(figures.copiesDeleted).toBeGreaterThan(150);
  expect(Object.keys(figures.propagation)).toEqual(['Background', 'Foreground', 'Orphan']);
  expect(Object.keys(figures.leftovers)).toEqual(expect.arrayContaining(['held', 'retained']));
  expect(figures.deletesUnderBudget).toBeGreaterThan(BUDGET.max);
  expect(figures.deletesUnderOrder).toBeGreaterThan(figures.deletesAfterGrace);
  for (const figure of [
    'namesUsedAgain',
    'approvals',
    'primariesDeleted',
    'passwordsDeleted',
    'connectionsWithdrawn',
    'deletesAfterGrace',
    'copiesTakenBack',
  ])
    expect(figures[figure], figure).toBeGreaterThan(0);
}, 600_000);
