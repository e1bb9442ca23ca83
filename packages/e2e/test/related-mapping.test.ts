import { copySetKind, finalizerOf, markKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import {
  agentWrites,
  configMap,
  configMapKind,
  database,
  databaseKind,
  regionKind,
  Stage,
  secret,
  secretKind,
  uniqueName,
} from '../src/index.ts';

const servers = inject('servers');
let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(servers);
});
afterAll(() => stage.close());

const down = (fields) => ({ name: 'down', origin: 'source', ...secretKind, ...fields });
const up = (fields) => ({ name: 'up', origin: 'service', ...secretKind, ownership: 'any', ...fields });
const bySide = (source: string, service: string) => `{{ if eq .Side "kcp" }}${source}{{ else }}${service}{{ end }}`;
const OWN_NAMESPACE = '{{ .Object.metadata.namespace }}';

/** A tenant's namespace, whose Databases are copied as `copy-NAME` into a namespace `home`. */
async function tenant(related, { entry = {}, spec = {}, home = uniqueName('home') } = {}) {
  const namespace = await stage.namespace();
  const naming = { namespace: home, name: 'copy-{{ .Object.metadata.name }}' };
  const specWith = (entries) => ({
    resources: [{ ...databaseKind, namespaces: [namespace], naming, related: entries, ...entry }],
    ...spec,
  });
  const relate = (entries) => stage.applySet(namespace, specWith(entries));
  await Promise.all([relate(related), stage.service.makeNamespace(home)]);
  const db = (name: string, fields = {}) => database({ name, namespace }, fields);
  const dbCopy = (name: string) => database({ name: `copy-${name}`, namespace: home });
  return {
    namespace,
    home,
    specWith,
    relate,
    db,
    dbCopy,
    /** Applies a Database, and returns its copy. */
    order: (name: string, fields = {}) =>
      stage.source.apply(db(name, fields)).then(() => stage.service.until(dbCopy(name))),
    here: (name: string, metadata = {}, data?) => secret({ name, namespace, ...metadata }, data),
    there: (name: string, metadata = {}, data?) => secret({ name, namespace: home, ...metadata }, data),
  };
}

async function remove(source) {
  await stage.source.delete(source);
  await stage.source.gone(source);
}

const holding = (text: string) => (it) => it.data?.key === btoa(text);
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ownerReferences: [{ apiVersion, kind, name, uid }],
});
const uidOf = async (copy) => (await stage.service.get(copy))?.metadata.uid;
const failure = (set: string, words: string) =>
  waitFor(`a failure with "${words}"`, async () =>
    (await stage.status(set)).failures?.some((it) => it.message.includes(words)),
  );
const settled = (set: string, synced: number) =>
  waitFor(`${set} to have ${synced} in sync`, async () => {
    const status = await stage.status(set);
    return status.synced === synced && status.failing === 0;
  });

