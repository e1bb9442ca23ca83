import { expect, test } from 'vitest';
import { differencesOf } from '../src/objects/differences.ts';

const item = (name, value = 'a') => ({ name, value });
const managedFields = [{ manager: 'kascade', operation: 'Apply', fieldsV1: { 'f:spec': {} } }];

test.each([
  ['an item that is added in front', [item('x')], [item('w'), item('x')], ['0/name', '0/value']],
  ['an item that moves', [item('x'), item('y')], [item('y'), item('x')], ['']],
  ['a field of an item without a name', [{ port: 1 }, { port: 2 }], [{ port: 1 }, { port: 3 }], ['1/port']],
  ['a longer list of values', ['a'], ['a', 'b'], ['']],
  ['a map that is emptied', { key: 'a' }, {}, ['key']],
  ['an empty map that is added', {}, { emptyDir: {} }, ['emptyDir']],
  ['a value of another type', 'a', { key: 'a' }, ['']],
  ['a 64-bit integer', 9007199254740993n, 9007199254740992n, ['']],
])('%s', (_, actual, wanted, paths) => {
  const found = differencesOf({ spec: wanted }, { metadata: { managedFields }, spec: actual });
  expect(found.map(({ path }) => path.slice(1).join('/'))).toEqual(paths);
});
