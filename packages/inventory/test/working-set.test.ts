import { EventEmitter, once } from 'node:events';
import { finalizerOf, markKeys, objectKey, WORKSPACE_ANNOTATION } from '@kascade/api';
import { decide } from '@kascade/rules';
import { afterEach, expect, test, vi } from 'vitest';
import { joinEntries, linkEntries, markEntries } from '../src/objects/marks.ts';
import { shardOf } from '../src/shard.ts';
import { databaseKind, identity, namespaceKind, planKind, Replica, Servers, secretKind } from './replica.ts';

const ref = (kind, namespace: string, name: string) => ({ ...kind, workspace: '', namespace, name });
const shardsOf = (...namespaces) => new Set(namespaces.map((namespace) => shardOf({ workspace: '', namespace })));
const [anns, bobs, key] = [
  ref(databaseKind, 'ann', 'db'),
  ref(databaseKind, 'bob', 'db'),
  ref(secretKind, 'ann', 'key'),
];
const password = { name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' };
const guarded = { finalizers: [finalizerOf(identity.agent)] };
const gold = { matchLabels: { tier: 'gold' } };

const replicas = [];
afterEach(() => {
  for (const replica of replicas.splice(0)) replica.stop();
});

async function start(resource = {}, servers = new Servers()) {
  const replica = new Replica(servers, shardsOf('ann'));
  replicas.push(replica);
  await replica.configure({ resources: [{ ...databaseKind, ...resource }] });
  const build = ({ apiVersion, kind, namespace, name }, metadata = {}, spec = {}) => ({
    ...{ apiVersion, kind, spec },
    metadata: { namespace: namespace || undefined, name, uid: name, resourceVersion: '1', ...metadata },
  });
  const marks = markEntries({ set: 'set', policy: {} });
  return {
    servers,
    replica,
    workingSet: replica.inventory.workingSet,
    source: (object, metadata?, spec?) => servers.write('source', build(object, metadata, spec)),
    bystander: (object) => servers.write('service', build(object)),
    copy: (object, place = object) =>
      servers.write('service', build(place, joinEntries(linkEntries(identity.agent, object, place), marks))),
    facts: (object) => replica.views.get(objectKey(object))?.facts,
    /** The servers answer no read until the function is called that this returns. */
    holdAnswers() {
      const gate = new EventEmitter();
      const opened = once(gate, 'open');
      servers.beforeAnswer = () => opened;
      return () => gate.emit('open');
    },
  };
}

test("another shard's objects, and those that no set has to do with, are not held", async () => {
  const { replica, source, copy } = await start({ selector: gold, related: [password] });
  for (const object of [anns, bobs]) {
    source(object, { labels: gold.matchLabels });
    copy(object);
  }
  source(ref(databaseKind, 'ann', 'unselected'));
  source(key);
  expect([replica.held(databaseKind), replica.held(secretKind)]).toEqual([['ann/db'], []]);
});

test('a shard that is gained is not listed until both sides are, and only its namespaces are read', async () => {
  const { replica, servers, workingSet, source, copy, holdAnswers } = await start();
  for (const namespace of ['bob', 'cy'])
    for (const name of ['a', 'b', 'c']) for (const write of [source, copy]) write(ref(databaseKind, namespace, name));
  const answer = holdAnswers();
  workingSet.assign(shardsOf('ann', 'bob'));
  await replica.settle();
  expect(workingSet.listed).toEqual(shardsOf('ann'));

  answer();
  await replica.settle();
  expect(workingSet.listed).toEqual(shardsOf('ann', 'bob'));
  expect(replica.held(databaseKind)).toEqual(['bob/a', 'bob/b', 'bob/c']);
  expect(servers.reads.map(({ side, namespace }) => `${side} ${namespace}`)).toEqual(['source bob', 'service bob']);
});

test('a source that leaves with its shard just after its first finalizer is not taken for deleted', async () => {
  const { replica, servers, workingSet, source, copy, facts } = await start();
  source(anns);
  source(anns, guarded);
  workingSet.assign(new Set());
  copy(anns);
  servers.write('source', servers.list('source', 'Database')[0], true);
  workingSet.assign(shardsOf('ann'));
  await replica.settle();
  expect(facts(anns)).toMatchObject({ copy: { uid: 'db' }, outrun: undefined });
});

test('a primary waits for a Secret that was passed over, and that is then copied', async () => {
  const { replica, servers, source, facts, holdAnswers } = await start({ related: [password] });
  source(key);
  const answer = holdAnswers();
  source(anns, {}, { password: 'key' });
  await replica.settle();
  expect(facts(anns)).toBeUndefined();

  answer();
  await replica.settle();
  const view = replica.views.get(objectKey(key));
  expect(decide(view.facts, view.configuration).step.action).toBe('create');
  expect(facts(anns).source.uid).toBe('db');
  expect(servers.reads).toEqual([{ side: 'source', kind: 'Secret', namespace: 'ann', name: 'key' }]);
});

test("what is in a new copy's way is read before the copy is decided", async () => {
  const { replica, source, bystander, facts } = await start();
  bystander(anns);
  source(anns);
  await replica.settle();
  expect(facts(anns).occupant).toMatchObject({ uid: 'db' });
});

test('what was sent back is not looked at while its original has yet to be read', async () => {
  const { replica, servers, source, bystander, copy, facts, holdAnswers } = await start({
    related: [{ ...password, origin: 'service', ownership: 'any' }],
  });
  const mark = JSON.stringify({ set: 'set', primary: anns, cleanup: true });
  bystander(key);
  source(key, {
    labels: { [markKeys.returnedByLabel]: identity.agent },
    annotations: { [markKeys.returnedFor]: mark },
  });
  source(anns, guarded);
  copy(anns);
  const answer = holdAnswers();
  servers.write('service', { ...servers.list('service', 'Database')[0], spec: { password: 'key' } });
  await replica.settle();
  expect(facts(key)).toBeUndefined();

  answer();
  await replica.settle();
  expect(facts(key).return.offer.place).toEqual({ namespace: 'ann', name: 'key' });
});

test('originals that get their names from a rewrite are held, since nothing can point at them before', async () => {
  const renamed = { name: 'renamed', origin: 'service', ...secretKind, selector: gold, rewrite: { template: 'x' } };
  const { replica, servers, source, copy } = await start({ related: [renamed] });
  servers.write('service', { ...secretKind, metadata: { namespace: 'ann', name: 'key', labels: gold.matchLabels } });
  // The names of a deleted source and of a copy without a digest belong together.
  source(anns, { ...guarded, deletionTimestamp: '2026-01-01T00:00:00Z' });
  copy(anns);
  await replica.settle();
  expect(replica.inventory.snapshot.objects()).toContainEqual(ref(secretKind, 'ann', 'x'));
});

test('an answer that the watch has overtaken is dropped', async () => {
  const { replica, source, facts, holdAnswers } = await start({ related: [password] });
  source(key);
  const answer = holdAnswers();
  source(anns, {}, { password: 'key' });
  await replica.settle();
  source(key, { resourceVersion: '2' });
  answer();
  await replica.settle();
  expect(facts(key).source.resourceVersion).toBe('2');
});

test('a kind counts as being listed until a wider selector has its objects', async () => {
  const { replica, source, holdAnswers } = await start({ selector: gold });
  const isListing = () => replica.inventory.snapshot.kind('Database.example.com').pending;
  source(anns);
  const answer = holdAnswers();
  await replica.configure({ resources: [databaseKind] });
  expect(isListing()).toBe(true);
  answer();
  await replica.settle();
  expect([isListing(), replica.held(databaseKind)]).toEqual([false, ['ann/db']]);
});

test('a Namespace that gets the label brings its sources in', async () => {
  const { replica, source } = await start({ namespaceSelector: gold });
  source(ref(namespaceKind, '', 'ann'));
  source(anns);
  await replica.settle();
  expect(replica.held(databaseKind)).toEqual([]);
  source(ref(namespaceKind, '', 'ann'), { labels: gold.matchLabels });
  await replica.settle();
  expect(replica.held(databaseKind)).toEqual(['ann/db']);
});

test('sources that come to be selected together keep their order, whichever kind is read first', async () => {
  const { replica, servers, source, facts, holdAnswers } = await start();
  const resources = [databaseKind, secretKind].map((kind) => ({ ...kind, namespaceSelector: gold }));
  await replica.configure({ resources, garbageCollect: { order: 'dependency' } });
  for (const object of [ref(namespaceKind, '', 'ann'), anns, key]) source(object);
  await replica.settle();

  const answer = holdAnswers();
  const held = servers.beforeAnswer;
  servers.beforeAnswer = async (read) => read.kind === 'Secret' && held(read);
  source(ref(namespaceKind, '', 'ann'), { labels: gold.matchLabels });
  await replica.settle();
  expect([replica.held(databaseKind), facts(anns)]).toEqual([['ann/db'], undefined]);
  answer();
  await replica.settle();
  expect(facts(anns).edges).toMatchObject([{ type: 'behind', object: key }]);
});

test('nothing waits for an object of a kind that cannot be listed', async () => {
  const { replica, source, facts } = await start({ related: [password] });
  source(key);
  replica.sinks.get('source Secret').setWatch({ state: 'failed', problem: 'forbidden' });
  source(anns, {}, { password: 'key' });
  await replica.settle();
  expect(facts(anns)?.source.uid).toBe('db');

  replica.relist('source Secret');
  await replica.settle();
  expect(replica.held(secretKind)).toEqual(['ann/key']);
});

test('while loads fail the kind cannot be listed, so a copy whose source is missing has no view', async () => {
  const { replica, servers, workingSet, source, copy } = await start();
  source(bobs, guarded);
  copy(bobs);
  servers.beforeAnswer = async ({ side }) => {
    if (side === 'source') throw new Error('forbidden');
  };
  workingSet.assign(shardsOf('bob'));
  const problems = () => replica.inventory.snapshot.kind('Database.example.com').problems;
  await vi.waitFor(() => expect(problems()).toMatchObject([{ state: 'failed', side: 'source' }]), 10_000);
  expect(workingSet.listed).toEqual(shardsOf('bob'));
  expect(replica.inventory.snapshot.view(bobs)).toBeUndefined();

  servers.beforeAnswer = async () => {};
  await vi.waitFor(() => expect(replica.inventory.snapshot.view(bobs)?.facts.source).toBeDefined(), 10_000);
  expect(problems()).toEqual([]);
}, 30_000);

test('a copy that has related objects in a shared namespace has every tenant held, though no set has any', async () => {
  const { servers, workingSet } = await start();
  const place = ref(databaseKind, 'ann', 'bobs');
  const marks = markEntries({ set: 'set', policy: {}, uses: [{ kind: 'Secret', name: 'key' }] });
  const entries = joinEntries(linkEntries(identity.agent, bobs, place), marks);
  servers.write('service', { ...databaseKind, metadata: { namespace: 'ann', name: 'bobs', ...entries } });
  expect(workingSet.heldWholeFor).toContain("is not in a namespace of its tenant's own");
});

test.for([
  ['copies the kind Namespace', { resources: [databaseKind, namespaceKind] }],
  [
    'orders the cluster-scoped kind Plan',
    { resources: [databaseKind, planKind], garbageCollect: { order: 'dependency' } },
  ],
  ['looks for password outside', { resources: [{ ...databaseKind, related: [{ ...password, ...planKind }] }] }],
  ['lets tenants share', { resources: [{ ...databaseKind, naming: { namespace: 'all' }, related: [password] }] }],
])('every tenant is held if a set %s', async ([reason, spec]) => {
  const { replica, workingSet, source } = await start();
  source(bobs);
  await replica.configure(spec);
  await replica.settle();
  expect(workingSet.heldWholeFor).toContain(reason);
  expect([replica.held(databaseKind), workingSet.listed]).toEqual([['bob/db'], shardsOf('ann')]);
});

test.for([
  ['another namespace', undefined, { ...bobs }, true],
  ['a workspace, outside kcp', undefined, { ...bobs, workspace: 'bob' }, false],
  ['another workspace', ['ann', 'bob'], { ...bobs, workspace: 'bob' }, false],
])(
  'a mark that names a primary in %s has every tenant held only if it counts',
  async ([, workspaces, primary, counts]) => {
    const { workingSet, source } = await start({ related: [password] }, new Servers(workspaces));
    const mark = JSON.stringify({ set: 'set', primary, cleanup: true, apart: true });
    source(key, {
      labels: { [markKeys.returnedByLabel]: identity.agent },
      annotations: { [WORKSPACE_ANNOTATION]: 'ann', [markKeys.returnedFor]: mark },
    });
    expect(workingSet.heldWholeFor !== undefined).toBe(counts);
  },
);

test("a copy that an earlier naming put among another tenant's has every tenant held, and no shard listed until then", async () => {
  const { replica, workingSet, source, copy, holdAnswers } = await start({ related: [password] });
  source(bobs);
  const answer = holdAnswers();
  copy(bobs, ref(databaseKind, 'ann', 'bobs'));
  expect(workingSet.listed).toEqual(new Set());
  answer();
  await replica.settle();
  expect(workingSet.listed).toEqual(shardsOf('ann'));
});