describe.concurrent('origin: source', () => {
  test('is found by template, renamed, follows its reference, and goes with its primary', async () => {
    const template = bySide('{{ .Object.spec.password }}', '{{ .Object.metadata.name }}-{{ .Object.spec.password }}');
    const { db, order, here, there } = await tenant([down({ template })]);
    await stage.source.apply(here('old'));
    await order('db', { password: 'old' });
    await stage.service.until(there('copy-db-old'));
    expect((await stage.source.get(here('old')))?.metadata.finalizers).toEqual([finalizerOf(stage.agent)]);

    await stage.source.apply(here('new', {}, { key: 'two' }));
    await stage.source.apply(db('db', { password: 'new' }));
    await stage.service.until(there('copy-db-new'), holding('two'));
    await stage.service.gone(there('copy-db-old'));
    await stage.source.until(here('old'), (it) => !it.metadata.finalizers);

    await remove(db('db'));
    expect(await stage.service.get(there('copy-db-new'))).toBeUndefined();
    for (const name of ['old', 'new'])
      expect((await stage.source.get(here(name)))?.metadata.finalizers).toBeUndefined();
  });

  test('is paired by path across a mutation, projected, mutated, and restored as it was written', async () => {
    const entry = { mutation: { spec: [{ regex: { path: 'spec.items.0.name', pattern: '^', replacement: 'own-' } }] } };
    const mutation = { spec: [{ cel: { path: 'data.key', expression: '"Zm9yY2Vk"' } }] };
    const related = [down({ ...configMapKind, path: 'spec.items.#.name', copyAs: secretKind, mutation })];
    const spec = { garbageCollect: { gracePeriod: '1h' } };
    const { namespace, db, order, there } = await tenant(related, { entry, spec });
    const settings = configMap({ name: 'settings', namespace }, { key: 'as written' });
    await stage.source.apply(settings);
    await order('db', { items: [{ name: 'settings' }, { name: '' }] });
    const { uid } = (await stage.service.until(there('own-settings'), holding('forced'))).metadata;
    await settled(namespace, 2);

    await remove(db('db'));
    await remove(settings);
    const restored = await stage.kascade(['restore', `database/db`, '-n', namespace, '--yes']);
    expect(restored.code, restored.stderr).toBe(0);
    expect((await stage.source.get(settings))?.data).toEqual({ key: 'as written' });
    const copy = await stage.service.until(there('own-settings'), (it) => !it.metadata.labels[markKeys.stateLabel]);
    expect([copy.metadata.uid, holding('forced')(copy)]).toEqual([uid, true]);
  });

  test('follows an edit of its mutation, which plan foretells, and is left as it is once its entry is dropped', async () => {
    const forcing = (text: string) => ({ spec: [{ regex: { path: 'data.key', replacement: btoa(text) } }] });
    const { namespace, specWith, relate, order, here, there } = await tenant([
      down({ template: 'key', mutation: forcing('first') }),
    ]);
    await stage.source.apply(here('key'));
    await order('db');
    const { uid } = (await stage.service.until(there('key'), holding('first'))).metadata;
    await settled(namespace, 2);

    const edited = [down({ template: 'key', mutation: forcing('second') })];
    const input = JSON.stringify({ ...copySetKind, metadata: { name: namespace }, spec: specWith(edited) });
    const { stdout } = await stage.kascade(['plan', '-f', '-'], { input });
    expect(stdout).toMatch(/secret\/key.*the set's entry/is);
    await relate(edited);
    await stage.service.until(there('key'), holding('second'));

    await relate([down({ name: 'another', reference: 'spec.password' })]);
    await failure(namespace, 'has been dropped');
    expect(await stage.service.get(there('key'))).toMatchObject({ metadata: { uid }, data: { key: btoa('second') } });
    await relate([down({ template: 'key' })]);
    expect((await stage.service.until(there('key'), holding('one'))).metadata.uid).toBe(uid);
  });

  test('is selected in selected namespaces, and goes when its label or its namespace no longer fits', async () => {
    const [vault, target] = [await stage.namespace('vault'), uniqueName('target')];
    const label = (value) =>
      stage.source.patch(
        { apiVersion: 'v1', kind: 'Namespace', name: vault },
        { metadata: { labels: { [vault]: value } } },
      );
    const { order } = await tenant([
      down({
        selector: { matchLabels: { for: '{{ .RemoteObject.metadata.name }}' } },
        rewrite: { template: '{{ .LocalObject.metadata.name }}-{{ .Value }}' },
        namespace: { selector: { matchLabels: { [vault]: 'open' } }, rewrite: { template: target } },
      }),
    ]);
    const key = (name: string, owner: string) => secret({ name, namespace: vault, labels: { for: owner } });
    const copy = (name: string) => secret({ name: `copy-db-${name}`, namespace: target });
    await Promise.all([key('a', 'db'), key('b', 'db'), key('c', 'other')].map(stage.source.apply));
    await order('db');
    await label('open');
    await Promise.all(['a', 'b'].map((name) => stage.service.until(copy(name))));

    await stage.source.apply(key('a', 'other'));
    await stage.service.gone(copy('a'));
    expect([await uidOf(copy('b')), await uidOf(copy('c'))]).toEqual([expect.any(String), undefined]);
    await label(null);
    await stage.service.gone(copy('b'));
  });

  test('stays through a template that fails and an edit of its entry, neither of which blocks a deletion', async () => {
    const template = '{{ if .Object.spec.broken }}{{ fail "no name today" }}{{ end }}key';
    const { namespace, relate, db, order, here, there } = await tenant([down({ template })]);
    await stage.source.apply(here('key'));
    await order('db');
    const { uid } = (await stage.service.until(there('key'))).metadata;
    await settled(namespace, 2);

    await stage.source.apply(db('db', { broken: true }));
    await failure(namespace, 'no name today');
    await stage.source.apply(db('db', { broken: false }));
    await relate([down({ template: bySide('key', 'moved') })]);
    await failure(namespace, 'cannot use it');
    await relate([down({ template: '{{ now }}' })]);
    await failure(namespace, 'unknown function now');
    await stage.source.apply(here('key', {}, { key: 'two' }));
    expect((await stage.service.until(there('key'), holding('two'))).metadata.uid).toBe(uid);

    await stage.service.patch(there('key'), { metadata: { finalizers: ['example.com/slow'] } });
    await stage.source.delete(db('db'));
    await stage.service.until(there('key'), (it) => it.metadata.deletionTimestamp);
    // Only the watcher's memory ties the two now. A new reference in any set has the Databases listed again.
    const other = await tenant([down({ reference: 'spec.unheardOf' })]);
    await other.order('db');
    await settled(other.namespace, 1);
    expect(await stage.source.get(db('db'))).toBeDefined();
    await stage.service.patch(there('key'), { metadata: { finalizers: null } });
    await stage.source.gone(db('db'));
  });

  test('makes way when the only primary that is left needs it under another name', async () => {
    const { db, order, here, there } = await tenant([
      down({ template: bySide('key', '{{ .Object.metadata.name }}-key') }),
    ]);
    await stage.source.apply(here('key'));
    await order('one');
    await stage.service.until(there('copy-one-key'));
    await order('two');
    await stage.source.event(here('key'), 'RelatedElsewhere');
    await remove(db('one'));
    await stage.service.until(there('copy-two-key'));
    expect(await stage.service.get(there('copy-one-key'))).toBeUndefined();
  });
});

describe.concurrent('origin: service', () => {
  test('is found by template, comes before or after its primary, and is cleaned up unless cleanup is false', async () => {
    const { db, order, here, there } = await tenant([
      up({ template: '{{ .Object.metadata.name }}-app' }),
      up({ template: 'backup', cleanup: false }),
      up({ template: 'unowned', ownership: 'required' }),
    ]);
    await Promise.all([there('backup'), there('unowned')].map(stage.service.apply));
    await order('db');
    await stage.source.until(here('backup'));
    await stage.service.apply(there('copy-db-app', {}, { key: 'two' }));
    await stage.source.until(here('db-app'), holding('two'));
    expect(await stage.source.event(db('db'), 'NotOwned')).toContain('unowned');

    await remove(db('db'));
    const left = await Promise.all(['db-app', 'backup', 'unowned'].map((name) => stage.source.get(here(name))));
    expect(left.map(Boolean)).toEqual([false, true, false]);
    expect(await uidOf(there('copy-db-app'))).toBeDefined();
  });

  test('a ConfigMap becomes a Secret in a new namespace, once, and is repaired', async () => {
    const target = uniqueName('target');
    const { namespace, home, db, order } = await tenant([
      up({
        ...configMapKind,
        copyAs: secretKind,
        selector: { matchLabels: { of: '{{ .LocalObject.metadata.name }}' } },
        rewrite: { regex: { pattern: '^generated-(.*)$', replacement: '$1' } },
        namespace: { template: bySide(target, OWN_NAMESPACE) },
        mutation: { spec: [{ template: { path: 'data.key', template: '{{ .Value.String | b64enc }}' } }] },
      }),
    ]);
    await order('db');
    await stage.service.apply(
      configMap({ name: 'generated-login', namespace: home, labels: { of: 'copy-db' } }, { key: 'plain' }),
    );
    const login = secret({ name: 'login', namespace: target });
    await stage.source.until(login, holding('plain'));
    await settled(namespace, 2);
    const writes = agentWrites(servers.source, target).filter(({ objectRef }) => objectRef?.resource === 'secrets');
    expect(writes.filter(({ verb }) => verb === 'update')).toHaveLength(1);

    await stage.source.patch(login, { data: { key: btoa('edited') } });
    await stage.source.until(login, holding('plain'));
    await remove(db('db'));
    expect(await stage.source.get(login)).toBeUndefined();
  });

  test('follows a name in the status, and stays while its entry fails', async () => {
    const entry = {
      syncStatus: true,
      mutation: { status: [{ regex: { path: 'status.secret', pattern: '^internal-' } }] },
    };
    const { namespace, relate, db, dbCopy, order, here, there } = await tenant([up({ path: 'status.secret' })], {
      entry,
    });
    await order('db');
    for (const name of ['one', 'two']) {
      await stage.service.apply(there(`internal-${name}`, {}, { key: name }));
      await stage.service.patch(dbCopy('db'), { status: { secret: `internal-${name}` } }, 'status');
      await stage.source.until(here(name), holding(name));
    }
    await stage.source.gone(here('one'));
    expect(await stage.source.events(db('db'))).toEqual([]);

    await relate([up({ template: '{{ fail "no name today" }}' })]);
    await failure(namespace, 'no name today');
    expect(await stage.source.get(here('two'))).toBeDefined();
    await remove(db('db'));
    expect(await stage.source.get(here('two'))).toBeUndefined();
  });
});

test.concurrent('status goes from the original to its copy under syncStatus, and never back', async () => {
  const id = uniqueName('region');
  const region = (name: string) => ({ ...regionKind, metadata: { name: `${id}-${name}` }, spec: {} });
  const hidden = { status: [{ delete: { path: 'status.internal' } }] };
  const { order } = await tenant([
    down({ ...regionKind, template: `${id}-down`, syncStatus: true }),
    up({ ...regionKind, template: `${id}-up`, syncStatus: true, mutation: hidden }),
    up({ ...regionKind, template: `${id}-silent` }),
  ]);
  const make = async (side, name: string, status) => {
    await side.apply(region(name));
    await side.patch(region(name), { status }, 'status');
  };
  await make(stage.source, 'down', { phase: 'Ready' });
  await make(stage.service, 'up', { phase: 'Ready', internal: 'host' });
  await make(stage.service, 'silent', { phase: 'Ready' });
  await order('db');

  const phase = (wanted: string) => (it) => it.status?.phase === wanted;
  await stage.service.until(region('down'), phase('Ready'));
  await stage.service.patch(region('down'), { status: { phase: 'Edited' } }, 'status');
  await stage.service.until(region('down'), phase('Ready'));
  expect((await stage.source.get(region('down')))?.status).toEqual({ phase: 'Ready' });

  await stage.source.until(region('up'), phase('Ready'));
  await stage.service.patch(region('up'), { status: { phase: 'Full' } }, 'status');
  expect((await stage.source.until(region('up'), phase('Full'))).status).toEqual({ phase: 'Full' });
  expect((await stage.source.until(region('silent'))).status).toBeUndefined();
});

describe.concurrent('tenants in one namespace of the service cluster', () => {
  async function neighbours(related) {
    const options = { home: uniqueName('shared'), spec: { syncOptions: ['Adopt=always'] } };
    return Promise.all([tenant(related, options), tenant(related, options)]);
  }

  test("neither receives the other's Secret by naming it", async () => {
    const [ann, bob] = await neighbours([up({ path: 'spec.connection' })]);
    const owner = await ann.order('ann', { connection: ['owned', 'indirect', 'unowned'] });
    const between = await stage.service.apply(configMap({ name: 'between', namespace: ann.home, ...ownedBy(owner) }));
    const originals = [
      ann.there('owned', ownedBy(owner)),
      ann.there('indirect', ownedBy(between)),
      ann.there('unowned'),
    ];
    await Promise.all(originals.map(stage.service.apply));
    const names = ['owned', 'indirect', 'unowned'];
    for (const name of names) await stage.source.until(ann.here(name));

    await bob.order('bob', { connection: names });
    const refusals = async () =>
      (await stage.source.events(bob.db('bob'))).filter(({ reason }) => reason === 'NotOwned');
    await waitFor('three refusals', async () => (await refusals()).length === 3);
    for (const name of names) expect(await stage.source.get(bob.here(name))).toBeUndefined();

    await stage.service.apply(ann.there('indirect', ownedBy(between), { key: 'two' }));
    await stage.source.until(ann.here('indirect'), holding('two'));

    // What nobody owns outlives its tenant's copy.
    await remove(ann.db('ann'));
    await waitFor('its refusal', async () => (await refusals()).some((it) => it.message.includes('sent to another')));
    expect(await stage.source.get(bob.here('unowned'))).toBeUndefined();
    await remove(bob.db('bob'));
  });

  test.each([
    ['path', { path: 'spec.password' }],
    ['reference', { reference: 'spec.password' }],
  ])("by %s, neither overwrites the other's Secret nor runs with it", async (_, locator) => {
    const [ann, bob] = await neighbours([down(locator), up({ path: 'spec.connection' })]);
    await stage.source.apply(ann.here('key', {}, { key: 'ann' }));
    await ann.order('ann', { password: ['key', 'later'], connection: 'made' });
    await stage.service.apply(ann.there('made', {}, { key: 'operator' }));
    await Promise.all([stage.service.until(ann.there('key')), stage.source.until(ann.here('made'))]);

    for (const name of ['key', 'later', 'made']) await stage.source.apply(bob.here(name, {}, { key: 'bob' }));
    await stage.source.apply(bob.db('thief', { password: 'key' }));
    await stage.source.event(bob.db('thief'), 'Conflict');
    await bob.order('bob', { password: ['later', 'made'] });
    for (const name of ['later', 'made']) await stage.source.event(bob.here(name), 'Conflict');

    expect(await stage.service.get(bob.dbCopy('thief'))).toBeUndefined();
    const contents = await Promise.all(['key', 'later', 'made'].map((name) => stage.service.get(ann.there(name))));
    expect(contents.map((it) => it && atob(it.data.key))).toEqual(['ann', undefined, 'operator']);
  });

  test("no field of a tenant's leads into another's namespace, on either side", async () => {
    const ann = await tenant([]);
    await ann.order('ann');
    await Promise.all([stage.source.apply(ann.here('key')), stage.service.apply(ann.there('unowned'))]);
    const bob = await tenant([
      down({ template: 'key', namespace: { path: 'spec.from' } }),
      up({ template: 'unowned', namespace: { template: bySide(OWN_NAMESPACE, '{{ .Object.spec.peek }}') } }),
    ]);
    await bob.order('bob', { from: ann.namespace, peek: ann.home });
    expect(await stage.source.event(bob.db('bob'), 'MappingFailed')).toContain("another tenant's");
    await stage.source.event(bob.db('bob'), 'NotOwned');
    expect(await stage.source.get(bob.here('unowned'))).toBeUndefined();
    expect((await stage.source.get(ann.here('key')))?.metadata.finalizers).toBeUndefined();
  });
});

test('a queued DELETE is void once a primary in another namespace finds the object', async () => {
  const [vault, first, second] = await Promise.all(['vault', 'team', 'team'].map((it) => stage.namespace(it)));
  const related = [down({ template: '{{ .Object.spec.password }}', namespace: { template: vault } })];
  await stage.applySet(vault, { resources: [{ ...databaseKind, namespaces: [first, second], related }] });
  const key = secret({ name: 'key', namespace: vault });
  const [old, later] = [first, second].map((namespace) => database({ name: 'db', namespace }, { password: 'key' }));
  await Promise.all([key, old].map(stage.source.apply));
  const { uid } = (await stage.service.until(key)).metadata;
  await stage.service.until(old);
  await stage.service.patch(old, { metadata: { finalizers: ['example.com/slow'] } });
  await stage.source.delete(old);
  await stage.service.until(old, (it) => it.metadata.deletionTimestamp);

  await stage.stop('executor');
  const deletes = () => stage.metric('policy', 'kascade_decisions_total', 'action="delete"');
  const before = await deletes();
  await stage.service.patch(old, { metadata: { finalizers: null } });
  await waitFor("the Secret's DELETE to be decided", async () => (await deletes()) > before);
  await stage.source.apply(later);
  await stage.start('executor');

  await stage.source.gone(old);
  await stage.source.apply(secret(key.metadata, { key: 'two' }));
  expect((await stage.service.until(key, holding('two'))).metadata.uid).toBe(uid);
  await stage.service.until(later);
  await remove(later);
  expect(await stage.service.get(key)).toBeUndefined();
});
