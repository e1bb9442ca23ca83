import { expect, test } from 'vitest';
import { configurationWarnings, decide, matchesRule } from '../src/index.ts';
import { answer, configured, deleted, object, pair } from './cases.ts';

const rule = (fields) => ({ garbageCollect: { rules: [{ selector: { namespaces: ['team'] }, ...fields }] } });

test.each([
  ['nothing', undefined, {}, 'background', 'built-in'],
  ['the set', undefined, { garbageCollect: { propagation: 'auto' } }, 'auto', 'set'],
  ['a rule', undefined, rule({ propagation: 'cascading' }), 'background', 'rule'],
  ['an annotation', ' Foreground\r\n', rule({ propagation: 'orphan' }), 'foreground', 'annotation'],
  ['an unsupported annotation', 'auto', rule({ propagation: 'orphan' }), 'orphan', 'rule'],
  ['a locked annotation', 'orphan', { locked: ['Propagation'] }, 'background', 'built-in'],
])('the propagation under %s', (_, propagation, spec, value, layer) => {
  expect(decide(pair({ propagation }), configured(spec)).settings.Propagation).toMatchObject({ value, layer });
});

// biome-ignore format: a table
test.each([
  // a deleted source's annotations                  the set's Prune  step          warnings
  [{ syncOptions: '\uFEFF PRUNE = Never ,\r\n' },    'always',        'retained',   []],
  [{ syncOptions: 'Prune=false,Delete=true' },       'always',        'retained',   ['DeprecatedOption']],
  [{ syncOptions: 'Prune=nevr' },                    'always',        'hold-prune', ['UnreadableOption']],
  [{ syncOptions: 'Prune=alwys' },                   'never',         'retained',   ['UnreadableOption']],
  [{ syncOptions: 'Prnue=never' },                   'always',        'hold-prune', ['UnreadableOption']],
  [{ syncOptions: 'Force=nevr' },                    'always',        'delete',     ['UnreadableOption']],
  [{ syncOptions: 'Prune=always,Prune=never' },      'always',        'retained',   ['UnreadableOption']],
  [{ syncOptions: 'Prune=always,Prune=confirm' },    'always',        'hold-prune', ['UnreadableOption']],
  [{ syncOptions: 'Prune=always,Prune=confirm' },    'never',         'retained',   ['UnreadableOption']],
  [{ argoSyncOptions: 'Validate=false' },            'always',        'delete',     []],
  [{ argoSyncOptions: 'Prune=confirm' },             'always',        'hold-prune', []],
  [{ argoSyncOptions: 'Prune=nevr' },                'always',        'hold-prune', ['UnreadableOption']],
])('%j over Prune=%s: %s', (policy, value, step, warnings) => {
  const configuration = configured({ syncOptions: [`Prune=${value}`] });
  expect(answer(deleted(policy), configuration)).toBe(step);
  expect(decide(deleted(policy), configuration).warnings.map(({ reason }) => reason)).toEqual(warnings);
});

test('locking Force locks Replace too, and nothing else', () => {
  const policy = { syncOptions: 'Replace=always,Prune=never', argoSyncOptions: 'Force=always' };
  expect(decide(pair(policy), configured({ locked: ['Force'] })).settings).toMatchObject({
    Replace: { layer: 'built-in' },
    Force: { layer: 'built-in' },
    Prune: { layer: 'annotation' },
  });
});

test.each([
  ['controller.sync.Prune.default', 'Never\r\n', 'retained', undefined],
  ['controller.sync.prune.default', 'nevr', 'hold-prune', 'none of the values'],
  ['controller.sync.prune.default', '', 'hold-prune', 'none of the values'],
  ['controller.sync.purge.default', 'never', 'delete', 'write controller.sync.OPTION.default'],
  ['prune', 'never', 'delete', 'write controller.sync.OPTION.default'],
])('the default %s: %j', (key, value, step, warning) => {
  const configuration = configured({}, { defaults: { [key]: value } });
  expect(answer(deleted(), configuration)).toBe(step);
  expect(configurationWarnings(configuration, { onKcp: true })).toEqual(
    warning ? [expect.stringContaining(warning)] : [],
  );
});

test.each([
  [{ resourceTypes: ['database'], resourceNames: ['other', 'db'] }, true],
  [{ resourceTypes: ['Database'], namespaces: ['other'] }, false],
  [{ componentNames: ['web'], matchLabels: { tier: 'gold' } }, true],
  [{ componentNames: ['web'], matchLabels: { tier: 'silver' } }, false],
  [{ componentTypes: ['web'] }, false],
])('all fields of the selector %j must match', (selector, expected) => {
  expect(matchesRule(selector, { object }, { 'app.oam.dev/component': 'web', tier: 'gold' })).toBe(expected);
});
