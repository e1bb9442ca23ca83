import { copySetKind } from '@kascade/api';
import { decide } from '@kascade/rules';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WhatIf } from '../src/journal/what-if.ts';
import { kindOf, ref, World } from './world.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0, toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

const specOf = (order: string) => ({ resources: ['Database', 'Deployment'].map(kindOf), garbageCollect: { order } });

/** Records Decisions under one order, and replays them under the other. */
function recording(recorded: string, other: string) {
  const world = new World(specOf(recorded));
  const whatIf = new WhatIf({ ...copySetKind, metadata: { name: 'set' }, spec: specOf(other) }, 10);
  const observe = (seconds: number, name: string) => {
    vi.setSystemTime(seconds * 1000);
    const { facts, configuration } = world.live.snapshot.view(ref(name));
    const decision = { id: name, observation: { at: facts.now, facts }, plan: decide(facts, configuration) };
    whatIf.decision('', decision, configuration);
  };
  const summary = () => {
    whatIf.finish();
    return whatIf.summary.map(({ text }) => text);
  };
  return { world, observe, summary };
}

const waited = ['1 deletion would have waited in order'];

test.each([
  ['just before its resource', { 'Deployment/operator': 0, 'Database/db': 1 }, waited],
  ['long before its resource', { 'Deployment/operator': 0, 'Database/db': 10 }, []],
  ['after its resource', { 'Database/db': 0, 'Deployment/operator': 1 }, []],
  ["just before another tenant's", { 'Deployment/operator': 0, 'Database/db/other': 1 }, []],
])('under an order, an operator that was deleted %s', (_, times, expected) => {
  const { world, observe, summary } = recording('none', 'dependency');
  for (const [name, seconds] of Object.entries(times)) {
    world.pair(name, { deleted: true });
    observe(seconds, name);
  }
  expect(summary()).toEqual(expected);
});

test('under an order, an operator that was deleted while its resource was terminating', () => {
  const { world, observe, summary } = recording('none', 'dependency');
  for (const name of ['Database/db', 'Deployment/operator']) world.pair(name, { deleted: true });
  const { metadata } = world.objects.get('Database/db/team');
  world.put('Database/db', { ...metadata, deletionTimestamp: new Date().toISOString() });
  observe(0, 'Database/db');
  observe(60, 'Deployment/operator');
  expect(summary()).toEqual(waited);
});

test('without the order, what waited goes ahead, and a burst that settled is no change', () => {
  const { world, observe, summary } = recording('dependency', 'none');
  for (const name of ['Database/db', 'Deployment/operator']) world.pair(name, { deleted: true });
  observe(0, 'Database/db');
  observe(5, 'Deployment/operator');
  observe(5, 'Database/db');
  expect(summary()).toEqual(['1 waiting deletion would have gone ahead']);
});

test.each([
  ['the recorded mapping', 'recorded', 0],
  ['another mapping', 'other', 1],
])('a replay warns only of a mapping that it cannot try: %s', (_, name, warnings) => {
  const specWith = (name) => ({ resources: [{ ...kindOf('Database'), naming: { name } }] });
  const world = new World({ resources: [kindOf('Database')] });
  world.pair('Database/db');
  const { facts, configuration } = world.live.snapshot.view(ref('Database/db'));
  const whatIf = new WhatIf({ ...copySetKind, metadata: { name: 'set' }, spec: specWith(name) }, 10);
  const decision = { id: 'db', observation: { at: facts.now, facts }, plan: decide(facts, configuration) };
  whatIf.decision('', decision, { ...configuration, set: { ...configuration.set, spec: specWith('recorded') } });
  expect(whatIf.warnings.size).toBe(warnings);
});
