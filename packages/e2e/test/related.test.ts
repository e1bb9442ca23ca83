import { finalizerOf, markKeys, sourceKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentWrites, database, databaseKind, Stage, secret, secretKind } from '../src/index.ts';

const servers = inject('servers');
let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(servers);
});
afterAll(() => stage.close());

const password = { name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' };
const connection = { name: 'connection', origin: 'service', ...secretKind, reference: 'spec.connection' };
const labels = { shared: 'yes' };
const related = [
  password,
  connection,
  { name: 'labelled', origin: 'source', ...secretKind, selector: { matchLabels: labels } },
  { name: 'published', origin: 'service', ...secretKind, selector: { matchLabels: { published: 'yes' } } },
  { name: 'backup', origin: 'service', ...secretKind, reference: 'status.backup', cleanup: false },
];
const options = (value: string) => ({ annotations: { [sourceKeys.syncOptions]: value } });
const propagation = (value: string) => ({ annotations: { [sourceKeys.propagation]: value } });

/** A namespace with a set of its own, under the same name. */
async function tenant(spec = {}) {
  const namespace = await stage.namespace();
  const relate = (entries) =>
    stage.applySet(namespace, {
      resources: [{ ...databaseKind, namespaces: [namespace], related: entries }],
      ...spec,
    });
  await relate(related);
  return {
    namespace,
    relate,
    db: (name: string, fields, metadata = {}) => database({ name, namespace, ...metadata }, fields),
    key: (name: string, metadata = {}, data?) => secret({ name, namespace, ...metadata }, data),
  };
}

/** Applies sources, and returns their copies. */
async function copied(...sources) {
  for (const source of sources) await stage.source.apply(source);
  return Promise.all(sources.map((source) => stage.service.until(source)));
}

/** Makes a Secret on the service cluster that a primary's copy owns, as its operator would. */
async function provide(manifest, primary) {
  const { name, uid } = (await stage.service.until(primary)).metadata;
  const ownerReferences = [{ ...databaseKind, name, uid }];
  await stage.service.apply({ ...manifest, metadata: { ...manifest.metadata, ownerReferences } });
}

async function remove(...sources) {
  await Promise.all(sources.map(stage.source.delete));
  for (const source of sources) await stage.source.gone(source);
}

const deleteNamespace = (name: string) => stage.source.delete({ apiVersion: 'v1', kind: 'Namespace', name });
const released = (source) => stage.source.until(source, (it) => !it.metadata.finalizers?.length);
const retained = (source) =>
  stage.service.until(source, (it) => it.metadata.labels?.[markKeys.stateLabel] === 'retained');
const holding = (text: string) => (it) => it.data?.key === btoa(text);
const accepted = (side, namespace: string) =>
  agentWrites(servers[side], namespace)
    .filter(({ responseStatus }) => Number(responseStatus?.code) < 300)
    .toSorted((a, b) => a.requestReceivedTimestamp.localeCompare(b.requestReceivedTimestamp));
const deletions = (side, namespace: string) =>
  accepted(side, namespace)
    .filter(({ verb }) => verb === 'delete')
    .map(({ objectRef, requestObject }) => `${objectRef?.name} ${requestObject?.propagationPolicy}`);

describe.concurrent('origin: source', () => {
  test('is deleted under its own annotation, after its primary, whose source is released last', async () => {
    const { namespace, db, key } = await tenant();
    const secrets = [key('plain'), key('marked', propagation('orphan'))];
    const primary = db('db', { password: ['plain', 'marked'] }, propagation('foreground'));
    await copied(...secrets, primary);
    await remove(primary);

    const [first, ...rest] = deletions('service', namespace);
    expect([first, rest.sort()]).toEqual(['db Foreground', ['marked Orphan', 'plain Background']]);
    for (const source of secrets) expect((await stage.source.get(source))?.metadata.finalizers).toBeUndefined();
    // The server logs a write after it has taken effect.
    await waitFor('the release to be logged', () =>
      accepted('source', namespace).some(
        ({ objectRef, requestObject }) => objectRef.name === 'db' && !requestObject.metadata?.finalizers?.length,
      ),
    );
    expect(accepted('source', namespace).at(-1)?.objectRef?.name).toBe('db');
  });

  test('a shared one outlives the first primary, and goes after the second', async () => {
    const { db, key } = await tenant();
    const [one, two] = ['one', 'two'].map((name) => db(name, { password: 'key' }));
    const [copy] = await copied(key('key'), one, two);
    await remove(one);
    expect((await stage.service.get(key('key')))?.metadata.uid).toBe(copy.metadata.uid);
    await remove(two);
    expect(await stage.service.get(key('key'))).toBeUndefined();
  });

  test('a shared one goes last when its primaries are deleted at once', async () => {
    const { namespace, db, key } = await tenant();
    const primaries = ['one', 'two', 'three'].map((name) => db(name, { password: 'key' }));
    await copied(key('key'), ...primaries);
    await remove(...primaries);
    expect(deletions('service', namespace).slice(3)).toEqual(['key Background']);
    expect((await stage.source.get(key('key')))?.metadata.finalizers).toBeUndefined();
  });

  test('follows a rotation, a changed reference, and its own deletion', async () => {
    const { db, key } = await tenant();
    await copied(key('old'), db('db', { password: 'old' }));
    await stage.source.apply(key('old', {}, { key: 'two' }));
    await stage.service.until(key('old'), holding('two'));

    await copied(key('new'), db('db', { password: 'new' }));
    await stage.service.gone(key('old'));
    await released(key('old'));

    await remove(key('new'));
    expect(await stage.service.get(key('new'))).toBeUndefined();
  });

  test('a selector takes what matches, for as long as it does', async () => {
    const { db, key } = await tenant();
    await stage.source.apply(key('other'));
    await copied(db('db', {}), key('match', { labels }));
    await stage.source.apply(key('match'));
    await stage.service.gone(key('match'));
    await released(key('match'));
    expect(await stage.service.get(key('other'))).toBeUndefined();
  });

  test('a retained primary keeps it', async () => {
    const { namespace, db, key } = await tenant();
    const primary = db('db', { password: 'key' }, options('Delete=never'));
    await copied(key('key'), primary);
    await remove(primary);
    await retained(primary);
    expect((await stage.source.get(key('key')))?.metadata.finalizers).toBeUndefined();
    await remove(key('key'));
    await stage.request({ set: namespace, prune: true });
    expect(deletions('service', namespace)).toEqual([]);
  });

  test.each([
    ['held', options('Prune=confirm'), (primary) => stage.held(primary), (primary) => stage.approve(primary)],
    [
      'blocked',
      propagation('foreground'),
      (primary) => stage.service.until(primary, (it) => it.metadata.deletionTimestamp),
      (primary) => stage.service.patch(primary, { metadata: { finalizers: null } }),
    ],
  ])(
    'waits for a %s primary whose namespace is deleted, and no finalizer stays',
    async (how, metadata, stuck, free) => {
      const { namespace, db, key } = await tenant();
      const primary = db('db', { password: 'key' }, metadata);
      await copied(key('key'), primary);
      if (how === 'blocked') await stage.service.patch(primary, { metadata: { finalizers: ['example.com/slow'] } });
      await deleteNamespace(namespace);
      await stuck(primary);
      await stage.source.until(key('key'), (it) => it.metadata.deletionTimestamp);
      expect(await stage.service.get(key('key'))).toBeDefined();

      await free(primary);
      await stage.source.gone(primary);
      expect(await stage.source.get(key('key'))).toBeUndefined();
      expect(deletions('service', namespace).map((it) => it.split(' ')[0])).toEqual(['db', 'key']);
    },
  );

  test('primaries that refer to each other can be deleted together', async () => {
    const { namespace, db, relate } = await tenant();
    await relate([{ name: 'peer', origin: 'source', ...databaseKind, reference: 'spec.peer' }]);
    const ring = [db('one', { peer: 'two' }), db('two', { peer: 'one' })];
    await copied(...ring);
    await remove(...ring);
    expect(deletions('service', namespace).sort()).toEqual(['one Background', 'two Background']);
  });
});

describe.concurrent('origin: service', () => {
  test('is sent back, follows its original, and is removed in the background even if annotated orphan', async () => {
    const { namespace, db, key } = await tenant();
    const primary = db('db', { connection: 'dsn' }, propagation('orphan'));
    await copied(primary);
    await provide(key('dsn', propagation('orphan'), { key: 'one', extra: 'one' }), primary);
    await stage.source.until(key('dsn'), (it) => it.data.extra);
    await stage.service.patch(key('dsn'), { data: { key: btoa('two'), extra: null } });
    expect((await stage.source.until(key('dsn'), holding('two'))).data).toEqual({ key: btoa('two') });

    await stage.source.patch(key('dsn'), { metadata: propagation('orphan') });
    await remove(primary);
    expect(await stage.source.get(key('dsn'))).toBeUndefined();
    expect(deletions('source', namespace)).toEqual(['dsn Background']);
    expect(deletions('service', namespace)).toEqual(['db Orphan']);
  });

  test('one that the selector matches needs no owner, and one under cleanup: false stays', async () => {
    const { db, key } = await tenant();
    const primary = db('db', {});
    await copied(primary);
    await stage.service.apply(key('public', { labels: { published: 'yes' } }));
    await provide(key('backup'), primary);
    await stage.service.patch(primary, { status: { backup: 'backup' } }, 'status');
    for (const name of ['public', 'backup']) await stage.source.until(key(name));
    await remove(primary);
    expect(await stage.source.get(key('public'))).toBeUndefined();
    expect(await stage.source.get(key('backup'))).toBeDefined();
  });

  test("a tenant who names the provider's Secret gets nothing, and a Warning", async () => {
    const { db, key } = await tenant();
    await copied(db('db', {}));
    await stage.service.apply(key('root'));
    const primary = db('db', { connection: 'root' });
    await stage.source.apply(primary);
    expect(await stage.source.event(primary, 'NotOwned')).toContain('root');
    expect(await stage.source.events(primary)).toMatchObject([{ type: 'Warning' }]);
    expect(await stage.source.get(key('root'))).toBeUndefined();
  });

  test("a tenant's own object is neither overwritten nor removed", async () => {
    const { db, key } = await tenant();
    const own = await stage.source.apply(key('dsn', {}, { key: 'mine' }));
    const primary = db('db', { connection: 'dsn' });
    await copied(primary);
    await provide(key('dsn'), primary);
    expect(await stage.source.event(primary, 'Conflict')).toContain('exists already');
    await remove(primary);
    expect(await stage.source.get(key('dsn'))).toEqual(own);
  });
});

/** A primary with a related object of each origin. */
async function family(spec = {}) {
  const { db, key, ...rest } = await tenant(spec);
  const [primary, used, returned] = [db('db', { password: 'key', connection: 'dsn' }), key('key'), key('dsn')];
  await copied(used, primary);
  await provide(returned, primary);
  await stage.source.until(returned);
  return { ...rest, primary, used, returned };
}

describe.concurrent('changing the set', () => {
  test('dropping the last entry of a kind retains its copies', async () => {
    const { namespace, relate, used, returned } = await family();
    await relate([]);
    await retained(used);
    await released(used);
    expect(await stage.source.get(returned)).toBeDefined();
    expect(deletions('service', namespace)).toEqual([]);
  });

  test('a slip in an entry leaves the copy until its primary goes', async () => {
    const { namespace, relate, primary, used } = await family();
    await relate([{ ...password, reference: 'spec.pasword' }, connection]);
    await stage.source.patch(primary, { spec: { size: 2 } });
    await stage.service.until(primary, (it) => it.spec.size === 2);
    await stage.source.apply({ ...used, stringData: { key: 'two' } });
    await stage.service.until(used, holding('two'));
    await remove(primary);
    await released(used);
    expect(deletions('service', namespace)).toEqual(['db Background', 'key Background']);
  });

  test.each([
    ['retain', [], []],
    ['delete', ['db Background', 'key Background'], ['dsn Background']],
  ])('deleting it under onSetDelete: %s', async (onSetDelete, onService, onSource) => {
    const { namespace, primary, used } = await family({ garbageCollect: { onSetDelete } });
    await stage.service.delete(stage.set(namespace));
    await stage.service.gone(stage.set(namespace));
    for (const source of [primary, used]) expect((await stage.source.get(source))?.metadata.finalizers).toBeUndefined();
    expect(deletions('service', namespace)).toEqual(onService);
    expect(deletions('source', namespace)).toEqual(onSource);
  });
});

test('a restart writes nothing', async () => {
  const { namespace, used } = await family();
  await waitFor('all three to be in sync', async () => (await stage.status(namespace)).synced === 3);
  const writes = () => [accepted('source', namespace), accepted('service', namespace)];
  const before = writes();
  for (const name of ['watcher', 'executor'] as const) await stage.stop(name);
  await Promise.all([stage.start('watcher'), stage.start('executor')]);

  await family();
  expect(writes()).toEqual(before);
  expect((await stage.source.get(used))?.metadata.finalizers).toEqual([finalizerOf(stage.agent)]);
});
