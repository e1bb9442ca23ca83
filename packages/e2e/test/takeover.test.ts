import { createHash } from 'node:crypto';
import { finalizerOf, linkKeys, markKeys, SYNCAGENT_FINALIZER } from '@kascade/api';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentWrites, database, databaseKind, Stage, secret, secretKind } from '../src/index.ts';

const servers = inject('servers');
let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(servers);
});
afterAll(() => stage.close());

const hash = (algorithm: string, text: string) => createHash(algorithm).update(text).digest('hex');
const hashedName = (namespace: string, name: string) =>
  [namespace, name].map((text) => hash('sha3-256', text).slice(0, 20)).join('-');
const related = [{ name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' }];
const serve = (namespace: string, spec = {}) =>
  stage.applySet(namespace, { resources: [{ ...databaseKind, namespaces: [namespace], related }], ...spec });
const copiesIn = (namespace: string) => stage.service.client.list({ ...databaseKind, namespace });

/** A source and its copy, as api-syncagent leaves them. */
async function legacyPair({ agent = stage.agent, password = undefined, fields = {} } = {}) {
  const namespace = await stage.namespace();
  const spec = { size: 3, tier: 'gold', password, ...fields };
  const source = database({ name: 'orders', namespace }, spec);
  await stage.source.apply(source);
  await stage.source.patch(source, { metadata: { finalizers: [SYNCAGENT_FINALIZER] } });
  await stage.service.makeNamespace(namespace);
  const metadata = {
    name: hashedName(namespace, 'orders'),
    namespace,
    labels: {
      [linkKeys.agentLabel]: agent,
      [linkKeys.namespaceHashLabel]: hash('sha1', namespace),
      [linkKeys.nameHashLabel]: hash('sha1', 'orders'),
    },
    annotations: { [linkKeys.namespace]: namespace, [linkKeys.name]: 'orders' },
  };
  const copy = await stage.service.client.create(database(metadata, spec), { fieldManager: 'api-syncagent' });
  return { namespace, source, copy };
}

describe.concurrent('taking over from api-syncagent', () => {
  test('a copy is adopted with its UID, loses a removed field, and goes with its source', async () => {
    const { namespace, source, copy } = await legacyPair();
    await serve(namespace);
    expect(await stage.source.event(source, 'Conflict')).toContain('--adopt');
    expect(agentWrites(servers.service, namespace)).toEqual([]);

    await stage.request({ set: namespace, adopt: true });
    const swaps = agentWrites(servers.source, namespace).filter(({ responseStatus }) => responseStatus?.code === 200);
    expect(swaps).toHaveLength(1);
    expect((await stage.source.get(source))?.metadata.finalizers).toEqual([finalizerOf(stage.agent)]);

    await stage.source.apply({ ...source, spec: { size: 3 } });
    await stage.service.until(copy, (it) => !it.spec.tier);
    expect(await copiesIn(namespace)).toMatchObject([{ metadata: { uid: copy.metadata.uid }, spec: { size: 3 } }]);
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await copiesIn(namespace)).toEqual([]);
  });

  test('the unlinked copy of a related Secret is adopted by the same request', async () => {
    const { namespace, source } = await legacyPair({ password: 'key' });
    const key = secret({ name: 'key', namespace });
    await stage.source.apply({ ...key, metadata: { ...key.metadata, finalizers: [SYNCAGENT_FINALIZER] } });
    const { uid } = (await stage.service.client.create(key, { fieldManager: 'api-syncagent' })).metadata;
    await serve(namespace);
    await stage.request({ set: namespace, adopt: true });
    const adopted = await stage.service.until(key, (it) => it.metadata.labels?.[markKeys.relatedLabel]);
    expect(adopted.metadata.uid).toBe(uid);

    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await stage.service.get(key)).toBeUndefined();
    expect((await stage.source.get(key))?.metadata.finalizers).toBeUndefined();
  });

  test('a copy made under another agent name is reported, and gets no twin', async () => {
    const { namespace, source, copy } = await legacyPair({ agent: 'earlier' });
    await serve(namespace, { syncOptions: ['Adopt=always'] });
    expect(await stage.source.event(source, 'Conflict')).toContain('api-syncagent as agent earlier');
    expect(await copiesIn(namespace)).toEqual([copy]);
    expect((await stage.source.get(source))?.metadata.finalizers).toEqual([SYNCAGENT_FINALIZER]);
  });

  test('a source deleted before the request goes with it', async () => {
    const { namespace, source, copy } = await legacyPair();
    await stage.source.delete(source);
    await serve(namespace);
    await stage.source.event(source, 'Conflict');
    expect(await copiesIn(namespace)).toEqual([copy]);
    await stage.request({ set: namespace, adopt: true });
    await stage.source.gone(source);
    expect(await copiesIn(namespace)).toEqual([]);
  });

  test('an adoption that stopped after the swap of finalizers is finished', async () => {
    const { namespace, source, copy } = await legacyPair();
    await serve(namespace, { suspend: true });
    await stage.source.patch(source, { metadata: { finalizers: [finalizerOf(stage.agent)] } });
    await serve(namespace);
    const { metadata } = await stage.service.until(copy, (it) => it.metadata.labels?.[markKeys.setLabel]);
    expect(metadata.uid).toBe(copy.metadata.uid);
  });
});

