import { finalizerOf, markKeys } from '@kascade/api';
import { joinEntries, linkEntries, markEntries, recoveredContent } from '@kascade/inventory';
import { ApiError } from '@kascade/kube';
import { describe, expect, test, vi } from 'vitest';
import { assertAdoptable } from '../src/guards/owned-occupant.ts';
import { objectionToSending } from '../src/guards/owned-original.ts';
import { adopt } from '../src/steps/mark.ts';

const databaseKind = { apiVersion: 'example.com/v1', kind: 'Database' };
const primary = { ...databaseKind, workspace: 'ann', namespace: 'default', name: 'db' };
const place = { namespace: 'shared', name: 'key' };
const home = { namespace: 'shared', name: 'db' };
const marks = joinEntries(linkEntries('east', primary, home), markEntries({ set: 'set', policy: {} }));
const copy = { ...databaseKind, metadata: { ...home, uid: 'copy', ...marks } };
const withoutNulls = (patch) => JSON.parse(JSON.stringify(patch, (_, value) => value ?? undefined));
const ownedBy = (name: string, uid: string) => ({ ownerReferences: [{ ...databaseKind, name, uid }] });

/** The service cluster has the primary's copy, and a Secret with this metadata. */
const beside = (metadata) => ({
  agent: 'east',
  facts: { object: { ...primary, apiVersion: 'v1', kind: 'Secret', name: 'key' } },
  service: { get: async ({ name }) => ({ db: copy, key: { metadata: { ...place, ...metadata } } })[name] },
});

test.each([
  ['nobody owns', {}, undefined],
  ['its copy owns', ownedBy('db', 'copy'), undefined],
  ['a deleted owner has left', ownedBy('other', 'deleted'), 'has gone'],
  ['an earlier copy of that name has left', ownedBy('db', 'earlier'), 'has gone'],
])('to sending back what %s', async (_, metadata, objection) => {
  const offer = { owners: 'no-other', marks: { primary } };
  expect(await objectionToSending(beside(metadata), offer, { metadata: { ...place, ...metadata } })).toEqual(
    objection && expect.stringContaining(objection),
  );
});

describe('an unowned original that other tenants could name', () => {
  const offer = { owners: 'no-other', exclusive: true, place, marks: { primary } };
  function send(metadata, patch = vi.fn(async () => {})) {
    const execution = beside(metadata);
    const service = { ...execution.service, patch };
    return objectionToSending({ ...execution, service }, offer, { metadata: { ...place, ...metadata } });
  }
  const sentTo = (tenant: string) => ({ annotations: { [markKeys.sentTo]: tenant } });
  const refusing = (code: number) => vi.fn(() => Promise.reject(new ApiError('PATCH', code, undefined)));

  test('is marked for its first tenant, as it was read', async () => {
    const patch = vi.fn(async () => {});
    expect(await send({ resourceVersion: '7' }, patch)).toBeUndefined();
    expect(patch.mock.calls[0][1]).toEqual({ metadata: { resourceVersion: '7', ...sentTo('ann') } });
  });

  test("goes to no other, unless that one's copy comes to own it", async () => {
    expect(await send(sentTo('ann'))).toBeUndefined();
    expect(await send(sentTo('bob'))).toContain('another tenant');
    expect(await send({ ...sentTo('bob'), ...ownedBy('db', 'copy') })).toBeUndefined();
  });

  test('is sent by an agent that may not mark it, and not by one that lost a race', async () => {
    expect(await send({}, refusing(403))).toBeUndefined();
    await expect(send({}, refusing(409))).rejects.toThrow();
  });
});

test("where only the tenant's own may be adopted, the provider's is not", async () => {
  const attempt = (metadata) => assertAdoptable(beside(metadata), { place }, { ownOnly: true });
  await attempt(ownedBy('db', 'copy'));
  await attempt({ managedFields: [{ manager: 'api-syncagent' }] });
  await expect(attempt({ managedFields: [{ manager: 'helm' }] })).rejects.toThrow('is not adopted');
});

test("a copy that was adopted under a mutation is not restored as its author's", async () => {
  const mutation = { spec: [{ cel: { path: 'spec.class', expression: '"fast"' } }] };
  const source = { protected: true, policy: {}, deletedAt: '2026-01-01T00:00:00Z' };
  let adopted = copy;
  const execution = {
    agent: 'east',
    facts: { object: primary, source, occupant: { place: home, link: { legacy: false } } },
    verified: {
      set: { spec: { resources: [{ ...databaseKind, mutation }] } },
      source: { metadata: { finalizers: [finalizerOf('east')] } },
    },
    service: {
      patch: async (_, { metadata }) => (adopted = { metadata: withoutNulls(metadata), spec: { class: 'fast' } }),
    },
  };
  await adopt(execution, { marks: { set: 'set', policy: {} } });
  expect(() => recoveredContent(databaseKind, adopted)).toThrow('was adopted');
});
