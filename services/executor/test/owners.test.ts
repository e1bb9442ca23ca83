import { joinEntries, linkEntries, markEntries } from '@kascade/inventory';
import { expect, test } from 'vitest';
import { assertAdoptable } from '../src/guards/owned-occupant.ts';
import { objectionToSending } from '../src/guards/owned-original.ts';

const databaseKind = { apiVersion: 'example.com/v1', kind: 'Database' };
const primary = { ...databaseKind, workspace: 'ann', namespace: 'default', name: 'db' };
const place = { namespace: 'shared', name: 'key' };
const home = { namespace: 'shared', name: 'db' };
const marks = joinEntries(linkEntries('east', primary, home), markEntries({ set: 'set', policy: {} }));
const copy = { ...databaseKind, metadata: { ...home, uid: 'copy', ...marks } };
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

test("where only the tenant's own may be adopted, the provider's is not", async () => {
  const adopt = (metadata) => assertAdoptable(beside(metadata), { place }, { ownOnly: true });
  await adopt(ownedBy('db', 'copy'));
  await adopt({ managedFields: [{ manager: 'api-syncagent' }] });
  await expect(adopt({ managedFields: [{ manager: 'helm' }] })).rejects.toThrow('is not adopted');
});
