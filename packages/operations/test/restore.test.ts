import { decide } from '@kascade/rules';
import { expect, test } from 'vitest';
import { previewRestore, restore } from '../src/index.ts';
import { kindOf, ref, World } from './world.ts';

const retained = { set: 'deleted', state: 'retained', policy: {} };
const keyRelation = { name: 'key', origin: 'source', ...kindOf('Secret'), reference: 'spec.uses' };
const keyUse = { kind: 'Secret', name: 'key', reference: 'spec.uses' };

/** Restores these objects. `onCreate` is called in the moment before each source is made, and may refuse it. */
function restoreIn(
  world: World,
  names: string[],
  onCreate: (name: string) => void,
  { namespaceLabels = {}, admittedLabels = {} } = {},
) {
  const source = {
    get: async ({ kind }) => (kind === 'Namespace' ? { metadata: { labels: namespaceLabels } } : undefined),
    apply: async (manifest, { dryRun }) => {
      if (!dryRun) onCreate(`${manifest.kind}/${manifest.metadata.name}`);
      return {
        ...manifest,
        metadata: { ...manifest.metadata, labels: { ...manifest.metadata.labels, ...admittedLabels } },
      };
    },
  };
  const shown = previewRestore(world.inventory.snapshot, { objects: names.map(ref) });
  return restore({ ...world.connection, source }, shown);
}

function standingOf(world: World, name: string) {
  const { facts, configuration } = world.inventory.snapshot.view(ref(name));
  const { set, state } = facts.copy.marks;
  return { set, state, step: decide(facts, configuration).step.action };
}

test("policy leaves a deleted set's copy alone in the moment before its source is made", async () => {
  const world = new World({ resources: [kindOf('Database')] });
  world.mark('Database/db', retained);
  const seen = [];
  const [result] = await restoreIn(world, ['Database/db'], (name) => seen.push(standingOf(world, name)));
  expect([result.problem, result.rejoins]).toEqual([undefined, true]);
  expect(seen).toEqual([{ set: 'set', state: 'stray', step: 'none' }]);
});

test('a copy whose source is refused is retained in the set that it had, where the same command finds it', async () => {
  const world = new World({ resources: [kindOf('Database')] });
  world.mark('Database/db', retained);
  const [result] = await restoreIn(world, ['Database/db'], () => {
    throw new Error('over quota');
  });
  expect(result.problem).toContain('over quota');
  expect(standingOf(world, 'Database/db')).toEqual({ set: 'deleted', state: 'retained', step: 'none' });
});

test('a copy is not pruned before its source is made, though the last one was deleted outright', async () => {
  const world = new World({ resources: [kindOf('Database')] });
  world.source('Database/db', { finalizers: [] });
  world.pair('Database/db');
  world.inventory.putSource(ref('Database/db'), '', ref('Database/db'), undefined);
  expect(standingOf(world, 'Database/db').step).toBe('delete');
  world.mark('Database/db', retained);
  const steps = [];
  await restoreIn(world, ['Database/db'], (name) => steps.push(standingOf(world, name).step));
  expect(steps).toEqual(['none']);
});

test('nor if the watcher has missed that the copy was retained, as when it lists again', () => {
  const world = new World({ resources: [kindOf('Database')] });
  world.source('Database/db', { finalizers: [] });
  world.pair('Database/db');
  world.inventory.putSource(ref('Database/db'), '', ref('Database/db'), undefined);
  world.mark('Database/db', { set: 'set', state: 'stray', policy: {} });
  expect(standingOf(world, 'Database/db').step).toBe('none');
});

test('a copy that its new set only relates is not pruned while its source is back before its primary', async () => {
  const others = { ...kindOf('Secret'), selector: { matchLabels: { copy: 'true' } } };
  const world = new World({ resources: [{ ...kindOf('Database'), related: [keyRelation] }, others] });
  world.mark('Secret/key', retained);
  world.mark('Database/db', { ...retained, uses: [keyUse] });
  const steps = [];
  await restoreIn(world, ['Secret/key', 'Database/db'], (name) => {
    world.source(name, { finalizers: [], spec: { uses: 'key' } });
    steps.push([name, standingOf(world, 'Secret/key').step]);
  });
  expect(steps).toEqual([
    ['Secret/key', 'mark'],
    ['Database/db', 'mark'],
  ]);
});

