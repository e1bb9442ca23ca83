import { markKeys } from '@kascade/api';
import { compileMapping } from '@kascade/mapping';
import { expect, test } from 'vitest';
import { authoredContentOf, desiredContent, projectedContent, unmutatedMark } from '../src/index.ts';
import { unmutated } from '../src/objects/unmutated.ts';

const kind = { apiVersion: 'example.com/v1', kind: 'Database' };
const object = { ...kind, workspace: '', namespace: 'team', name: 'orders' };
const cel = (path: string, expression: string) => ({ cel: { path, expression } });
const ownedBy = (manager: string, ...fields: string[]) => ({
  manager,
  operation: 'Apply',
  apiVersion: kind.apiVersion,
  fieldsV1: { 'f:spec': Object.fromEntries(fields.map((field) => [`f:${field}`, {}])) },
});

/** Its author wrote the size, and its server filled in the class. */
const source = {
  ...kind,
  metadata: { name: 'orders', namespace: 'team', uid: 'source', managedFields: [ownedBy('tenant', 'size')] },
  spec: { size: 1, class: 'standard' },
};

async function mutated(...spec) {
  const resource = { ...kind, mutation: { spec } };
  const mapping = await compileMapping(resource, 'entry');
  return projectedContent({ mapping, resource, configuration: { set: null }, object, source, namespaced: true }).value;
}

test.each([
  ['a default stays behind', [cel('spec.size', 'value + 1')], { size: 2 }],
  ['a step may read it', [cel('spec.tier', 'self.spec.class')], { size: 1, tier: 'standard' }],
  ['or force the very same value', [cel('spec.class', '"standard"')], { size: 1, class: 'standard' }],
])('%s', async (_, steps, spec) => {
  expect(await mutated(...steps)).toEqual({ spec });
});

test("a forced value replaces an earlier one that was the source's default", async () => {
  const copy = { ...source, metadata: { ...source.metadata, managedFields: [ownedBy('kascade', 'size', 'class')] } };
  const mapped = await mutated(cel('spec.class', '"fast"'));
  expect(desiredContent({ kind, source, mapped, copy })).toEqual({ spec: { size: 1, class: 'fast' } });
});

test('no step writes a mark, an owner or a finalizer', async () => {
  const content = await mutated(
    cel('metadata.labels', '{"kascade.dev/set": "other", "syncagent.kcp.io/agent-name": "other", "tier": "gold"}'),
    cel('metadata.finalizers', '["example.com/stuck"]'),
    cel('metadata.ownerReferences', '[{"uid": "other"}]'),
  );
  expect(content.metadata).toEqual({ labels: { tier: 'gold' } });
});

const undo = (content, mark) => unmutated(content, { metadata: { annotations: { [markKeys.unmutated]: mark } } });

test.each([
  ['a changed, an added and a removed field', { spec: { a: 1, b: 2 } }, { spec: { a: 9, c: 3 } }],
  ['an empty map that was filled', { spec: { a: {} } }, { spec: { a: { b: 1 } } }],
  ['a map that became a value', { spec: { a: { b: 1 } } }, { spec: { a: 'text' } }],
  ['a list', { spec: { a: [1, 2] } }, { spec: { a: [2] } }],
  ['null', { spec: { a: null, b: 1 } }, { spec: { b: null } }],
  ['a long integer', { spec: { a: 2n ** 60n + 1n } }, { spec: { a: 1 } }],
  ['another shape', { spec: { a: 1 } }, { data: { a: '1' }, metadata: { labels: { b: 'c' } } }],
  ['no change', authoredContentOf(kind, source), authoredContentOf(kind, source)],
])('the mark undoes %s', (_, authored, content) => {
  expect(undo(content, unmutatedMark(kind, authored, content))).toEqual(authored);
});

test("the mark withholds a Secret's data and what is too large, and then nothing is guessed", () => {
  const secret = unmutatedMark({ apiVersion: 'v1', kind: 'Secret' }, { data: { key: 'b25l' } }, { data: {} });
  const large = unmutatedMark(kind, { spec: { text: 'x'.repeat(40_000) } }, { spec: {} });
  expect([secret, large]).toEqual(['secret', 'too-large']);
  for (const mark of [secret, large, '[']) expect(() => undo({}, mark)).toThrow('is not known');
});
