import { expect, test } from 'vitest';
import { byOwner, cascadeOf, effectivePropagation } from '../src/forecast/dependents.ts';

/** Each name with its owners. A name that ends in ! has the finalizer orphan, and `live` and `protected` are copies. */
const index = (owners: Record<string, string[]>) =>
  byOwner(
    Object.entries(owners).map(([name, of]) => ({
      apiVersion: 'v1',
      kind: 'Thing',
      namespace: '',
      name,
      uid: name,
      finalizers: name.endsWith('!') ? ['orphan'] : [],
      copy: ['live', 'protected'].includes(name) ? name : undefined,
      owners: of.map((uid) => ({ kind: 'Thing', name: uid, uid })),
    })),
  );
const fates = (tree) => tree.flatMap((it) => [`${it.name} ${it.goes ? 'goes' : 'stays'}`, ...fates(it.dependents)]);

test.each([
  ['a chain', { a: ['root'], b: ['a'] }, ['a goes', 'b goes']],
  ['another owner', { a: ['root', 'other'], b: ['a'] }, ['a stays', 'b stays']],
  ['two owners that both go', { a: ['root', 'c'], b: ['root'], c: ['b'] }, ['a goes', 'b goes', 'c goes']],
  ['a dependent that orphans', { 'a!': ['root'], b: ['a!'] }, ['a! goes', 'b stays']],
  ['a copy of its own', { live: ['root'], b: ['live'] }, ['live stays', 'b stays']],
  [
    'to copies further down',
    { a: ['root'], live: ['a'], protected: ['a'] },
    ['a goes', 'live goes', 'protected stays'],
  ],
  ['a cycle', { a: ['root'], root: ['a'] }, ['a goes']],
])('a cascade through %s', (_, owners, expected) => {
  expect(fates(cascadeOf(['root'], index(owners))('root'))).toEqual(expected);
});

test('a dependent of two objects goes if both are deleted', () => {
  expect(fates(cascadeOf(['one', 'two'], index({ a: ['one', 'two'] }))('one'))).toEqual(['a goes']);
});

test.each([
  ['auto', 'batch/v1', 'Job', [], 'orphan'],
  ['auto', 'v1', 'ReplicationController', [], 'orphan'],
  ['auto', 'example.com/v1', 'Job', [], 'background'],
  ['auto', 'apps/v1', 'Deployment', ['orphan'], 'orphan'],
  ['background', 'batch/v1', 'Job', ['orphan'], 'background'],
])('%s on %s %s with the finalizers %j is %s', (sent, apiVersion, kind, finalizers, expected) => {
  expect(effectivePropagation(sent, { apiVersion, kind }, finalizers)).toBe(expected);
});