test('a related copy that its new set selects is left alone in the moment before its source is made', async () => {
  const world = new World({ resources: [kindOf('Secret')] });
  world.mark('Secret/key', { ...retained, related: true });
  const seen = [];
  await restoreIn(world, ['Secret/key'], (name) => seen.push(standingOf(world, name)));
  expect(seen).toEqual([{ set: 'set', state: 'stray', step: 'none' }]);
});

test('a selected copy that its new set only relates comes before its primary, and stays meanwhile', async () => {
  const world = new World({ resources: [{ ...kindOf('Database'), related: [keyRelation] }] });
  world.mark('Secret/key', retained);
  world.mark('Database/db', { ...retained, uses: [keyUse] });
  const seen = [];
  const look = (when) => {
    if (standingOf(world, 'Secret/key').step === 'mark') world.step('Secret/key', 'mark');
    seen.push([when, standingOf(world, 'Secret/key').step]);
  };
  await restoreIn(world, ['Database/db'], (name) => {
    look(`before ${name}`);
    world.source(name, { finalizers: [], spec: { uses: 'key' } });
    look(`after ${name}`);
  });
  expect(seen).toEqual([
    ['before Secret/key', 'none'],
    ['after Secret/key', 'none'],
    ['before Database/db', 'none'],
    ['after Database/db', 'none'],
  ]);
});

test('a related copy whose source is refused is a related copy again', async () => {
  const world = new World({ resources: [kindOf('Secret')] });
  world.mark('Secret/key', { ...retained, related: true });
  await restoreIn(world, ['Secret/key'], () => {
    throw new Error('over quota');
  });
  expect(world.inventory.snapshot.view(ref('Secret/key')).facts.copy.marks).toMatchObject({
    ...retained,
    related: true,
  });
});

test.for([
  ['stays retained if its namespace is back without them', {}, { rejoins: false, state: 'retained', step: 'none' }],
  ['follows its source if its namespace has them', { copy: 'true' }, { rejoins: true, state: 'stray', step: 'update' }],
])("a copy that is selected by its namespace's labels %s", async ([, labels, expected]) => {
  const namespaceSelector = { matchLabels: { copy: 'true' } };
  const world = new World({ resources: [{ ...kindOf('Database'), namespaceSelector }], syncOptions: ['Prune=always'] });
  world.mark('Database/db', { ...retained, set: 'set' });
  const create = (name) => {
    world.source('Namespace/team', { finalizers: [], labels });
    world.source(name, { finalizers: [] });
  };
  const [{ rejoins }] = await restoreIn(world, ['Database/db'], create, { namespaceLabels: labels });
  expect({ rejoins, ...standingOf(world, 'Database/db') }).toMatchObject(expected);
});

test('a copy stays retained if its source comes back with a label that the set excludes', async () => {
  const labels = { skip: 'true' };
  const world = new World({
    resources: [{ ...kindOf('Database'), exclude: [{ matchLabels: labels }] }],
    syncOptions: ['Prune=always'],
  });
  world.mark('Database/db', { ...retained, set: 'set' });
  const create = (name) => world.source(name, { finalizers: [], labels });
  const [{ rejoins }] = await restoreIn(world, ['Database/db'], create, { admittedLabels: labels });
  expect({ rejoins, ...standingOf(world, 'Database/db') }).toMatchObject({
    rejoins: false,
    state: 'retained',
    step: 'none',
  });
});

test('a copy that cannot be retained again is not said to be, and both causes are named', async () => {
  const world = new World({ resources: [kindOf('Database')] });
  world.mark('Database/db', retained);
  const [{ problem }] = await restoreIn(world, ['Database/db'], () => {
    world.connection.service.patch = () => Promise.reject(new Error('no answer'));
    throw new Error('over quota');
  });
  expect(problem).toBe('over quota; nor could its copy be retained again: no answer');
});