describe('a set that replaces api-syncagent', () => {
  const replace = (namespace: string) =>
    serve(namespace, {
      replaces: 'api-syncagent',
      syncOptions: ['Adopt=always'],
      resources: [{ ...databaseKind, namespaces: [namespace], drift: 'keep' }],
    });
  const written = (copy) => stage.service.until(copy, (it) => it.metadata.annotations?.[markKeys.digest]);
  const finalizersOf = async (source) => (await stage.source.get(source))?.metadata.finalizers;

  /** What api-syncagent keeps of a source that it has copied. */
  function remember({ apiVersion, kind, metadata: { name, namespace }, spec }) {
    const address = hash('sha1', `${JSON.stringify({ apiVersion, kind, name, namespace })}\n`).slice(0, 20);
    const state = JSON.stringify({ apiVersion, kind, metadata: { name, namespace }, spec });
    return stage.service.apply(secret({ name: `obj-state--${address}`, namespace: stage.agentNamespace }, { state }));
  }

  test.concurrent.each([
    ['its state Secret', true, { size: 9, engine: 'edited' }],
    ['the owners of the fields', false, { size: 5, tier: 'gold', engine: 'edited' }],
  ])('tells edits of a copy from changes of its source by %s', async (_, hasState, expected) => {
    const { namespace, source, copy } = await legacyPair({ fields: { engine: 'one', replicas: 1 } });
    if (hasState) await remember(source);
    await stage.service.patch(copy, { spec: { size: 5, tier: null, engine: 'edited' } });
    await stage.source.patch(source, { spec: { size: 9, replicas: 2 } });
    await replace(namespace);
    expect((await written(copy)).spec).toEqual({ ...expected, replicas: 2 });

    await stage.source.patch(source, { spec: { engine: 'two' } });
    await stage.service.until(copy, (it) => it.spec.engine === 'two');
  });

  test.concurrent('inherits the finalizer where there is no copy to adopt, but not from another agent', async () => {
    const { namespace, source: foreign, copy } = await legacyPair({ agent: 'other' });
    const metadata = { namespace, finalizers: [SYNCAGENT_FINALIZER] };
    const [accepted, halfDeleted] = ['accepted', 'half-deleted'].map((name) => database({ ...metadata, name }));
    for (const source of [accepted, halfDeleted]) await stage.source.apply(source);
    for (const source of [foreign, halfDeleted]) await stage.source.delete(source);
    await replace(namespace);
    await stage.source.gone(halfDeleted);
    await stage.service.until(accepted);
    expect(await finalizersOf(accepted)).toEqual([finalizerOf(stage.agent)]);

    // As after an api-syncagent that ran again for a while.
    await stage.source.patch(accepted, { metadata: { finalizers: [finalizerOf(stage.agent), SYNCAGENT_FINALIZER] } });
    await stage.source.delete(accepted);
    await stage.source.gone(accepted);
    await stage.source.event(foreign, 'Conflict');
    expect([await finalizersOf(foreign), await copiesIn(namespace)]).toEqual([[SYNCAGENT_FINALIZER], [copy]]);
  });
});

test.concurrent.each(['same', 'isolated', 'api-syncagent'])(
  'under naming: %s a related object keeps its name, beside its primary',
  async (naming) => {
    const namespace = await stage.namespace();
    await serve(namespace, { naming });
    const source = database({ name: 'orders', namespace }, { password: 'key' });
    await stage.source.apply(secret({ name: 'key', namespace }));
    await stage.source.apply(source);
    await stage.service.until(stage.set(namespace), (it) => it.status.synced === 2);

    const labelSelector = `${markKeys.setLabel}=${namespace}`;
    const copies = async () =>
      (await Promise.all([databaseKind, secretKind].map((kind) => stage.service.client.list(kind, { labelSelector }))))
        .flat()
        .map(({ metadata }) => [metadata.namespace, metadata.name]);
    const places = await copies();
    const home = places[0][0];
    expect(home).toMatch(new RegExp(naming === 'isolated' ? `^k-[0-9a-f]+-${namespace}$` : `^${namespace}$`));
    expect(places).toEqual([
      [home, naming === 'api-syncagent' ? hashedName(namespace, 'orders') : 'orders'],
      [home, 'key'],
    ]);
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await copies()).toEqual([]);
  },
);

// Last, since it suspends every set.
test('detach hands the finalizer back, and a second takeover sees to what was deleted meanwhile', async () => {
  const [kept, deleted] = [await legacyPair(), await legacyPair()];
  const resources = [{ ...databaseKind, namespaces: [kept.namespace, deleted.namespace] }];
  await serve(kept.namespace, { replaces: 'api-syncagent', syncOptions: ['Adopt=always'], resources });
  await stage.service.until(stage.set(kept.namespace), (it) => it.status.synced === 2);

  expect(await stage.kascade(['detach', '--hand-back'])).toMatchObject({ code: 0 });
  for (const { source } of [kept, deleted])
    expect((await stage.source.get(source))?.metadata.finalizers).toEqual([SYNCAGENT_FINALIZER]);

  await stage.source.delete(deleted.source);
  await stage.service.patch(stage.set(kept.namespace), { spec: { suspend: null } });
  await stage.source.gone(deleted.source);
  expect(await copiesIn(deleted.namespace)).toEqual([]);
  await stage.source.until(kept.source, (it) => it.metadata.finalizers?.join() === finalizerOf(stage.agent));
  expect(await copiesIn(kept.namespace)).toMatchObject([{ metadata: { uid: kept.copy.metadata.uid } }]);
});
