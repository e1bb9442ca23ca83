import { orderKeys, sourceKeys } from '@kascade/api';
import { describe, expect, test } from 'vitest';
import { explain, proposeAnswer } from '../src/index.ts';
import { kindOf, ref, World } from './world.ts';

const deleted = { deleted: true };
const annotated = (annotations) => ({ ...deleted, annotations });
const confirmed = annotated({ [sourceKeys.syncOptions]: 'Prune=confirm' });
const dependingOn = (name: string) => ({ [orderKeys.dependsOn]: `example.com/namespaces/team/Database/${name}` });
const relating = (kind: string, to: string) => ({
  ...kindOf(kind),
  related: [{ name: 'it', origin: 'source', ...kindOf(to), reference: 'spec.uses' }],
});
const ordered = (...kinds: string[]) => ({ resources: kinds.map(kindOf), garbageCollect: { order: 'dependency' } });

const draw = ({ kind, name, goes, branches }, indent = '') => [
  `${indent}${kind}/${name} ${goes ? 'goes' : 'stays'}`,
  ...branches.flatMap((it) => draw(it, `${indent}  `)),
];

function hold(world: World, ...names: string[]) {
  for (const name of names) world.step(name, 'hold');
  return proposeAnswer(world.live, 'approve', names.map(ref));
}
const shown = async (proposal) => (await proposal).items.flatMap(({ fate }) => draw(fate));

describe('an approval shows all that would go', () => {
  test('related objects at any depth, with their dependents', async () => {
    const world = new World({ resources: [relating('Database', 'ConfigMap'), relating('ConfigMap', 'Secret')] });
    const uses = (kind, name) => ({ uses: [{ kind, name, reference: 'spec.uses' }] });
    world.pair('Database/db', { ...confirmed, spec: { uses: 'config' } }, uses('ConfigMap', 'config'));
    world.pair('ConfigMap/config', { ...deleted, spec: { uses: 'key' } }, uses('Secret', 'key'));
    world.put('Pod/reader', { ownerReferences: [world.pair('Secret/key', {}, { related: true })] });
    expect(await shown(hold(world, 'Database/db'))).toEqual([
      'Database/db goes',
      '  ConfigMap/config goes',
      '    Secret/key goes',
      '      Pod/reader goes',
    ]);
  });

  test('a chain of dependencies, up to one that is not deleted', async () => {
    const world = new World(ordered('Database'));
    world.pair('Database/a', annotated({ ...confirmed.annotations, ...dependingOn('b') }));
    world.pair('Database/b', annotated(dependingOn('c')));
    world.pair('Database/c', annotated(dependingOn('d')));
    world.pair('Database/d');
    expect(await shown(hold(world, 'Database/a'))).toEqual([
      'Database/a goes',
      '  Database/b goes',
      '    Database/c goes',
      '      Database/d stays',
    ]);
  });

  test('a dependency, unless another dependent of it is still held', async () => {
    const world = new World(ordered('Database'));
    for (const name of 'ab')
      world.pair(`Database/${name}`, annotated({ ...confirmed.annotations, ...dependingOn('c') }));
    world.pair('Database/c', deleted);
    world.step('Database/b', 'hold');
    expect(await shown(hold(world, 'Database/a'))).toEqual(['Database/a goes', '  Database/c stays']);
    expect(await shown(hold(world, 'Database/a', 'Database/b'))).toContain('  Database/c goes');
  });

  test('what waits for its turn, once no other hold is in its way', async () => {
    const world = new World(ordered('Database', 'Deployment', 'ConfigMap'));
    for (const name of ['Database/one', 'Database/two']) world.pair(name, confirmed);
    for (const name of ['Deployment/operator', 'ConfigMap/settings']) world.pair(name, deleted);
    expect(await shown(hold(world, 'Database/one'))).toEqual(['Database/one goes']);
    expect(await shown(hold(world, 'Database/one', 'Database/two'))).toEqual([
      'Database/one goes',
      '  Deployment/operator goes',
      '    ConfigMap/settings goes',
      'Database/two goes',
    ]);
  });

  function withNamespace() {
    const world = new World({ resources: [kindOf('Namespace'), kindOf('Database')] });
    const namespace = world.pair('Namespace/team', deleted);
    world.pair('Database/held', confirmed);
    world.step('Database/held', 'hold');
    world.put('Pod/web-1', { ownerReferences: [world.put('Deployment/web')] });
    world.put('Secret/theirs', { ownerReferences: [namespace] });
    world.put('Secret/elsewhere/other');
    return world;
  }
  const contents = ['Deployment/web goes', 'Pod/web-1 goes', 'Secret/theirs goes'];

  test('what a Namespace holds, but for a copy that has a hold of its own', async () => {
    const world = withNamespace();
    const lines = await shown(hold(world, 'Namespace/team'));
    expect(lines.map((it) => it.trim())).toEqual(['Namespace/team goes', 'Database/held stays', ...contents]);
    const explained = await explain(world.live.connection, ref('Namespace/team'));
    expect([...explained.contents, ...explained.dependents].map(({ name }) => name).join()).toBe(
      'held,web,web-1,theirs',
    );
  });

  test('an approved Namespace that waits only for this copy', async () => {
    const world = withNamespace();
    expect(await (await hold(world, 'Namespace/team')).give()).toMatchObject({ done: 1 });
    expect(await shown(hold(world, 'Database/held'))).toEqual([
      'Database/held goes',
      '  Namespace/team goes',
      ...['Database/held goes', ...contents].map((it) => `    ${it}`),
    ]);
  });

  test('the objects of a CRD in every namespace, with their dependents', async () => {
    const world = new World({ resources: [kindOf('CustomResourceDefinition')] });
    const definition = 'CustomResourceDefinition/databases.example.com';
    world.pair(definition, deleted);
    world.put('Pod/db-0/other', { ownerReferences: [world.put('Database/theirs/other')] });
    world.put('Secret/unrelated');
    expect(await shown(hold(world, definition))).toEqual([
      `${definition} goes`,
      '  Database/theirs goes',
      '    Pod/db-0 goes',
    ]);
  });

  test('or warns of a kind that cannot be seen', async () => {
    const world = new World({ resources: [relating('Database', 'Secret')] });
    world.pair('Database/db', { ...confirmed, spec: { uses: 'key' } });
    world.inventory.setSourceWatch(kindOf('Secret'), '', { state: 'failed', problem: 'forbidden' });
    expect((await hold(world, 'Database/db')).warnings).toEqual([expect.stringMatching(/More may go.*Secret/)]);
  });
});

