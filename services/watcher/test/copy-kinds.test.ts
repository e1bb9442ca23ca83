import { copySetKind } from '@kascade/api';
import { Catalog, copyKindKey, Inventory } from '@kascade/inventory';
import { expect, test } from 'vitest';
import { copyKindsOutOfUse, copyKindsToRecord } from '../src/sets/copy-kinds.ts';

const identity = { agent: 'eu', agentNamespace: 'kascade-system' };
const [kind, engine] = ['Database', 'Engine'].map((name) => ({ apiVersion: 'example.com/v1', kind: name }));

test.each([
  ['listed', ['Engine']],
  ['missing', ['Engine']],
  // Undoing the edit must be enough to get the kind going again.
  ['failed', []],
])('a new kind in copyAs that is %s leaves %j on record', (state, recorded) => {
  const inventory = new Inventory(identity);
  const spec = { resources: [{ ...kind, copyAs: engine }] };
  const catalog = new Catalog(
    identity,
    [{ ...copySetKind, metadata: { name: 'set' }, spec, status: { kinds: [kind] } }],
    undefined,
  );
  inventory.configure(catalog);
  inventory.setServiceWatch(kind, { state: 'listed', plural: 'databases' }, []);
  inventory.setServiceWatch(kind, { state }, [], engine);
  const unusedCopyKinds = copyKindsOutOfUse(inventory.snapshot, catalog.sets[0], []).map(copyKindKey);
  const pairs = copyKindsToRecord(inventory.snapshot, catalog.sets[0], kind, { usedCopyKinds: [], unusedCopyKinds });
  expect(pairs.map(({ copyAs }) => copyAs.kind)).toEqual(recorded);
});
