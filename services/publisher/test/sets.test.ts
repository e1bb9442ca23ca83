import { startingPolicy } from '@kascade/published';
import { describe, expect, test } from 'vitest';
import { newSet, publishedResourcesOf, reasonToStop, setPatch, setsOf } from '../src/sets/plan.ts';

const identity = { agent: 'eu', agentNamespace: 'kascade-system' };
const relation = {
  name: 'login',
  origin: 'service',
  apiVersion: 'v1',
  kind: 'Secret',
  template: 'a',
  ownership: 'any',
};
const entry = {
  apiVersion: 'acme.example/v1',
  kind: 'Store',
  copyAs: { apiVersion: 'example.com/v1', kind: 'Database' },
  drift: 'keep',
  related: [relation],
};
const sync = (wanted: object = entry) => ({ to: 'sync', spec: { ...startingPolicy, resources: [wanted] } });
const stop = { to: 'stop', because: 'it is disabled' };
const request = (wish, error?: string) => ({ publishedResource: 'stores', wish, error });
const made = newSet(request(sync()), [], identity);
const withMetadata = (metadata: object) => ({ ...made, metadata: { ...made.metadata, ...metadata } });

/** The set after the publisher's merge patch. */
function after(set, wish, error?: string) {
  const { metadata, spec } = setPatch(set, request(wish, error), 'eu');
  const merged = Object.entries({ ...set.metadata.annotations, ...metadata.annotations });
  const annotations = Object.fromEntries(merged.filter(([, value]) => value !== null));
  return { metadata: { ...set.metadata, ...metadata, annotations }, spec: { ...set.spec, ...spec } };
}

describe("an operator's policy", () => {
  const policy = { drift: undefined, exclude: [{ resourceNames: ['scratch'] }] };
  const hardened = { ...entry, ...policy, related: [{ ...relation, ownership: 'required' }] };
  const set = { ...made, spec: { ...made.spec, syncOptions: ['Prune=confirm'], suspend: true, resources: [hardened] } };

  test('calls for no write', () => expect(setPatch(set, request(sync()), 'eu')).toBeUndefined());

  test('outlasts an edit of the PublishedResource', () => {
    const naming = { name: '{{ .Object.metadata.name }}' };
    expect(after(set, sync({ ...entry, naming })).spec).toEqual({ ...set.spec, resources: [{ ...hardened, naming }] });
  });

  test('outlasts a stop, and errors during it', () => {
    const stopped = after(set, stop);
    expect(stopped.spec).toEqual({ ...set.spec, resources: [] });
    expect(setPatch(stopped, request(stop), 'eu')).toBeUndefined();
    const resumed = after(after(stopped, { to: 'stay' }, 'a typo'), sync());
    expect(resumed.spec).toEqual(set.spec);
    expect(resumed.metadata.annotations).toEqual(made.metadata.annotations);
  });

  test('is not replaced by the default if its record cannot be read', () => {
    const stopped = after(set, stop);
    stopped.metadata.annotations['kascade.dev/parked-policy'] = '{';
    expect(() => after(stopped, sync())).toThrow('is no JSON object');
  });
});

test('a broken PublishedResource leaves its last good entry in force, and its error on the set', () => {
  const broken = after(made, { to: 'stay', gone: { group: 'example.com', kind: 'Databse' } }, 'no such kind');
  expect(broken.spec).toEqual(made.spec);
  expect(broken.metadata.annotations['kascade.dev/publish-error']).toBe('no such kind');
});

test.each([
  ["the copies' kind is gone", { to: 'stay', gone: { group: 'example.com', kind: 'Database' } }, 'no longer has'],
  ['another kind is published', sync({ ...entry, kind: 'Shop' }), 'Shop.acme.example in place of Store.acme.example'],
])('a set drops its kind when %s', (_, wish, reason) => {
  expect(reasonToStop(made, wish)).toContain(reason);
  expect(after(made, wish).spec.resources).not.toContainEqual(entry);
});

test('a new version of the kind stops nothing', () => {
  expect(reasonToStop(made, sync({ ...entry, apiVersion: 'acme.example/v2' }))).toBeUndefined();
});

test('a set that is being deleted is left to drain', () => {
  expect(setPatch(withMetadata({ deletionTimestamp: '2026-01-01T00:00:00Z' }), request(stop), 'eu')).toBeUndefined();
});

describe('a set that the publisher did not make', () => {
  test('is not taken over for its name alone', () => {
    const handwritten = withMetadata({ labels: {}, annotations: {} });
    expect(setsOf('stores', [handwritten], 'eu')).toEqual([]);
    expect(() => newSet(request(sync()), [handwritten], identity)).toThrow('kascade.dev/published-resource=stores');
  });

  test('is taken over by its annotation, and is no orphan before that', () => {
    const handedOver = withMetadata({ labels: {} });
    expect(publishedResourcesOf([handedOver], 'eu')).toEqual(new Set());
    expect(setsOf('stores', [handedOver], 'eu')).toEqual([handedOver]);
    expect(publishedResourcesOf([after(handedOver, sync())], 'eu')).toEqual(new Set(['stores']));
  });

  test("stays another agent's", () => {
    expect(setsOf('stores', [made], 'us')).toEqual([]);
    expect(publishedResourcesOf([made], 'us')).toEqual(new Set());
    expect(newSet(request(sync()), [made], { ...identity, agent: 'us' }).metadata.name).toMatch(/^stores-[0-9a-f]{6}$/);
  });
});
