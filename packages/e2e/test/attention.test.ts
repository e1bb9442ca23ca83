import { markKeys, SET_FINALIZER, sourceKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import {
  configMap,
  configMapKind,
  database,
  databaseKind,
  ENTRY,
  jobKind,
  runKascade,
  runProgram,
  Stage,
  startProxy,
} from '../src/index.ts';
import { copyIn } from '../src/kcp-stage.ts';
import { KcpStandIn } from '../src/kcp-stand-in/server.ts';
import { SLICE } from '../src/kcp-stand-in/state.ts';

const servers = inject('servers');
const labels = { copy: 'yes' };
let stage: Stage;
let kcp: KcpStandIn;
let onKcp: Stage;

beforeAll(async () => {
  kcp = await KcpStandIn.start(servers.dir);
  const env = { KASCADE_SOURCE_KUBECONFIG: kcp.kubeconfig, KASCADE_ENDPOINT_SLICE: SLICE };
  [stage, onKcp] = await Promise.all([Stage.open(servers), Stage.open(servers, { env })]);
});
afterAll(async () => {
  await Promise.all([stage?.close(), onKcp?.close()]);
  kcp?.close();
});

/** A set for one new namespace, with a copied ConfigMap for each name. */
async function scene(set: string, spec, names: string[], more: object[] = []) {
  const namespace = await stage.namespace();
  const resources = [configMapKind, ...more].map((it) => ({
    ...it,
    namespaces: [namespace],
    selector: { matchLabels: labels },
  }));
  await stage.applySet(set, { resources, ...spec });
  const maps = names.map((name) => configMap({ name, namespace, labels }));
  await Promise.all(maps.map(stage.source.apply));
  await Promise.all(maps.map((map) => stage.service.until(map)));
  return { namespace, maps };
}

/** Pastes into a shell the command that follows these words in an output. */
function paste({ env }: Stage, output: string, lead: string) {
  const line = output.split('\n').find((it) => it.includes(lead));
  const script = `kascade() { "$NODE" "$ENTRY" "$@"; }; ${line?.slice(line.indexOf('kascade '))}`;
  return runProgram('/bin/sh', ['-c', script], { env: { ...env, NODE: process.execPath, ENTRY } });
}

const stateOf = async (copy) => (await stage.service.get(copy))?.metadata.labels?.[markKeys.stateLabel];

describe.concurrent('status --check', () => {
  test('fails when a source returns to its retained copy, and not for a copy that was retained on purpose', async () => {
    const { namespace, maps } = await scene('returning', { syncOptions: ['Prune=never'] }, ['returns', 'frozen']);
    await stage.kascade(['retain', 'cm/frozen', '-n', namespace]);
    await stage.source.delete(maps[0]);
    await stage.source.gone(maps[0]);
    await waitFor('no failure', async () => (await stage.status('returning')).retained === 2);
    expect(await stage.kascade(['status', 'returning', '--check'])).toMatchObject({ code: 0 });

    await stage.source.apply(maps[0]);
    expect(await stage.kascade(['status', 'returning', '--check'])).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/configmap\/returns .*retained copy/),
    });
  });

  test('fails while the budget is exhausted, though every hold was retained', async () => {
    const { namespace, maps } = await scene('spent', { deletionBudget: { max: 0, per: '1h' } }, ['one']);
    await stage.source.delete(maps[0]);
    await stage.held(maps[0]);
    await stage.kascade(['retain', 'cm/one', '-n', namespace]);
    await stage.source.gone(maps[0]);
    expect(await stage.kascade(['status', 'spent', '--check'])).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('budget is exhausted'),
    });
  });
});

describe.concurrent('a printed command', () => {
  test('adopts in the workspace that was retained, and in no other', async () => {
    await onKcp.applySet('all', { resources: [databaseKind] });
    const orders = (size: number) => database({ name: 'orders', namespace: 'default' }, { size });
    const workspaces = ['one', 'two'];
    for (const workspace of workspaces) {
      kcp.state.bind(workspace);
      kcp.state.put(workspace, orders(1));
    }
    kcp.state.setEndpoints([kcp.endpoint]);
    const copies = await Promise.all(workspaces.map((it) => copyIn(onKcp, it, orders(1))));
    const [retained] = await Promise.all(
      workspaces.map((it) => onKcp.kascade(['retain', 'database/orders', '--workspace', it])),
    );
    for (const workspace of workspaces) kcp.state.put(workspace, orders(2));
    await waitFor('both to be retained', async () => (await onKcp.status('all')).retained === 2);

    expect(await paste(onKcp, retained.stdout, 'To link it')).toMatchObject({ code: 0 });
    await onKcp.service.until(copies[0], ({ spec }) => spec.size === 2);
    expect(await onKcp.service.get(copies[1])).toMatchObject({
      metadata: { labels: { [markKeys.stateLabel]: 'retained' } },
      spec: { size: 1 },
    });

    const status = await onKcp.kascade(['status', '--workspace', 'root:two-team', '-o', 'json']);
    expect(JSON.parse(status.stdout).sets[0].counts).toMatchObject({ synced: 0, retained: 1 });
    const misspelt = await onKcp.kascade(['status', '--workspace', 'root:tow-team', '--check']);
    expect(misspelt).toMatchObject({ code: 1, stderr: expect.stringContaining('no workspace root:tow-team') });
  });

  test("keeps a tenant's words as words", async () => {
    const roleKind = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role' };
    const { namespace } = await scene('quoted', {}, [], [roleKind]);
    const role = { ...roleKind, metadata: { name: "it's; exit 7 $(exit 8)", namespace, labels } };
    await stage.source.apply(role);
    await stage.service.until(role);
    const { stdout } = await stage.kascade(['retain', `role/${role.metadata.name}`, '-n', namespace]);
    await stage.source.until(role, ({ metadata }) => !metadata.finalizers);
    expect(await paste(stage, stdout, 'To link it')).toMatchObject({ code: 0 });
    expect(await stateOf(role)).toBeUndefined();
  });
});