describe('an answer does no more than it showed', () => {
  const refusal = (words: string) => ({ done: 0, leftAlone: [{ reason: expect.stringContaining(words) }] });

  test.each([
    ['a Pod that has been replaced', 'Pod/db-2', true, { done: 1 }],
    ['a dependent of another kind', 'Secret/backup', true, refusal('would now also delete Secret team/backup')],
    ['an object that has nothing to do with it', 'Secret/other', false, { done: 1 }],
  ])('with %s', async (_, name, isOwned, outcome) => {
    const world = new World({ resources: [kindOf('Database')] });
    const ownerReferences = [world.pair('Database/db', confirmed)];
    world.put('Pod/db-1', { ownerReferences });
    const proposal = await hold(world, 'Database/db');
    world.put(name, isOwned ? { ownerReferences } : {});
    expect(await proposal.give()).toMatchObject(outcome);
    expect(world.annotation('Database/db', 'approved') !== undefined).toBe(outcome.done === 1);
  });

  test('when a Namespace has gained an object', async () => {
    const world = new World({ resources: [kindOf('Namespace')] });
    world.pair('Namespace/team', deleted);
    world.put('Secret/old');
    const proposal = await hold(world, 'Namespace/team');
    world.put('Secret/new');
    expect(await proposal.give()).toMatchObject(refusal('Secret team/new'));
  });

  const resources = [kindOf('Database')];
  const graceful = { resources, garbageCollect: { gracePeriod: '1h' } };

  test('when the grace period has been taken away', async () => {
    const world = new World(graceful);
    world.pair('Database/db', confirmed);
    const proposal = await hold(world, 'Database/db');
    world.configure({ resources });
    expect(await proposal.give()).toMatchObject(refusal('no longer get the grace period'));
  });

  test.each([
    ['as it was', (marks) => marks, { done: 1 }],
    ['taken back', ({ set, policy }) => ({ set, policy }), refusal('taken back, or scheduled anew')],
    [
      'scheduled anew',
      (marks) => ({ ...marks, schedule: { ...marks.schedule, since: new Date(0).toISOString() } }),
      refusal('taken back, or scheduled anew'),
    ],
  ])('when it purges a copy that is %s', async (_, change, outcome) => {
    const world = new World(graceful);
    world.pair('Database/db', deleted);
    world.step('Database/db', 'schedule');
    const proposal = await proposeAnswer(world.live, 'purge', [ref('Database/db')]);
    world.mark('Database/db', change(world.live.snapshot.view(ref('Database/db')).facts.copy.marks));
    const before = world.annotation('Database/db', 'schedule');
    expect(await proposal.give()).toMatchObject(outcome);
    expect(world.annotation('Database/db', 'schedule') !== before).toBe(outcome.done === 1);
  });
});
