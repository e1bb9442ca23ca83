import { copySetKind, finalizerOf, markKeys, orderKeys, SET_FINALIZER, SYNCAGENT_FINALIZER } from '@kascade/api';
import { assess, decide } from '@kascade/rules';
import { expect, test } from 'vitest';
import { Catalog } from '../src/catalog.ts';
import { Inventory } from '../src/inventory.ts';
import { describeServiceObject } from '../src/objects/describe-copy.ts';
import { describeSource } from '../src/objects/describe-source.ts';
import { joinEntries, linkEntries, markEntries } from '../src/objects/marks.ts';

const identity = { agent: 'east', agentNamespace: 'kascade-system' };
const databaseKind = { apiVersion: 'example.com/v1', kind: 'Database' };
const secretKind = { apiVersion: 'v1', kind: 'Secret' };
const ref = (kind, name: string, namespace = 'team') => ({ ...kind, workspace: '', namespace, name });
const [one, two, key] = [ref(databaseKind, 'one'), ref(databaseKind, 'two'), ref(secretKind, 'key')];
const guarded = { finalizers: [finalizerOf(identity.agent)] };
const deleted = { ...guarded, deletionTimestamp: '2026-01-01T00:00:00Z' };
const related = [
  { name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' },
  { name: 'connection', origin: 'service', ...secretKind, reference: 'spec.connection' },
  { name: 'published', origin: 'service', ...secretKind, selector: { matchLabels: { published: 'yes' } } },
];
const usesKey = { uses: [{ kind: 'Secret', reference: 'spec.password', name: 'key' }] };
const returnedFor = (primary) => ({
  labels: { [markKeys.returnedByLabel]: identity.agent },
  annotations: { [markKeys.returnedFor]: JSON.stringify({ set: 'set', primary, cleanup: true }) },
});

const listed = { state: 'listed', plural: 'objects' };

/** An inventory that is fed by hand, one event at a time. */
function feed(entries = related, fields = {}) {
  const inventory = new Inventory(identity);
  const spec = { resources: [{ ...databaseKind, namespaces: ['team'], related: entries }], ...fields };
  const set = { ...copySetKind, metadata: { name: 'set', finalizers: [SET_FINALIZER] }, spec };
  inventory.configure(new Catalog(identity, [set], undefined));
  for (const kind of [databaseKind, secretKind]) {
    inventory.setServiceWatch(kind, listed);
    inventory.setSourceWatch(kind, '', listed);
  }
  const build = ({ namespace, name }, side: string, metadata, spec) => ({
    metadata: { namespace, name, uid: `${side}-${name}`, resourceVersion: '1', ...metadata },
    spec,
  });
  const paths = ['spec.password', 'spec.connection'];
  const source = (object, metadata, spec = {}) =>
    inventory.putSource(
      object,
      '',
      object,
      describeSource(identity.agent, object, build(object, 'source', metadata, spec), paths),
    );
  const placed = (object, metadata, spec = {}) =>
    inventory.putServiceObject(
      object,
      describeServiceObject(identity.agent, object, build(object, 'copy', metadata, spec), { paths, returnable: true }),
    );
  const copy = (object, marks = {}, spec = {}, metadata = {}) => {
    const entries = joinEntries(
      linkEntries(identity.agent, object, object),
      markEntries({ set: 'set', policy: {}, ...marks }),
    );
    placed(object, { ...entries, ...metadata }, spec);
  };
  const vacate = (object) => inventory.removeServiceObject(object, object);
  const action = (object) => {
    const view = inventory.snapshot.view(object);
    return view && decide(view.facts, view.configuration).step.action;
  };
  return { inventory, source, placed, copy, vacate, action };
}

test.each([
  [one, two],
  [two, one],
])('a shared Secret goes after both copies, and before the last source ($name first)', (first, last) => {
  const { inventory, source, copy, vacate, action } = feed();
  source(key, guarded);
  copy(key, { related: true });
  for (const primary of [first, last]) {
    source(primary, deleted, { password: 'key' });
    copy(primary, usesKey);
  }
  vacate(first);
  expect(action(key)).not.toBe('delete');
  expect(action(first)).toBe('release');
  vacate(last);
  expect([action(key), action(last)]).toEqual(['delete', 'none']);

  const woken = [];
  inventory.onChange = ({ name }) => woken.push(name);
  vacate(key);
  source(key, {});
  expect(woken).toContain(last.name);
  expect(action(last)).toBe('release');
});

test('a Secret is not judged until its possible primaries are listed', () => {
  const { inventory, source, copy, action } = feed();
  source(key, guarded);
  copy(key, { related: true });
  inventory.setServiceWatch(one, { state: 'pending' });
  expect(action(key)).toBe('none');
  inventory.setServiceWatch(one, listed);
  expect(action(key)).toBe('delete');
});

test('a deleted Secret waits for the terminating copy of a primary that has vanished', () => {
  const { source, copy, vacate, action } = feed();
  source(key, deleted);
  copy(key, { related: true });
  copy(one, usesKey, {}, { deletionTimestamp: deleted.deletionTimestamp });
  expect(action(key)).toBe('mark');
  vacate(one);
  expect(action(key)).toBe('delete');
});

test('a deleted Secret is retained for a primary whose kind the source does not serve', () => {
  const { inventory, source, copy, action } = feed();
  source(key, deleted);
  copy(key, { related: true });
  copy(one, usesKey);
  inventory.setSourceWatch(one, '', { state: 'missing' }, []);
  expect(action(key)).toBe('keep');
});

test("a primary that is refused an object does not keep another's from being removed", () => {
  const { source, placed, copy, action } = feed();
  source(one, deleted, { connection: 'key' });
  source(key, returnedFor(one));
  placed(key, {});
  source(two, guarded, { connection: 'key' });
  copy(two, {}, { connection: 'key' });
  expect([action(key), action(one)]).toEqual(['withdraw', 'none']);
});

test('an object that a selector matches is sent back even if a reference names it too', () => {
  const { source, placed, copy, action } = feed();
  source(one, guarded, { connection: 'key' });
  copy(one, {}, { connection: 'key' });
  placed(key, {});
  expect(action(key)).toBe('none');
  placed(key, { labels: { published: 'yes' } });
  expect(action(key)).toBe('send-back');
});

test('a mark written in another namespace does not delay a release', () => {
  const { source, action } = feed();
  source(one, deleted);
  source(ref(secretKind, 'key', 'other'), returnedFor(one));
  expect(action(one)).toBe('release');
});

test.each([
  ['after the swap', guarded, 'adopt'],
  ['after the swap, with its source deleted', deleted, 'adopt'],
  ['before the swap', { finalizers: [SYNCAGENT_FINALIZER] }, 'none'],
])('a takeover that stopped %s', (_, metadata, expected) => {
  const { source, placed, action } = feed();
  source(one, metadata);
  placed(one, linkEntries(identity.agent, one, one));
  expect(action(one)).toBe(expected);
});

const legacy = { finalizers: [SYNCAGENT_FINALIZER] };
const legacyDeleted = { ...legacy, deletionTimestamp: deleted.deletionTimestamp };

test.each([
  ['the Secret was', legacy, legacyDeleted],
  ['its primary was', legacyDeleted, legacy],
  ['both were', legacyDeleted, legacyDeleted],
])("a takeover adopts api-syncagent's copy of a related Secret on request, if %s deleted", (_, primary, secret) => {
  const { inventory, source, placed, action } = feed();
  source(one, primary, { password: 'key' });
  placed(one, linkEntries(identity.agent, one, one));
  source(key, secret);
  placed(key, {});
  const { facts, configuration } = inventory.snapshot.view(key);
  expect([assess(facts, configuration).status, action(key)]).toEqual(['conflict', 'none']);
  const { step } = decide({ ...facts, request: { name: 'request', adopt: true } }, configuration);
  expect(step).toMatchObject({ action: 'adopt', marks: { related: true } });
});

test.each([
  ['no primary refers to it', 'other', identity.agent, legacyDeleted],
  ["its primary's copy is another agent's", 'key', 'west', legacyDeleted],
  ['api-syncagent never held it', 'key', identity.agent, { ...legacyDeleted, finalizers: ['example.com/slow'] }],
])("what stands in a deleted Secret's place is not adopted if %s", (_, password, agent, secret) => {
  const { inventory, source, placed } = feed();
  source(one, legacyDeleted, { password });
  placed(one, linkEntries(agent, one, one));
  source(key, secret);
  placed(key, {});
  const { facts, configuration } = inventory.snapshot.view(key);
  expect(decide({ ...facts, request: { name: 'request', adopt: true } }, configuration).step.action).toBe('none');
});

test('an adopted Secret waits for a deleted primary that has yet to be adopted', () => {
  const { source, placed, copy, action } = feed();
  source(one, legacyDeleted, { password: 'key' });
  placed(one, linkEntries(identity.agent, one, one));
  source(key, deleted);
  copy(key, { related: true });
  expect(action(key)).toBe('mark');
});

test('a retained primary keeps its Secret also once no set watches its kind', () => {
  const { inventory, source, copy } = feed();
  source(key, guarded);
  copy(key, { related: true });
  copy(one, { ...usesKey, state: 'retained' });
  const { facts, configuration } = inventory.snapshot.view(key);
  expect(decide(facts, configuration).step).toMatchObject({
    action: 'mark',
    marks: { keptFor: ['Database.example.com'] },
  });

  const later = feed();
  later.source(key, guarded);
  later.copy(key, { related: true, keptFor: ['Cache.example.com'] });
  expect(later.action(key)).toBe('release');
  // Of a kind that is watched, the primaries themselves tell.
  later.copy(key, { related: true, keptFor: ['Database.example.com'] });
  expect(later.action(key)).toBe('delete');
});

test('a kind that moves to another version leaves no primary of the old one behind', () => {
  const { inventory, source, copy } = feed();
  source(one, guarded, { password: 'key' });
  copy(one, usesKey);
  expect(inventory.snapshot.usersOf({ object: key })).toHaveLength(1);

  const spec = { resources: [{ ...databaseKind, apiVersion: 'example.com/v2', related }] };
  inventory.configure(new Catalog(identity, [{ metadata: { name: 'set' }, spec }], undefined));
  source(one, guarded, { password: 'key' });
  expect(inventory.snapshot.usersOf({ object: key })).toEqual([]);
});

test('a what-if and a read change nothing', () => {
  const { inventory, source, copy, action } = feed();
  source(key, guarded);
  copy(key, { related: true, keptFor: ['Database.example.com'] });
  source(one, deleted, { password: 'key' });
  copy(one, usesKey);
  const woken = [];
  inventory.onChange = (object) => woken.push(object);

  const { facts, configuration } = inventory.snapshot.suppose([{ object: one, copy: null }]).view(key);
  expect(decide(facts, configuration).step.action).toBe('delete');
  expect(inventory.snapshot.views().map((view) => view.facts.copy?.uid)).toEqual(['copy-one', 'copy-key']);
  expect([action(key), woken]).toEqual(['update', []]);
});

test('a use that only the copy knew of passes to the next copy, when that one is lost', () => {
  const { inventory, source, copy, vacate, action } = feed([{ ...related[0], reference: 'spec.mistyped' }]);
  source(key, guarded);
  copy(key, { related: true });
  source(one, guarded, { password: 'key' });
  copy(one, usesKey);
  vacate(one);
  expect(action(key)).not.toBe('delete');
  const { facts, configuration } = inventory.snapshot.view(one);
  expect(decide(facts, configuration).step).toMatchObject({ action: 'create', marks: usesKey });

  source(one, deleted, { password: 'key' });
  expect(action(key)).toBe('delete');
});

test('a primary whose Secret depends on it is held as in any cycle, and the Secret waits', () => {
  const { source, copy, action } = feed(related, { garbageCollect: { order: 'dependency' } });
  source(key, { ...deleted, annotations: { [orderKeys.dependsOn]: 'example.com/namespaces/team/Database/one' } });
  copy(key, { related: true, keptFor: ['Database.example.com'] });
  source(one, deleted, { password: 'key' });
  copy(one, usesKey);
  expect([action(one), action(key)]).toEqual(['hold', 'none']);
});

test('a primary with a selector has only the Secrets that match it looked at again', () => {
  const selector = { matchLabels: { for: 'databases' } };
  const { inventory, source } = feed([{ name: 'all', origin: 'source', ...secretKind, selector }]);
  source(key, { labels: selector.matchLabels });
  source(ref(secretKind, 'other'), {});
  const woken = new Set();
  inventory.onChange = ({ name }) => woken.add(name);
  source(one, {});
  expect([...woken].sort()).toEqual(['key', 'one']);
});
