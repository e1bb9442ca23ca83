import { waitFor } from '@kascade/sandbox';
import { describe, expect, inject, test } from 'vitest';
import { agentDeletes, configMap, configMapKind, Stage, secret, secretKind, startProxy } from '../src/index.ts';

const servers = inject('servers');
const status = (code: number, reason: string) => ({
  kind: 'Status',
  apiVersion: 'v1',
  status: 'Failure',
  code,
  reason,
  message: reason,
});

/** An agent that reaches both APIs through proxies, and one source that it has copied. */
async function scene(onTestFinished, spec = {}) {
  const [source, service] = await Promise.all(
    [servers.source, servers.service].map((side) => startProxy(side, servers)),
  );
  const stage = await Stage.open(servers, {
    env: { KASCADE_SOURCE_KUBECONFIG: source.kubeconfig, KASCADE_KUBECONFIG: service.kubeconfig },
  });
  onTestFinished(() => Promise.all([stage.close(), source.close(), service.close()]));
  const namespace = await stage.namespace();
  await stage.applySet('maps', { resources: [{ ...configMapKind, namespaces: [namespace] }], ...spec });
  const map = configMap({ name: 'one', namespace });
  await stage.source.apply(map);
  await stage.service.until(map);
  return { stage, proxies: { source, service }, namespace, map };
}

const isList = ({ url }) => url.startsWith('/api/v1/configmaps?') && !url.includes('watch=');
const isWatch = ({ url }) => url.startsWith('/api/v1/configmaps?') && url.includes('watch=');
const isDelete = ({ method, url }) => method === 'DELETE' && url.includes('/configmaps/');

