import { basisOf, copySetKind, digest, finalizerOf, markKeys, SET_FINALIZER, WORKSPACE_ANNOTATION } from '@kascade/api';
import { assess, decide } from '@kascade/rules';
import { expect, test } from 'vitest';
import { Catalog } from '../src/catalog.ts';
import { Inventory } from '../src/inventory.ts';
import { describeSource } from '../src/objects/describe-source.ts';
import { joinEntries, linkEntries, markEntries } from '../src/objects/marks.ts';
import { serviceSink, sourceSink } from '../src/sink.ts';

const identity = { agent: 'east', agentNamespace: 'kascade-system' };
const databaseKind = { apiVersion: 'example.com/v1', kind: 'Database' };
const secretKind = { apiVersion: 'v1', kind: 'Secret' };
const ref = (kind, name: string, workspace = 'ann') => ({ ...kind, workspace, namespace: 'default', name });
const [db, key] = [ref(databaseKind, 'db'), ref(secretKind, 'key')];
const at = (name: string, namespace = 'shared') => ({ namespace, name });
const ENDPOINT = 'https://shard';
const listed = { state: 'listed', plural: 'objects', namespaced: true };

const down = (fields) => ({ name: 'down', origin: 'source', ...secretKind, ...fields });
const up = (fields) => ({ name: 'up', origin: 'service', ...secretKind, ownership: 'any', ...fields });

/** An inventory of two workspaces, whose Databases all go into one namespace. It is fed by hand. */
async function feed(related, options = {}, spec = {}) {
  const inventory = new Inventory(identity, { onKcp: true, ...options });
  const resource = { ...databaseKind, naming: { namespace: 'shared' }, related };
  const set = {
    ...copySetKind,
    metadata: { name: 'set', finalizers: [SET_FINALIZER] },
    spec: { resources: [resource], ...spec },
  };
  const catalog = await Catalog.compile(identity, [set], undefined);
  inventory.configure(catalog);
  const binding = { endpoint: ENDPOINT, whole: ['objects.', 'objects.example.com'], partial: [], exported: [] };
  inventory.putWorkspaces(ENDPOINT, new Map(['ann', 'bob'].map((workspace) => [workspace, { ...binding, workspace }])));
  inventory.setWorkspaceListing(true, new Set());
  for (const kind of [databaseKind, secretKind]) {
    inventory.setServiceWatch(kind, listed);
    inventory.setSourceWatch(kind, ENDPOINT, listed);
  }
  const planOf = ({ kind }) => [...catalog.plans().values()].find((it) => it.kind.kind === kind);
  const build = ({ namespace, name }, metadata, spec) => ({
    metadata: { namespace, name, uid: `${namespace}-${name}`, resourceVersion: '1', ...metadata },
    spec,
  });
  const source = (object, spec = {}, metadata = {}) => {
    const own = {
      finalizers: [finalizerOf(identity.agent)],
      annotations: { [WORKSPACE_ANNOTATION]: object.workspace },
    };
    const whole = build(object, { ...own, ...metadata }, spec);
    inventory.putSource(object, ENDPOINT, object, sourceSink(inventory, planOf(object), ENDPOINT).reduce(whole).source);
  };
  const placed = (kind, place, metadata = {}, spec = {}) =>
    inventory.putServiceObject(kind, serviceSink(inventory, planOf(kind), kind).reduce(build(place, metadata, spec)));
  /** A copy that was written from a source with this spec. */
  const copy = (object, place, spec = {}, marks = {}, provenance = {}) => {
    const written = describeSource(identity.agent, object, build(object, {}, spec));
    const annotations = {
      [markKeys.digest]: written.digest,
      [markKeys.storedDigest]: digest({}),
      [markKeys.basis]: basisOf(object, undefined),
      ...provenance,
    };
    const entries = [linkEntries(identity.agent, object, place), markEntries({ set: 'set', policy: {}, ...marks })];
    placed(object, place, joinEntries(...entries, { annotations }), spec);
  };
  const view = (object) => inventory.snapshot.view(object);
  const step = (object) => decide(view(object).facts, view(object).configuration).step;
  /** A primary that is in sync, with the uses that policy has it record. */
  const settled = (object, spec = {}) => {
    source(object, spec);
    copy(object, at(object.name), spec);
    copy(object, at(object.name), spec, step(object).marks);
  };
  const problem = (object) => assess(view(object).facts, view(object).configuration).problem?.message;
  return { inventory, source, placed, copy, settled, view, step, problem };
}

