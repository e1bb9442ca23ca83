import { optionNames } from '@kascade/api';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assess, decide } from '../src/index.ts';
import { waysOf } from './cases.ts';
import { inputsOf, layers, withOption, worlds } from './worlds.ts';

const names = fc.constantFrom(...optionNames);
const planOf = (world) => decide(...inputsOf(world));
const deletes = ({ way }) => way === 'delete' || way === 'recreate';
const approvalOf = (way) => way.approval ?? way.deletion?.approval;

/** `fc.pre` skips worlds, so `numRuns` counts those in which the property has something to say. */
const holds = (numRuns: number, ...property) => fc.assert(fc.property(...property), { seed: 7, numRuns });

test('the highest layer that sets an option wins, less the annotations if the set locks it', () =>
  holds(1000, worlds, names, (world, name) => {
    fc.pre(world.set !== 'gone' && (world.source || world.copy));
    const locked = world.locked.includes(name) || (name === 'Replace' && world.locked.includes('Force'));
    const layer = layers.slice(locked ? 2 : 0).find((it) => world.options[it][name]);
    expect(planOf(world).settings[name]).toMatchObject(
      layer ? { layer, value: world.options[layer][name] } : { layer: 'built-in' },
    );
  }));

/** The world in which an operator has approved this hold. */
function approving(world, hold) {
  const target = world.copy ? 'copy' : 'occupant';
  return { ...world, [target]: { ...world[target], hold, approved: hold.id } };
}
const holdsIn = (world) => waysOf(planOf(world)).flatMap(({ hold }) => hold ?? []);

test.each([
  ['Delete', deletes],
  ['Force', ({ way }) => way === 'recreate'],
  ['Replace', ({ way }) => way === 'put'],
  ['Adopt', ({ way }) => way === 'adopt'],
  ['Prune', ({ way }, world) => way === 'delete' && world.set !== 'deleting'],
])('%s=never is never followed by its step, in any fallback and under any approval', (name, isStep) =>
  holds(60, worlds, (drawn) => {
    const approved = [drawn, ...holdsIn(drawn).map((hold) => approving(drawn, hold))];
    const takesStep = (world) => waysOf(planOf(world)).some((way) => isStep(way, world));
    fc.pre(approved.some(takesStep));
    for (const world of approved)
      expect(takesStep(withOption({ ...world, locked: [] }, 'annotation', name, 'never'))).toBe(false);
  }),
);

/** The most that is destroyed if the server accepts the update, finds it immutable, or refuses it otherwise. */
function harmOf(world): number[] {
  const harm = (way) => (deletes(way) ? 2 : way.way === 'put' || way.way === 'adopt' ? 1 : 0);
  const [first, ...fallbacks] = waysOf(planOf(world)).map(harm);
  return [first, Math.max(first, fallbacks[0] ?? 0), Math.max(first, fallbacks[1] ?? 0)];
}

test('an unreadable value or key never destroys more than its absence', () => {
  const written = fc.constantFrom('annotation', 'argo-annotation', 'defaults');
  const garbage = fc.oneof(fc.constantFrom('', 'alway', 'yes', 'always=true'), fc.stringMatching(/^[^,]{0,6}\?$/));
  holds(1500, worlds, written, fc.oneof(names, fc.constant('Purge')), garbage, (world, layer, name, value) => {
    const absent = harmOf(withOption(world, layer, name, undefined));
    for (const [index, harm] of harmOf(withOption(world, layer, name, value)).entries())
      expect(harm).toBeLessThanOrEqual(absent[index]);
  });
});

test('an object at rest gets no step and no status write', () =>
  holds(600, worlds, (world) => {
    fc.pre(assess(...inputsOf(world)).atRest);
    expect(planOf(world)).toMatchObject({ step: { action: 'none' }, syncStatus: false });
  }));

test('an approval serves its own hold, and no other copy, source, content or propagation', () =>
  holds(300, worlds, (drawn) => {
    const [hold] = holdsIn(drawn);
    fc.pre(hold !== undefined);
    const world = approving(drawn, hold);
    const served = (it) => waysOf(planOf(it)).filter((way) => approvalOf(way) === hold.id);
    const way = { prune: 'delete', replace: 'put' }[hold.step] ?? hold.step;
    expect([...new Set(served(world).map((it) => it.way))]).toEqual([way]);

    const changing = (part, fields) => (world[part] ? [{ ...world, [part]: { ...world[part], ...fields } }] : []);
    const others = [
      ...changing(world.copy ? 'copy' : 'occupant', { uid: 'another' }),
      ...changing('source', { uid: 'another' }),
      ...(way === 'delete' ? [] : changing('source', { digest: 'three' })),
      ...(hold.propagation
        ? [{ ...world, propagation: world.propagation === 'orphan' ? 'foreground' : 'orphan' }]
        : []),
    ];
    expect(others.flatMap(served)).toEqual([]);
  }));
