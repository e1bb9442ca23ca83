import { copySetKind, finalizerOf, markKeys, SET_FINALIZER } from '@kascade/api';
import {
  Catalog,
  describeServiceObject,
  describeSource,
  joinEntries,
  linkEntries,
  markEntries,
} from '@kascade/inventory';
import { KindMissingError } from '@kascade/kube';
import { describe, expect, test } from 'vitest';
import { assertStillUnasked, assertStillUnneeded } from '../src/guards/neighbours.ts';

const identity = { agent: 'east', agentNamespace: 'kascade-system' };
const databaseKind = { apiVersion: 'example.com/v1', kind: 'Database' };
const secretKind = { apiVersion: 'v1', kind: 'Secret' };
const ref = (kind, name: string) => ({ ...kind, workspace: '', namespace: 'team', name });
const [one, two, key] = [ref(databaseKind, 'one'), ref(databaseKind, 'two'), ref(secretKind, 'key')];
const related = [
  { name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' },
  { name: 'connection', origin: 'service', ...secretKind, reference: 'spec.connection' },
];

const objectOf = ({ apiVersion, kind, namespace, name }, spec = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { namespace, name, uid: name, resourceVersion: '1', ...metadata },
  spec,
});
const copyOf = (object, spec = {}, marks = {}) =>
  objectOf(
    object,
    spec,
    joinEntries(linkEntries(identity.agent, object, object), markEntries({ set: 'set', policy: {}, ...marks })),
  );

/** A server with these objects. It serves every kind but `lacks`. */
const serving = (objects, lacks?: string) => ({
  resolve: async (kind) => {
    if (kind.kind === lacks) throw new KindMissingError(kind);
    return { ...kind, plural: `${kind.kind.toLowerCase()}s`, namespaced: kind.kind !== 'Namespace' };
  },
  request: async () => ({}),
  list: async ({ kind }, { metadataOnly = false } = {}) =>
    objects.filter((it) => it.kind === kind).map((it) => (metadataOnly ? { metadata: it.metadata } : it)),
});

/** A Decision about the Secret that has waited in the queue. */
function queued(facts, source, service, resource = {}) {
  const spec = { resources: [{ ...databaseKind, related, ...resource }] };
  const metadata = { name: 'set', finalizers: [SET_FINALIZER] };
  const set = { ...copySetKind, metadata, spec, status: { kinds: [databaseKind, secretKind] } };
  const catalog = new Catalog(identity, [set], undefined);
  return {
    facts: { object: key, now: '2026-01-01T00:00:00.000Z', ...facts },
    shared: { readSnapshot: (_key, read) => read() },
    source,
    service,
    verified: { catalog, set: catalog.get('set') },
  };
}

describe('the DELETE of a related copy', () => {
  const facts = {
    source: describeSource(identity.agent, key, objectOf(key, {}, { finalizers: [finalizerOf(identity.agent)] })),
    copy: describeServiceObject(
      identity.agent,
      key,
      copyOf(key, {}, { related: true, keptFor: ['Database.example.com'] }),
    ).copy,
  };

  test('goes out while no primary has come', async () => {
    await assertStillUnneeded(queued(facts, serving([]), serving([])));
  });

  test("is called off when the service cluster no longer shows its primaries' kind", async () => {
    await expect(assertStillUnneeded(queued(facts, serving([]), serving([], 'Database')))).rejects.toThrow(
      'fresh list',
    );
  });

  test('is called off for a new primary that is selected by the labels of its Namespace', async () => {
    const matchLabels = { tier: 'paid' };
    const namespace = objectOf({ apiVersion: 'v1', kind: 'Namespace', name: 'team' }, {}, { labels: matchLabels });
    const source = serving([namespace, objectOf(one, { password: 'key' })]);
    const execution = queued(facts, source, serving([]), { namespaceSelector: { matchLabels } });
    await expect(assertStillUnneeded(execution)).rejects.toThrow('fresh list');
  });
});

describe('the DELETE of an object that was sent back', () => {
  const returned = objectOf(
    key,
    {},
    {
      labels: { [markKeys.returnedByLabel]: identity.agent },
      annotations: { [markKeys.returnedFor]: JSON.stringify({ set: 'set', primary: one, cleanup: true }) },
    },
  );
  const sentFor = { type: 'sent-for', object: one, state: 'gone', entries: [] };
  const facts = { source: describeSource(identity.agent, key, returned), edges: [sentFor] };
  const asking = (primary, connection = 'key') =>
    [serving([objectOf(primary)]), serving([copyOf(primary, { connection })])] as const;

  test.each([
    ['its primary is back, and has no copy yet', serving([objectOf(one)]), serving([])],
    ['its primary asks for it again', ...asking(one)],
    ['another primary asks for it', ...asking(two)],
  ])('is called off if %s', async (_, source, service) => {
    await expect(assertStillUnasked(queued(facts, source, service))).rejects.toThrow('asks for it again');
  });

  test('goes out if its primary asks for another, or policy has already refused the one that asks', async () => {
    await assertStillUnasked(queued(facts, ...asking(one, 'other')));
    const edges = [sentFor, { type: 'asked-by', object: two, state: 'live', asks: [{ named: true }] }];
    await assertStillUnasked(queued({ ...facts, edges }, ...asking(two)));
  });
});