test.concurrent('retain --all keeps what is held in one namespace, and leaves the rest', async () => {
  const namespaces = await Promise.all([stage.namespace(), stage.namespace()]);
  await stage.applySet('bulk', {
    resources: [{ ...configMapKind, namespaces, selector: { matchLabels: labels } }],
    syncOptions: ['Prune=confirm'],
  });
  const [mine, theirs] = namespaces.map((namespace) => configMap({ name: 'held', namespace, labels }));
  const live = configMap({ name: 'live', namespace: namespaces[0], labels });
  await Promise.all([mine, theirs, live].map((it) => stage.source.apply(it).then(() => stage.service.until(it))));
  await Promise.all([mine, theirs].map((it) => stage.source.delete(it).then(() => stage.held(it))));

  const args = ['retain', '--set', 'bulk', '--all', '-n', namespaces[0]];
  expect(await stage.kascade([...args, '--kind', 'job'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has no kind job'),
  });
  expect(await stage.kascade(args)).toMatchObject({ code: 2, stdout: expect.stringContaining('Pass --yes') });
  expect(await stateOf(mine)).toBeUndefined();
  expect(await stage.kascade([...args, '--kind', 'cm', '-y'])).toMatchObject({ code: 0 });
  expect(await Promise.all([mine, theirs, live].map(stateOf))).toEqual(['retained', undefined, undefined]);
});

test.concurrent('acting on one object lists no kind that has nothing to do with it', async ({ onTestFinished }) => {
  const { namespace } = await scene('narrow', {}, ['one'], [jobKind]);
  const proxies = await Promise.all([servers.source, servers.service].map((it) => startProxy(it, servers)));
  onTestFinished(async () => void (await Promise.all(proxies.map((it) => it.close()))));
  const urls: string[] = [];
  for (const proxy of proxies) proxy.intercept(({ url }) => void urls.push(url));
  const env = { KASCADE_SOURCE_KUBECONFIG: proxies[0].kubeconfig, KASCADE_KUBECONFIG: proxies[1].kubeconfig };
  expect(await stage.kascade(['retain', 'cm/one', '-n', namespace], { env })).toMatchObject({ code: 0 });
  expect(urls.some((url) => url.includes('/configmaps/one'))).toBe(true);
  expect(urls.filter((url) => url.includes('/jobs'))).toEqual([]);
});

test.concurrent('an export keeps a line separator within its line', async () => {
  const { maps } = await scene('separator', {}, ['one']);
  await stage.source.annotate(maps[0], { [sourceKeys.syncOptions]: 'Prune=\u2028never\u2029' });
  const exported = await waitFor('the annotation in the journal', async () => {
    const { stdout } = await stage.kascade(['export', '--set', 'separator']);
    return stdout.includes('never') && stdout;
  });
  expect(exported).not.toMatch(/[\u2028\u2029]/);
  expect(await runKascade(['replay', '-'], { input: exported })).toMatchObject({ code: 0 });
});

test.concurrent("detach refuses a source that is not the agent's, and changes nothing", async ({ onTestFinished }) => {
  const own = await Stage.open(servers);
  // The service cluster behind another address stands for a cluster that has objects of the same names.
  const lookalike = await startProxy(servers.service, servers);
  onTestFinished(async () => void (await Promise.all([own.close(), lookalike.close()])));
  const namespace = await own.namespace();
  await own.applySet('all', { resources: [{ ...databaseKind, namespaces: [namespace] }] });
  await own.source.apply(database({ name: 'orders', namespace }));
  await waitFor('the count', async () => (await own.status('all')).synced === 1);

  const result = await own.kascade(['detach', '--source-kubeconfig', lookalike.kubeconfig]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('check --source-kubeconfig') });
  const set = await own.service.get(own.set('all'));
  expect([set.spec.suspend, set.metadata.finalizers]).toEqual([undefined, [SET_FINALIZER]]);
});
