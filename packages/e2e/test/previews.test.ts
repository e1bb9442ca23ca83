import { sourceKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { stringify } from 'yaml';
import {
  agentWrites,
  configMap,
  configMapKind,
  database,
  databaseKind,
  definition,
  deployment,
  deploymentKind,
  job,
  jobKind,
  podKind,
  Stage,
  secret,
  secretKind,
  startProxy,
  uniqueName,
} from '../src/index.ts';

const servers = inject('servers');
let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(servers);
});
afterAll(() => stage.close());

async function json(args: string[], options = {}) {
  const { stdout, stderr, code } = await stage.kascadeJson(args, options);
  if (!stdout) throw new Error(stderr);
  return { code, ...JSON.parse(stdout) };
}

/** A set for one new namespace, with these sources copied. */
async function scene(set: string, resources, spec, sources) {
  const namespace = await stage.namespace();
  const whole = { resources: resources.map((it) => ({ ...it, namespaces: [namespace] })), ...spec };
  await stage.applySet(set, whole);
  const made = sources(namespace);
  await Promise.all(made.map(stage.source.apply));
  const copies = await Promise.all(made.map((it) => stage.service.until(it)));
  return { namespace, made, copies, spec: whole };
}

const podOf = (namespace: string, app: string) =>
  waitFor('a pod', async () => {
    const [pod] = await stage.service.client.list({ ...podKind, namespace }, { labelSelector: `app=${app}` });
    return pod && { ...podKind, namespace, name: pod.metadata.name };
  });
const owner = (kind, { metadata }) => ({ ...kind, name: metadata.name, uid: metadata.uid, blockOwnerDeletion: true });
const fates = (dependents) => dependents.flatMap((it) => [`${it.kind} ${it.goes}`, ...fates(it.dependents)]);
const effects = (changes) => changes.map(({ object, effect }) => `${effect} ${object.name}`);
const setFile = (name: string, spec) =>
  stringify({ apiVersion: 'kascade.dev/v1alpha1', kind: 'CopySet', metadata: { name }, spec });

describe.concurrent('explain', () => {
  test('foretells what the garbage collector then does', async () => {
    const { namespace, made, copies } = await scene(
      'auto',
      [jobKind, deploymentKind],
      { garbageCollect: { propagation: 'auto' } },
      (namespace) => [job({ name: 'backup', namespace }), deployment({ name: 'web', namespace })],
    );
    const other = await stage.service.apply(secret({ name: 'other', namespace }));
    const ownerReferences = [owner(deploymentKind, copies[1]), owner(secretKind, other)];
    const shared = database({ name: 'shared', namespace, ownerReferences });
    await stage.service.apply(shared);
    const [jobPod, webPod] = await Promise.all(['backup', 'web'].map((app) => podOf(namespace, app)));

    const [ofJob, text] = await Promise.all([
      json(['explain', 'Job.batch/backup', '-n', namespace]),
      stage.kascade(['explain', 'deploy/web', '-n', namespace]),
    ]);
    expect(ofJob).toMatchObject({
      code: 0,
      settings: { Propagation: { value: 'auto', layer: 'set' }, Prune: { layer: 'built-in' } },
      onDelete: { effect: 'delete', propagation: 'auto', effectivePropagation: 'orphan' },
    });
    expect(fates(ofJob.dependents)).toEqual(['Pod false']);
    expect(text.stdout).toMatch(/├─ database\/shared +stays +it is also owned by Secret other/);
    expect(text.stdout).toMatch(/└─ replicaset\/web-\S+ +goes\n {3}└─ pod\/web-\S+ +goes/);
    expect(text.stdout).not.toContain('\x1b');

    await Promise.all(made.map(stage.source.delete));
    await stage.service.gone(webPod);
    await stage.service.until(jobPod, ({ metadata }) => !metadata.ownerReferences && !metadata.deletionTimestamp);
    await stage.service.until(shared, ({ metadata }) => metadata.ownerReferences?.length === 1);
  });

  test('names the layers, and tells which related objects go', async () => {
    const related = [{ name: 'passwords', origin: 'source', ...secretKind, reference: 'spec.secrets' }];
    const rules = [{ selector: { resourceNames: ['orders'] }, syncOptions: ['Prune=confirm'] }];
    const annotations = { [sourceKeys.propagation]: 'foreground' };
    const { namespace } = await scene(
      'related',
      [{ ...databaseKind, related }],
      { garbageCollect: { rules } },
      (namespace) => [
        secret({ name: 'own', namespace }),
        secret({ name: 'common', namespace }),
        database({ name: 'orders', namespace, annotations }, { secrets: ['own', 'common'] }),
        database({ name: 'users', namespace }, { secrets: ['common'] }),
      ],
    );
    const report = await json(['explain', 'databases/orders', '-n', namespace]);
    expect(report.settings).toMatchObject({ Propagation: { layer: 'annotation' }, Prune: { layer: 'rule', rule: 0 } });
    expect(report.onDelete).toMatchObject({ effect: 'hold', propagation: 'foreground' });
    expect(report.related.map(({ object, goes }) => `${object.name} ${goes}`).sort()).toEqual([
      'common false',
      'own true',
    ]);

    const absent = await stage.kascade(['explain', 'database/nobody', '-n', namespace]);
    expect(absent).toMatchObject({ code: 1, stderr: expect.stringContaining('is not on the source, and has no copy') });
  });
});

