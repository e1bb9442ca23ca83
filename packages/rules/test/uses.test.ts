import { basisOf } from '@kascade/api';
import { expect, test } from 'vitest';
import { usesToRecord } from '../src/graph/uses.ts';
import { database, pair } from './cases.ts';

const reference = 'spec.users.secret';
const related = [{ name: 'key', origin: 'source', apiVersion: 'v1', kind: 'Secret', reference }];
const ignoring = (pointer) => ({ ignoreDifferences: { jsonPointers: [pointer] } });

test.each([
  ['ends when the author names another object', {}, {}, ['new']],
  ['outlives another version of the kind', {}, { basis: 'example.com/v0' }, ['new', 'old']],
  ['outlives the update that follows that', {}, { digest: 'two' }, ['new', 'old']],
  ['outlives a change that the copy does not get', ignoring('/spec/users/0'), {}, ['new', 'old']],
  ['ends though a field of a similar name is ignored', ignoring('/spec/user'), {}, ['new']],
])('a use %s', (_, settings, written, expected) => {
  const resource = { ...database, related, ...settings };
  const marks = { uses: [{ kind: 'Secret', reference, name: 'old' }] };
  const changed = { digest: 'two', references: { [reference]: ['new'] } };
  const { source, copy } = pair({}, changed, { marks, basis: basisOf(database, resource), ...written });
  expect(usesToRecord({ object: database, copy }, resource, source)?.map(({ name }) => name)).toEqual(expected);
});

test.each([
  ['stays while the path yields nothing', {}, ['old']],
  ['ends once the path yields another name', { [reference]: ['new'] }, ['new']],
])('at a later edit, a use whose field has moved %s', (_, references, expected) => {
  const resource = { ...database, related };
  const record = (source, copy) => usesToRecord(pair({}, source, copy), resource, pair({}, source).source);
  const uses = record({}, { marks: { uses: [{ kind: 'Secret', reference, name: 'old' }] }, basis: 'example.com/v0' });
  expect(record({ digest: 'two', references }, { marks: { uses } })?.map(({ name }) => name)).toEqual(expected);
});

test('a use ends when the author takes the reference away', () => {
  const facts = pair({}, { digest: 'two' }, { marks: { uses: [{ kind: 'Secret', reference, name: 'old' }] } });
  expect(usesToRecord(facts, { ...database, related }, facts.source)).toBeUndefined();
});
