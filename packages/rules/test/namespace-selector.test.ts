import { expect, test } from 'vitest';
import { kindsInSpec, selectingResource } from '../src/selection.ts';

const kind = { apiVersion: 'example.com/v1', kind: 'Database' };
const byTier = { matchLabels: { tier: 'gold' } };
const byName = { matchLabels: { 'kubernetes.io/metadata.name': 'shop' } };
const notFree = { matchExpressions: [{ key: 'free', operator: 'DoesNotExist' }] };
const specWith = (namespaceSelector: object) => ({ resources: [{ ...kind, namespaceSelector }] });
const object = { ...kind, workspace: '', namespace: 'shop', name: 'orders' };

test.each([
  ['labels that match', byTier, { namespaceLabels: { tier: 'gold' } }, true],
  ['labels that do not', byTier, { namespaceLabels: {}, copy: { marks: {} } }, false],
  ['unknown labels give no copy', notFree, {}, false],
  ['unknown labels take none away', byTier, { copy: { marks: {} } }, true],
  ['unknown labels bring no stray back', byTier, { copy: { marks: { state: 'stray' } } }, false],
  ['the name is always known', byName, {}, true],
  ['another name', byName, { object: { ...object, namespace: 'other' }, copy: { marks: {} } }, false],
  ['a cluster-scoped source', byTier, { object: { ...object, namespace: '' } }, true],
])('%s', (_, selector, facts, selected) => {
  expect(Boolean(selectingResource(specWith(selector), { object, source: { policy: {} }, ...facts }))).toBe(selected);
});

test('Namespaces are watched only for labels other than the name', () => {
  const kinds = (selector: object) => kindsInSpec(specWith(selector)).map((it) => it.kind);
  expect([kinds(byTier), kinds(byName)]).toEqual([['Database', 'Namespace'], ['Database']]);
});
