import { expect, test } from 'vitest';
import { labelKeysIn, withinLabelLimit } from '../src/label-limit.ts';
import { resolveSettings } from '../src/settings.ts';

const filler = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`key-${index}`, 'v'.repeat(63)]));
const object = { apiVersion: 'v1', kind: 'Secret', workspace: '', namespace: 'team', name: 'key' };

test('labels under the limit are left alone', () => {
  const policy = { labels: { tier: 'gold' } };
  expect(withinLabelLimit(policy, () => [])).toBe(policy);
});

test('past the limit, the labels that any selector names are kept', () => {
  const spec = {
    resources: [{ selector: { matchExpressions: [{ key: 'skip', operator: 'DoesNotExist' }] } }],
    garbageCollect: { rules: [{ selector: { matchLabels: { tier: 'gold' }, componentNames: ['db'] } }] },
  };
  const labels = { tier: 'gold', 'app.oam.dev/component': 'db' };
  expect(withinLabelLimit({ labels: { ...filler, ...labels } }, () => labelKeysIn(spec))).toEqual({
    labels,
    labelKeys: ['app.oam.dev/component', 'skip', 'tier'],
  });
});

test.each([
  ['was kept', { labels: { tier: 'gold' }, labelKeys: ['tier'] }, { value: 'never', layer: 'rule', rule: 0 }],
  ['was looked for and absent', { labels: {}, labelKeys: ['tier'] }, { value: 'always', layer: 'built-in' }],
  ['was left out', { labels: {}, labelKeys: [] }, { value: 'always', layer: 'built-in', unreadable: 'rule' }],
])('a rule that protects by a label which %s', (_, policy, expected) => {
  const rules = [{ selector: { matchLabels: { tier: 'gold' } }, syncOptions: ['Delete=never'] }];
  const configuration = {
    defaults: {},
    set: { spec: { resources: [], locked: ['Delete'], garbageCollect: { rules } } },
  };
  expect(resolveSettings(configuration, { object }, policy).settings.Delete).toEqual(expected);
});
