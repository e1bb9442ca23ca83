import { copySetKind } from '@kascade/api';
import { expect, test } from 'vitest';
import { objectRowOf, plan, withFailures } from '../src/index.ts';
import { kindOf, World } from './world.ts';

const resources = [kindOf('Database')];

test('a plan for kinds that a live snapshot has lists nothing, and changes nothing in it', async () => {
  // This world has no source to list from.
  const world = new World({ resources });
  world.pair('Database/db');
  const spec = {
    resources: [{ ...resources[0], selector: { matchLabels: { no: 'such' } } }],
    autoSync: { prune: true },
  };
  const { changes } = await plan(world.live.connection, {
    sets: [{ ...copySetKind, metadata: { name: 'set' }, spec }],
  });
  expect(changes).toMatchObject([{ effect: 'delete', object: { name: 'db' } }]);
  expect(world.live.snapshot.catalog.get('set').spec).toEqual({ resources });
});

test.each([
  ['as many as have a step due', 3, ['a', 'b', 'c']],
  ['fewer, so that some are only on their way', 2, ['a']],
])('the failing rows, when a status names one and counts %s', (_, failing, names) => {
  const world = new World({ resources });
  world.configure({ resources }, { failing, failures: [{ object: 'Database team/a', message: 'refused' }] });
  for (const name of 'abc') world.source(`Database/${name}`);
  world.pair('Database/kept', { finalizers: [], deleted: true }, { state: 'retained' });
  const { snapshot } = world.live;
  const rows = withFailures(snapshot.views().map(objectRowOf), snapshot);
  expect(rows.filter(({ status }) => status === 'failing').map(({ object }) => object.name)).toEqual(names);
});