describe.concurrent('plan', () => {
  test('shows what a changed set creates, deselects and drops, writes nothing, and comes true', async () => {
    const { namespace, made } = await scene('changed', [configMapKind, secretKind], {}, (namespace) => [
      configMap({ name: 'kept', namespace, labels: { tier: 'gold' } }),
      configMap({ name: 'deselected', namespace }),
      secret({ name: 'dropped', namespace }),
    ]);
    const added = database({ name: 'added', namespace });
    await stage.source.apply(added);
    const namespaces = [namespace];
    const resources = [
      { ...configMapKind, namespaces, selector: { matchLabels: { tier: 'gold' } } },
      { ...databaseKind, namespaces },
    ];
    const rules = [{ selector: { resourceNames: ['misspelt'] }, propagation: 'orphan' }];
    const pruning = { resources, autoSync: { prune: true }, garbageCollect: { propagation: 'orphan', rules } };
    const writes = () => [servers.source, servers.service].map((side) => agentWrites(side, namespace).length);
    await waitFor('the set to rest', async () => (await stage.status('changed')).synced === 3);
    const before = writes();

    const [gentle, report] = await Promise.all(
      [{ resources }, pruning].map((spec) => json(['plan', '-f', '-', '--check'], { input: setFile('changed', spec) })),
    );
    expect(effects(gentle.changes)).toEqual(['retain dropped', 'stray deselected', 'create added']);
    expect(effects(report.changes)).toEqual(['delete deselected', 'retain dropped', 'create added']);
    expect([gentle.code, report.code]).toEqual([0, 2]);
    expect(report.settings).toMatchObject([{ setting: 'Propagation', from: 'background', to: 'orphan' }]);
    expect(report.warnings).toEqual(
      ['rule 0 matches nothing', 'locked: [Adopt]'].map((it) => expect.stringContaining(it)),
    );
    expect(writes()).toEqual(before);

    await stage.applySet('changed', pruning);
    await stage.service.gone(made[1]);
    await stage.service.until(made[2], ({ metadata }) => metadata.labels?.['kascade.dev/state'] === 'retained');
    await stage.service.until(added);
  });

  test('plans a set that brings the CRD of one of its kinds, and refuses it without', async () => {
    const group = `${uniqueName('own')}.example.com`;
    const crd = definition('Cache', 'Namespaced', group);
    crd.metadata.labels = { group };
    await stage.source.apply(crd);
    const cacheKind = { apiVersion: `${group}/v1`, kind: 'Cache' };
    const cache = { ...cacheKind, metadata: { name: 'sessions', namespace: await stage.namespace() } };
    await waitFor('the kind', () => stage.source.apply(cache));

    const crds = { apiVersion: crd.apiVersion, kind: crd.kind, selector: { matchLabels: { group } } };
    const report = await json(['plan', '-f', '-'], { input: setFile('own', { resources: [crds, cacheKind] }) });
    expect(effects(report.changes)).toEqual(['create sessions', `create caches.${group}`]);
    const without = await stage.kascade(['plan', '-f', '-'], { input: setFile('own', { resources: [cacheKind] }) });
    expect(without).toMatchObject({ code: 1, stderr: expect.stringContaining('service cluster has no kind Cache') });
  });

  test('counts deletions against the budget', async () => {
    const { spec } = await scene('budget', [configMapKind], {}, (namespace) =>
      ['a', 'b', 'c'].map((name) => configMap({ name, namespace })),
    );
    const resources = [{ ...spec.resources[0], selector: { matchLabels: { no: 'such' } } }];
    const input = setFile('budget', {
      resources,
      syncOptions: ['Prune=always'],
      deletionBudget: { max: 1, per: '1h' },
    });
    expect(effects((await json(['plan', '-f', '-'], { input })).changes)).toEqual(['delete a', 'hold b', 'hold c']);
  });

  test.each([
    [
      'a bad option',
      { resources: [], syncOptions: ['Prune=maybe'] },
      /standard input:8: spec.syncOptions\[0\]: write one/,
    ],
    ['an unknown field', { resources: [], suspended: true }, /standard input:7: spec.suspended: /],
    ['a kind that is not served', { resources: [{ apiVersion: 'v1', kind: 'Nothing' }] }, /source has no kind Nothing/],
  ])('refuses %s', async (_, spec, message) => {
    const result = await stage.kascade(['plan', '-f', '-'], { input: setFile('bad', spec) });
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
  });
});