describe.concurrent('faults of an API server', () => {
  test.for(['dropped', 'deleted'])(
    'a Namespace stays while a kind with retained copies may not be listed: %s',
    async (how, { expect, onTestFinished }) => {
      const { stage, proxies } = await scene(onTestFinished);
      const name = await stage.namespace();
      const kind = { apiVersion: 'v1', kind: 'Namespace' };
      const namespace = { ...kind, metadata: { name } };
      const namespaces = { ...kind, selector: { matchLabels: { 'kubernetes.io/metadata.name': name } } };
      await stage.applySet('all', { resources: [namespaces] });
      await stage.service.until(namespace);
      const secrets = { ...secretKind, namespaces: [name] };
      if (how === 'dropped') await stage.applySet('all', { resources: [namespaces, secrets] });
      else await stage.applySet('secrets', { resources: [secrets] });
      await stage.service.until(await stage.source.apply(secret({ name: 'kept', namespace: name })));
      if (how === 'dropped') {
        await stage.applySet('all', { resources: [namespaces] });
        await expect.poll(() => stage.status('all')).toMatchObject({ retainedKinds: ['Secret'] });
      } else {
        await stage.service.delete(stage.set('secrets'));
        await stage.service.gone(stage.set('secrets'));
      }

      const forbidden = { status: 403, body: status(403, 'Forbidden') };
      proxies.service.intercept(({ url }) => (url.includes('/secrets?') ? forbidden : undefined));
      await stage.source.delete(namespace);
      await stage.approve(namespace);
      await expect.poll(() => stage.status('all')).toMatchObject({ failing: 1 });
      expect((await stage.service.get(namespace)).metadata.deletionTimestamp).toBeUndefined();

      proxies.service.intercept(undefined);
      await stage.source.gone(namespace);
      expect((await stage.service.get(namespace)).metadata.deletionTimestamp).toBeUndefined();
    },
  );

  test('a source list that fails on its second page deletes nothing', async ({ onTestFinished }) => {
    const { stage, proxies, namespace, map } = await scene(onTestFinished, { syncOptions: ['Prune=always'] });
    await stage.stop('watcher');
    proxies.source.intercept((request) => {
      if (!isList(request)) return undefined;
      if (request.url.includes('continue=')) return { status: 500, body: status(500, 'InternalError') };
      return { status: 200, body: { metadata: { resourceVersion: '1', continue: 'more' }, items: [] } };
    });
    await stage.start('watcher');
    await waitFor(
      'the failure to show',
      async () => (await stage.status('maps')).conditions?.[0]?.reason === 'ListFailed',
    );
    expect(await stage.request({ set: 'maps', prune: true })).toMatchObject({ phase: 'Failed', total: 0 });

    proxies.source.intercept(undefined);
    await stage.source.apply(configMap(map.metadata, { key: 'two' }));
    await stage.service.until(map, (it) => it.data.key === 'two');
    expect(agentDeletes(servers.service, namespace)).toEqual([]);
  });

  test('a DELETE that is cut off between its headers and its body deletes nothing', async ({ onTestFinished }) => {
    const { stage, proxies, map } = await scene(onTestFinished);
    proxies.service.intercept((request) => (isDelete(request) ? 'cut' : undefined));
    await stage.source.delete(map);
    await waitFor('a third try', () => proxies.service.requests.filter(isDelete).length >= 3);
    expect(await stage.service.get(map)).toBeDefined();
    proxies.service.intercept(undefined);
    await stage.source.gone(map);
    expect(await stage.service.get(map)).toBeUndefined();
  });

  test('a DELETE that is refused stays visible, and completes when the refusal is lifted', async ({
    expect,
    onTestFinished,
  }) => {
    const { stage, namespace, map } = await scene(onTestFinished);
    const policy = {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name: namespace },
    };
    const binding = {
      ...policy,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: namespace, validationActions: ['Deny'] },
    };
    const matchConstraints = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['DELETE'], resources: ['configmaps'] }],
    };
    await stage.service.apply({
      ...policy,
      spec: { matchConstraints, validations: [{ expression: 'false', message: 'change freeze' }] },
    });
    await stage.service.apply(binding);
    const dryRun = ['delete', 'configmap', 'one', '-n', namespace, '--dry-run=server'];
    await waitFor('the policy to take effect', async () =>
      (await stage.kubectl('service', dryRun)).stderr.includes('change freeze'),
    );

    await stage.source.delete(map);
    expect(await stage.source.event(map, 'DeleteRefused')).toContain('change freeze');
    await expect
      .poll(async () => (await stage.status('maps')).failures?.[0])
      .toEqual({
        object: `ConfigMap ${namespace}/one`,
        message: expect.stringContaining('change freeze'),
      });

    await stage.service.delete(binding);
    await stage.source.gone(map, 60_000);
    expect(await stage.service.get(map)).toBeUndefined();
  });

  test('a watch resumes from its bookmark, and lists again, page by page, after 410 Gone', async ({
    onTestFinished,
  }) => {
    const { stage, proxies, namespace, map } = await scene(onTestFinished);
    const unselected = await stage.namespace();
    for (let index = 0; index < 260; index++)
      await stage.source.apply(configMap({ name: `filler-${index}`, namespace: unselected }));
    onTestFinished(() => stage.source.delete({ apiVersion: 'v1', kind: 'Namespace', name: unselected }));

    const events = [
      { type: 'BOOKMARK', object: { metadata: { resourceVersion: '7' } } },
      { type: 'ERROR', object: status(410, 'Expired') },
    ];
    proxies.source.intercept((request) => {
      const event = isWatch(request) && events.shift();
      return event
        ? { status: 200, headers: { 'content-type': 'application/json' }, body: `${JSON.stringify(event)}\n` }
        : undefined;
    });
    proxies.source.dropConnections();
    await waitFor('the 410', () => events.length === 0);
    await stage.source.delete(map);
    await stage.source.gone(map);
    await stage.source.apply(configMap({ name: 'two', namespace }));
    await stage.service.until(configMap({ name: 'two', namespace }));
    expect(proxies.source.requests.filter(isWatch).map(({ url }) => url)).toContainEqual(
      expect.stringMatching(/resourceVersion=7&/),
    );
    expect(proxies.source.requests.filter(isList).map(({ url }) => url)).toContainEqual(
      expect.stringContaining('continue='),
    );
  });

  test('connections that go dead without closing are given up', async ({ onTestFinished }) => {
    const { stage, proxies, map } = await scene(onTestFinished);
    proxies.source.freezeConnections();
    await stage.source.delete(map);
    await stage.source.gone(map, 100_000);
    expect(await stage.service.get(map)).toBeUndefined();
  });

  test.for([429, 503])(
    'a request that got %i is not repeated before its Retry-After',
    async (code, { onTestFinished }) => {
      const { stage, proxies, map } = await scene(onTestFinished);
      const times: number[] = [];
      proxies.service.intercept((request) => {
        if (!isDelete(request) || times.push(performance.now()) > 2) return undefined;
        return { status: code, headers: { 'retry-after': '2' }, body: status(code, 'TryLater') };
      });
      await stage.source.delete(map);
      await stage.source.gone(map);
      // A lower bound, which a slow machine cannot break.
      expect(times.slice(1).map((time, index) => time - times[index] > 1990)).toEqual([true, true]);
    },
  );
});
