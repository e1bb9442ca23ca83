import { copySetKind, linkKeys, SET_FINALIZER } from '@kascade/api';
import { decide, isDrained } from '@kascade/rules';
import { expect, test } from 'vitest';
import { Catalog } from '../src/catalog.ts';
import { Inventory } from '../src/inventory.ts';
import { describeServiceObject } from '../src/objects/describe-copy.ts';
import { joinEntries, linkEntries, MARKS_MANAGER, markEntries } from '../src/objects/marks.ts';

const identity = { agent: 'east', agentNamespace: 'kascade-system' };
const databaseKind = { apiVersion: 'example.com/v1', kind: 'Database' };
const secretKind = { apiVersion: 'v1', kind: 'Secret' };
const namespaceKind = { apiVersion: 'v1', kind: 'Namespace' };
const kinds = [databaseKind, secretKind, namespaceKind];
const ref = (kind, name: string, namespace = 'team') => ({ ...kind, workspace: '', namespace, name });
const [database, key, team] = [ref(databaseKind, 'db'), ref(secretKind, 'key'), ref(namespaceKind, 'team', '')];

/** Copies without sources, under a set that has had all three kinds. */
function feed(resources, setMetadata = {}) {
  const inventory = new Inventory(identity);
  const metadata = { name: 'set', finalizers: [SET_FINALIZER], ...setMetadata };
  const set = { ...copySetKind, metadata, spec: { resources }, status: { kinds } };
  inventory.configure(new Catalog(identity, [set], undefined));
  for (const kind of kinds) {
    inventory.setServiceWatch(kind, { state: 'listed', plural: 'objects' });
    inventory.setSourceWatch(kind, '', { state: 'listed', plural: 'objects' });
  }
  const copy = (object, marks = {}, more = {}) => {
    const { namespace, name } = object;
    const entries = [linkEntries(identity.agent, object, object), markEntries({ set: 'set', policy: {}, ...marks })];
    const metadata = { namespace, name, uid: `uid-${name}`, resourceVersion: '1', ...joinEntries(...entries), ...more };
    const described = describeServiceObject(identity.agent, object, JSON.parse(JSON.stringify({ metadata })));
    inventory.putServiceObject(object, described);
  };
  const judge = (object) => {
    const { facts, configuration } = inventory.snapshot.view(object);
    return { step: decide(facts, configuration).step, drained: isDrained(facts, configuration) };
  };
  return { inventory, copy, judge };
}

test.each([
  ['drops its kind', [databaseKind], {}],
  ['is deleted', kinds, { deletionTimestamp: '2020-01-01T00:00:00Z' }],
])('a copy that was retained earlier leaves its owner when the set %s', (_, resources, setMetadata) => {
  const { copy, judge } = feed(resources, setMetadata);
  copy(database);
  const ownerReferences = [{ ...databaseKind, name: 'db', uid: 'uid-db' }];
  const fieldsV1 = { 'f:metadata': { 'f:labels': { [`f:${linkKeys.agentLabel}`]: {} } } };
  const managedFields = [{ manager: MARKS_MANAGER, fieldsV1 }];
  copy(key, { state: 'retained' }, { ownerReferences, managedFields });
  const { step, drained } = judge(key);
  expect({ ...step, drained }).toMatchObject({ action: 'keep', leaveOwners: ['uid-db'], drained: false });
  // Its controller puts the reference back at once.
  copy(key, step.marks, { ownerReferences, managedFields });
  expect(judge(key)).toMatchObject({ step: { action: 'none' }, drained: true });
});

const approvedAndDue = {
  state: 'scheduled',
  schedule: {
    at: '2020-01-01T01:00:00.000Z',
    since: '2020-01-01T00:00:00.000Z',
    step: 'prune',
    cause: 'source-deleted',
    propagation: 'background',
    approval: '0123456789abcdef',
    uid: 'uid-team',
  },
};

test("a stray is looked at again when its Namespace's grace period ends", () => {
  const { inventory, copy, judge } = feed(kinds);
  copy(team, approvedAndDue);
  copy(key);
  const woken = [];
  inventory.onChange = ({ name }) => woken.push(name);
  inventory.reconsider(team);
  expect(woken).toContain('key');
  expect(judge(key).step.action).toBe('delete');
});

test('a Namespace does not wait for a copy that is kept for a kind which has gone', () => {
  const related = [{ name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' }];
  const { inventory, copy, judge } = feed([{ ...databaseKind, related }, namespaceKind]);
  inventory.setServiceWatch(databaseKind, { state: 'missing' }, []);
  copy(team, approvedAndDue);
  copy(key, { related: true, keptFor: ['Database.example.com'] });
  const { step } = judge(key);
  expect(step).toMatchObject({ action: 'keep', marks: { state: 'retained' } });
  copy(key, step.marks);
  expect(judge(team).step.code).toBe('holds-kept-copy');
});
