import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Table } from '../src/store/table.ts';
import { PackedTable } from '../src/working-set/packed-table.ts';

/** A reference in a tenant's object can be any text, and is looked up as it is. */
const ODD = ['', 'a', 'ab', 'a"', 'a"1', 'a"1\n"ab', '\n"a', '"', '\\', 'a\\', '\\n', 'é', '😀', '\ud800', '\u2028'];
/** So long that a few of them fill a page, and the last one overfills it alone. */
const LONG = [...Array.from({ length: 40 }, (_, index) => String(index).padEnd(253, 'x')), 'y'.repeat(3000)];
const NAMES = [...ODD, ...LONG];
const GROUPS = ['ann', 'bob'];

const change = fc.record({
  group: fc.constantFrom(...GROUPS),
  name: fc.constantFrom(...NAMES),
  value: fc.option(fc.integer({ min: -1, max: 255 }), { nil: undefined, freq: 3 }),
});

const contentsOf = (table) => ({
  groups: new Set(table.groups()),
  sizes: GROUPS.map((group) => table.size(group)),
  entries: GROUPS.map((group) => [...table.entries(group)].sort(([a], [b]) => (a < b ? -1 : 1))),
  values: GROUPS.map((group) => NAMES.map((name) => table.get(group, name))),
});

test('a packed table holds what a table of Maps holds, as it fills and as it empties', () => {
  const history = fc.array(change, { minLength: 200, maxLength: 400 });
  const emptying = fc.shuffledSubarray(NAMES, { minLength: NAMES.length });
  const property = fc.property(history, emptying, history, (first, names, second) => {
    const tables = [new PackedTable(), new Table()];
    const removals = names.map((name) => ({ group: 'ann', name, value: undefined }));
    for (const changes of [first, removals.slice(0, -3), second, removals]) {
      for (const { group, name, value } of changes) for (const table of tables) table.set(group, name, value);
      expect(contentsOf(tables[0])).toEqual(contentsOf(tables[1]));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