const byPath = down({ path: 'spec.password' });

test('a new name is not paired with the one that the copy still has', async () => {
  const { source, copy, settled, step } = await feed([byPath]);
  const next = ref(secretKind, 'next');
  for (const it of [key, next]) source(it);
  settled(db, { password: 'key' });
  expect(step(key)).toMatchObject({ action: 'create', place: at('key') });
  copy(key, at('key'), {}, { related: true });

  source(db, { password: 'next' });
  expect([step(key).action, step(next).action]).toEqual(['mark', 'release']);
  copy(db, at('db'), { password: 'next' }, { uses: step(db).uses });
  expect(step(key).action).toBe('delete');
  expect(step(next)).toMatchObject({ action: 'create', place: at('next') });
});

test('a copy goes when its author takes the name away', async () => {
  const { source, copy, settled, step } = await feed([byPath]);
  source(key);
  settled(db, { password: 'key' });
  copy(key, at('key'), {}, { related: true });
  source(db, {});
  copy(db, at('db'), {}, { uses: step(db).uses });
  expect(step(key).action).toBe('delete');
});

test("a copy stays for a primary whose own was lost before the watcher's start", async () => {
  const { source, copy, step } = await feed([byPath]);
  source(key);
  copy(key, at('key'), {}, { related: true });
  expect(step(key).action).toBe('delete');
  source(db, { password: 'key' });
  expect(step(key).action).toBe('mark');
});

test('a copy stays while the evaluation of its entry is put off', async () => {
  let admits = true;
  const { source, copy, settled, view, step } = await feed([byPath], {
    admitMapping: (_, ask) => (admits ? ask() : undefined),
  });
  source(key);
  settled(db, { password: 'key' });
  copy(key, at('key'), {}, { related: true });
  const { uses } = view(db).facts.copy.marks;
  admits = false;
  source(db, { password: 'other' });
  copy(db, at('db'), { password: 'other' }, { uses });
  expect(step(key).action).toBe('mark');
  admits = true;
  source(db, { password: 'other' });
  expect(step(key).action).toBe('delete');
});

test("each workspace's selector is its own", async () => {
  const selector = { matchLabels: { tenant: '{{ .ClusterName }}' } };
  const { placed, settled, view } = await feed([up({ selector, rewrite: { template: 'login' } })]);
  for (const tenant of ['ann', 'bob']) {
    settled(ref(databaseKind, `db-${tenant}`, tenant));
    placed(secretKind, at(`of-${tenant}`), { labels: { tenant } });
  }
  const offers = ['ann', 'bob'].map((tenant) => view(ref(secretKind, 'login', tenant)).facts.return.offer);
  expect(offers).toMatchObject(['ann', 'bob'].map((tenant) => ({ place: at(`of-${tenant}`), owners: 'no-other' })));
});

test('two originals with one name are a conflict', async () => {
  const labels = { public: 'yes' };
  const { placed, settled, problem } = await feed([
    up({ selector: { matchLabels: labels }, rewrite: { template: 'key' } }),
  ]);
  settled(db);
  placed(secretKind, at('one'), { labels });
  expect(problem(key)).toBeUndefined();
  placed(secretKind, at('two'), { labels });
  expect(problem(key)).toContain('several originals');
});