describe.concurrent('status', () => {
  test('shows holds, strays, failures, idle rules, the budget, and what deletions wait for', async () => {
    const labels = { copy: 'yes' };
    const rules = [{ selector: { componentNames: ['nobody'] }, propagation: 'orphan' }];
    const annotated = (name, namespace, annotations = {}) => database({ name, namespace, labels, annotations });
    const { namespace, made, copies } = await scene(
      'troubled',
      [{ ...databaseKind, selector: { matchLabels: labels } }],
      { garbageCollect: { rules }, deletionBudget: { max: 10, per: '1h' } },
      (namespace) => [
        annotated('held', namespace, { [sourceKeys.syncOptions]: 'Prune=confirm' }),
        annotated('finalized', namespace),
        annotated('blocked', namespace, { [sourceKeys.propagation]: 'foreground' }),
        annotated('stray', namespace),
        annotated('fine', namespace),
      ],
    );
    const finalizers = ['example.com/backup'];
    await stage.service.patch(made[1], { metadata: { finalizers } });
    const volume = configMap({
      name: 'volume',
      namespace,
      finalizers,
      ownerReferences: [owner(databaseKind, copies[2])],
    });
    await stage.service.apply(volume);
    await stage.source.patch(made[3], { metadata: { labels: null } });
    await stage.service.apply(annotated('taken', namespace));
    await stage.source.apply(annotated('taken', namespace));
    await Promise.all(made.slice(0, 3).map(stage.source.delete));
    await stage.held(made[0]);
    await Promise.all(
      [made[1], made[2]].map((it) => stage.service.until(it, ({ metadata }) => metadata.deletionTimestamp)),
    );

    const { code, watchers, sets } = await json(['status', 'troubled', '--check']);
    expect([code, watchers]).toEqual([2, 1]);
    expect(sets).toMatchObject([
      {
        ready: true,
        counts: { synced: 1, held: 1, deleting: 2, stray: 1, failing: 1 },
        budget: { max: 10, spent: 2, exhausted: false },
        holds: [{ object: { name: 'held' }, step: 'prune', since: expect.stringMatching(/\.\d+Z$/) }],
        strays: [{ object: { name: 'stray' } }],
        failures: [{ object: { name: 'taken' }, reason: expect.stringContaining('--adopt') }],
        idleRules: [0],
      },
    ]);
    expect(Object.fromEntries(sets[0].deletions.map(({ object, waits }) => [object.name, waits]))).toEqual({
      finalized: [{ for: 'finalizer', message: 'the finalizer example.com/backup on the copy' }],
      blocked: [
        { for: 'dependent', message: 'the dependent ConfigMap volume, which has the finalizer example.com/backup' },
      ],
    });
  });

  test('shows the refusal that a deletion waits behind', async ({ onTestFinished }) => {
    const proxy = await startProxy(servers.service, servers);
    const own = await Stage.open(servers, { env: { KASCADE_KUBECONFIG: proxy.kubeconfig } });
    onTestFinished(() => Promise.all([own.close(), proxy.close()]));
    const body = { kind: 'Status', reason: 'Forbidden', message: 'not on a \x1b[31mFriday' };
    proxy.intercept(({ method, url }) =>
      method === 'DELETE' && url.includes('/configmaps/') ? { status: 403, body } : undefined,
    );
    const map = configMap({ name: 'one', namespace: await own.namespace() });
    await own.applySet('maps', { resources: [{ ...configMapKind, namespaces: [map.metadata.namespace] }] });
    await own.source.apply(map);
    await own.service.until(map);
    await own.source.delete(map);
    await waitFor('the failure', async () => (await own.status('maps')).failing);
    const { code, stdout } = await own.kascade(['status']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/configmap\/one +\d+s +a retry after: .*not on a \\u001b\[31mFriday/);
  });

  test('shows nothing when a list fails or a server is down', async () => {
    await scene('unlisted', [configMapKind], {}, () => []);
    const proxy = await startProxy(servers.source, servers);
    proxy.intercept(({ url }) => (url.startsWith('/api/v1/configmaps') ? { status: 403 } : undefined));
    const forbidden = await stage.kascade(['status', 'unlisted', '--source-kubeconfig', proxy.kubeconfig]);
    await proxy.close();
    const down = await stage.kascade(['status', '--kubeconfig', proxy.kubeconfig]);
    expect(forbidden).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/ConfigMap cannot be listed on the source.*403/),
    });
    expect(down).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/service cluster cannot be read.*ECONNREFUSED/),
    });
  });
});
