import { expect, test } from 'vitest';
import { decide, goesAhead, rankOf, Spending } from '../src/index.ts';
import { parseDependsOn } from '../src/order/depends-on.ts';
import { configured, database, NOW, object, pair } from './cases.ts';

const secret = { kind: 'Secret', namespace: 'shop', name: 'key' };

test.each([
  ['/namespaces/shop/Secret/key', [secret], undefined],
  [' /namespaces/shop/Secret/key ,\r\n', [secret], undefined],
  [
    'rbac.authorization.k8s.io/ClusterRole/a:b',
    [{ kind: 'ClusterRole.rbac.authorization.k8s.io', namespace: '', name: 'a:b' }],
    undefined,
  ],
  ['/namespaces/shop/Secret/key, Secret key', [secret], expect.stringContaining('"Secret key"')],
  ['apps/v1/Deployment/web', [], expect.stringContaining('is neither')],
])('depends-on %j', (text, dependencies, unreadable) => {
  expect(parseDependsOn(text)).toEqual({ dependencies, unreadable });
});

const ranked = (kind, wave?, needed = [], policy = {}) =>
  rankOf({ object: { ...object, ...kind }, source: { policy, order: { wave } } }, needed);
const [namespace, configMap] = ['Namespace', 'ConfigMap'].map((kind) => ({ apiVersion: 'v1', kind }));
const deployment = { apiVersion: 'apps/v1', kind: 'Deployment' };
const snapshot = { apiVersion: 'snapshot.storage.k8s.io/v1', kind: 'VolumeSnapshot' };
const webhook = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'MutatingWebhookConfiguration' };

test.each([
  ['a Namespace in a late wave', ranked(namespace, '9'), 'what is in an early one', ranked(configMap, '-9')],
  ['configuration', ranked(configMap), 'a workload', ranked(deployment)],
  ['a workload', ranked(deployment), "a custom resource in one of Kubernetes' groups", ranked(snapshot)],
  ['a custom resource', ranked(database), 'a webhook', ranked(webhook)],
  [
    'a webhook in an early wave',
    ranked(webhook, ' -1 '),
    'configuration whose wave is no number',
    ranked(configMap, 'x'),
  ],
  [
    'an operator that needs a late wave',
    ranked(deployment, '0', [ranked(configMap, '5')]),
    'a custom resource that does too',
    ranked(database, '0', [ranked(configMap, '5')]),
  ],
])('%s comes before and goes after what follows it', (_, first, __, second) => {
  expect([first.creation < second.creation, first.deletion < second.deletion]).toEqual([true, true]);
});

test.each([
  ['one that is not scheduled', undefined, 100, true],
  ['one of the same burst', 101, 100, true],
  ['one that was scheduled well after it', 102, 100, false],
  ['any, until it is scheduled itself', 500, undefined, true],
])('a copy waits for %s', (_, theirs, ours, waits) => {
  expect(
    goesAhead({ direction: 'going', rank: 2, minute: theirs }, { direction: 'going', rank: 1, minute: ours }),
  ).toBe(waits);
});

test('a release looks for a related copy under its own name, also once no primary is left', () => {
  const related = [{ name: 'db', origin: 'source', ...database, reference: 'spec.db' }];
  const configuration = configured({ naming: 'api-syncagent', resources: [{ ...configMap, related }] });
  const { step } = decide({ ...pair({}, { deletedAt: NOW }), copy: undefined, now: NOW }, configuration);
  expect(step).toMatchObject({ action: 'release', vacant: { name: object.name } });
});

test('a budget counts each copy once, forgets with time, and stays exhausted', () => {
  const spending = new Spending({ max: 2, per: '1m' });
  const spend = (uid: string, seconds: number) => spending.spend(uid, new Date(seconds * 1000));
  const answers = [
    spend('a', 0),
    spend('a', 1),
    spend('b', 30),
    spend('c', 61),
    spend('d', 62),
    spend('b', 63),
    spend('e', 999),
  ];
  expect(answers).toEqual([true, true, true, true, false, true, false]);
});