test.each([
  [{ path: 'spec.connection' }, 'own'],
  [{ reference: 'spec.connection' }, 'own'],
  [{ template: 'key' }, 'no-other'],
])('by %j, an unowned original that two workspaces name needs owners: %s', async (locator, owners) => {
  const { placed, settled, view } = await feed([up(locator)]);
  placed(secretKind, at('key'));
  settled(db, { connection: 'key' });
  expect(view(key).facts.return.offer.owners).toBe('no-other');
  expect(view(key).facts.return.offer.exclusive).toBe(owners === 'own' || undefined);
  settled(ref(databaseKind, 'other', 'bob'), { connection: 'key' });
  expect(view(key).facts.return.offer.owners).toBe(owners);
});

test.each([byPath, down({ reference: 'spec.password' })])(
  "no copy comes to refer to another workspace's Secret",
  async (entry) => {
    const { source, copy, settled, step } = await feed([entry]);
    const other = ref(databaseKind, 'other', 'bob');
    source(key);
    settled(db, { password: 'key' });
    copy(key, at('key'), {}, { related: true });
    settled(other, { password: 'own' });
    source(other, { password: 'key' });
    expect(step(other)).toMatchObject({ action: 'none', code: 'place-taken' });
    source(other, { password: 'another' });
    expect(step(other).action).toBe('update');
  },
);

test.each([
  ['{{ .Object.spec.from }}', 'reserved namespace'],
  ['kube-system', undefined],
])('the namespace %s of an original meets: %s', async (template, objection) => {
  const { settled, problem } = await feed([up({ template: 'key', namespace: { template } })]);
  settled(db, { from: 'kube-system' });
  expect(problem(db)).toEqual(objection && expect.stringContaining(objection));
});

test.each([{ path: 'spec.connection' }, { template: '{{ .Object.spec.connection }}' }])(
  'by %j, a retained copy still names its original',
  async (locator) => {
    const { copy, placed, settled, view } = await feed([up(locator)]);
    placed(secretKind, at('key'));
    copy(ref(databaseKind, 'other', 'bob'), at('other'), { connection: 'key' }, { state: 'retained' });
    settled(db, { connection: 'key' });
    expect(view(key).facts.return.offer.owners).toBe('own');
    expect(view(ref(secretKind, 'key', 'bob'))).toBeUndefined();
  },
);

test("no copy comes to refer to what another workspace's copy owns", async () => {
  const { source, placed, settled, step } = await feed([byPath, up({ template: '{{ .Object.metadata.name }}-app' })]);
  const other = ref(databaseKind, 'other', 'bob');
  settled(db);
  placed(secretKind, at('db-app'), { ownerReferences: [{ uid: 'shared-db' }] });
  source(other, { password: 'db-app' }, { finalizers: [] });
  expect(step(other)).toMatchObject({ action: 'none', code: 'place-taken' });
  source(db, { password: 'db-app' });
  expect(step(db).action).toBe('update');
});

test("an edit of a related entry's mutation is not the author's, even after the author's next change", async () => {
  const forcing = (tier: string) =>
    down({ template: 'key', mutation: { spec: [{ regex: { path: 'spec.tier', replacement: tier } }] } });
  const wayAfter = async (tier: string) => {
    const { source, copy, settled, step } = await feed([forcing(tier)], {}, { syncOptions: ['Force=always'] });
    settled(db);
    source(key, { note: 'new' });
    const written = { [markKeys.mappedDigest]: 'old', [markKeys.basis]: basisOf(key, forcing('gold')) };
    copy(key, at('key'), { note: 'old' }, { related: true }, written);
    return step(key).ifImmutable.way;
  };
  expect([await wayAfter('gold'), await wayAfter('silver')]).toEqual(['recreate', 'hold']);
});

test.each([
  ['shared', 'api-syncagent', true],
  ['of-ann', 'api-syncagent', undefined],
  ['shared', undefined, undefined],
])('in %s, a set that replaces %s adopts only its own: %s', async (namespace, replaces, ownOnly) => {
  const { source, copy, placed, step } = await feed([byPath], {}, { replaces, syncOptions: ['Adopt=always'] });
  source(db, { password: 'key' });
  copy(db, at('db', namespace), { password: 'key' });
  placed(secretKind, at('key', namespace));
  source(key);
  expect([step(key).action, step(key).ownOnly]).toEqual(['adopt', ownOnly]);
});
