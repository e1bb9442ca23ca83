import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RecentDeletions } from '../src/sets/recent-deletions.ts';
import { SetEvents } from '../src/sets/set-events.ts';
import { objectTopics, setTopics } from '../src/sets/set-topics.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const objectOf = (name, kind = 'Secret') => ({ apiVersion: 'v1', kind, workspace: '', namespace: 'shop', name });
const deleted = (name, more = {}) => ({
  set: 'main',
  object: objectOf(name),
  action: 'delete',
  result: 'done',
  ...more,
});

function rig() {
  const world = { status: {}, held: [], scheduled: [], recent: new RecentDeletions(3), refusal: undefined };
  const raised = [];
  const topics = [
    ...setTopics(world.recent),
    ...objectTopics({ unsettledIn: () => world.held, scheduledIn: () => world.scheduled }),
  ];
  const events = new SetEvents(topics, async (_, { reason, message }) => {
    if (world.refusal) throw world.refusal;
    raised.push(`${reason}: ${message.split('. ')[0]}`);
  });
  /** The Events of that many seconds. */
  const pass = async (seconds = 1) => {
    for (let second = 0; second < seconds; second++) {
      await events.raise([{ name: 'main', object: { metadata: { uid: 'set' } }, status: world.status }]);
      vi.advanceTimersByTime(1000);
    }
    return raised.splice(0);
  };
  return { world, pass };
}

test('the first exhausted tenant is told at once, and the next 999 in one Event', async () => {
  const { world, pass } = rig();
  const exhaustedTenants = { first: {} };
  world.status = { exhaustedTenants };
  expect(await pass()).toEqual(['BudgetExhausted: the deletion budget of tenant first']);
  for (let tenant = 0; tenant < 999; tenant++) exhaustedTenants[`t${tenant}`] = {};
  expect(await pass(20)).toEqual([]);
  expect(await pass(600)).toEqual([expect.stringMatching(/^BudgetExhausted: .* t0; .* t2; and 996 more$/)]);
  delete exhaustedTenants.t7;
  expect(await pass(600)).toEqual(['BudgetRenewed: the deletion budget of tenant t7']);
});

test('what an Event could not be raised for is told later, though it has ended', async () => {
  const { world, pass } = rig();
  world.held = [{ object: objectOf('key'), hold: { id: '1', step: 'prune' } }];
  world.refusal = new Error('no connection');
  await expect(pass()).rejects.toThrow('no connection');
  Object.assign(world, { held: [], refusal: undefined });
  expect(await pass(60)).toEqual(['CopiesHeld: Secret shop/key is held for prune']);
});

test('no Event is about an Event', async () => {
  const { world, pass } = rig();
  const objects = ['a', 'b', 'c'].map((name) => objectOf(name, 'Event'));
  world.held = objects.map((object) => ({ object, hold: { id: object.name, step: 'prune' } }));
  world.scheduled = objects.map((object) => ({ object, schedule: { uid: object.name } }));
  for (const object of objects) world.recent.noteOutcome(deleted('', { object }));
  expect(await pass(60)).toEqual([]);
});

test('a burst counts each object once, when its deletion begins, and is told once', async () => {
  const { world, pass } = rig();
  const note = (...outcomes) => outcomes.map((outcome) => world.recent.noteOutcome(outcome));
  const decision = { observation: { facts: { copy: { marks: { schedule: {} } } } } };
  note(deleted('old'));
  await pass(301);
  note(deleted('a'), deleted('a'), deleted('b', { action: 'schedule' }));
  note(deleted('due', { decision }), deleted('stale', { result: 'stale' }), deleted('other', { set: 'other' }));
  expect(await pass()).toEqual([]);
  note(deleted('c', { action: 'recreate' }));
  expect(await pass(600)).toEqual(['DeletionBurst: 3 copies were deleted or scheduled within 5 minutes']);
});
