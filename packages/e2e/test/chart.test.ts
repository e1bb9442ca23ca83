import { readFileSync } from 'node:fs';
import { customResourceDefinitions } from '@kascade/api';
import { publishedResourceDefinition } from '@kascade/publisher/definition';
import { serviceFlags } from '@kascade/runtime';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { CHART, helm, render } from '../src/chart.ts';

const jobs = { group: 'batch', resource: 'jobs' };
const base = { agent: 'eu', kinds: [jobs] };
const external = { url: 'tls://a:4222,tls://b:4222', credsSecret: 'creds', tlsSecret: 'ca' };

const find = (manifests, kind, name) => manifests.find((it) => it.kind === kind && it.metadata.name === name);
const podOf = (manifests, service) => find(manifests, 'Deployment', `kascade-${service}`).spec.template.spec;

describe.concurrent('the chart', () => {
  test('passes helm lint', async () => {
    expect(await helm(['lint', '--strict', CHART])).toMatchObject({ code: 0 });
    expect(await helm(['lint', '--strict', CHART], { ...base, monitoring: { enabled: true } })).toMatchObject({
      code: 0,
    });
  });

  test("has this version's CRDs", async () => {
    const charted = (await render(base)).filter(({ kind }) => kind === 'CustomResourceDefinition');
    expect(charted, 'run: npm run -s kascade -- crds > deploy/chart/files/crds.yaml').toEqual(
      customResourceDefinitions().map((crd) => ({
        ...crd,
        metadata: { ...crd.metadata, annotations: { 'helm.sh/resource-policy': 'keep' } },
      })),
    );
  });

  test("has the package's version", () => {
    const { version } = JSON.parse(readFileSync(`${CHART}/../../package.json`, 'utf8'));
    expect(parse(readFileSync(`${CHART}/Chart.yaml`, 'utf8'))).toMatchObject({ version, appVersion: version });
  });

  test.each([
    ['no agent', { agent: '' }, 'agent is not set'],
    ['a capital in the agent', { agent: 'EU' }, 'agent'],
    ['no kinds', { kinds: [] }, 'kinds is empty'],
    ['a kind for a resource', { kinds: [{ group: 'batch', resource: 'Job' }] }, 'resource'],
    ['a version in the group', { kinds: [{ group: 'batch/v1', resource: 'jobs' }] }, 'group'],
    ['a version for the core group', { kinds: [{ group: 'v1', resource: 'secrets' }] }, 'group'],
    ['a wildcard', { kinds: [{ group: 'batch', resource: '*' }] }, 'resource'],
    ['a status without a source', { kinds: [{ ...jobs, origin: 'service', syncStatus: true }] }, 'remove syncStatus'],
    ['a misspelt key', { executor: { replicaCount: 3 } }, 'replicaCount'],
    ['root as the user', { userId: 0 }, 'userId'],
    ['two NATS servers', { nats: { replicas: 2 } }, 'replicas'],
    ['a password in the URL', { nats: { url: 'nats://a:b@c:4222' } }, 'url'],
    ['credentials for the bundled NATS', { nats: { credsSecret: 'creds' } }, 'needs nats.url'],
    [
      'a minimum above the maximum',
      { policy: { autoscaling: { enabled: true, minReplicas: 9 } } },
      'above maxReplicas',
    ],
    ['another agent for one service', { watcher: { env: { KASCADE_AGENT: 'us' } } }, 'cannot set KASCADE_AGENT'],
    ['a publisher without kcp', { publisher: { enabled: true } }, 'needs source.endpointSlice'],
    ['two publishers', { publisher: { replicas: 2 } }, 'replicas'],
    ['a port that no probe asks', { policy: { env: { KASCADE_HEALTH_PORT: '9090' } } }, 'the probes'],
  ])('refuses %s', async (_, values, message) => {
    await expect(render({ ...base, ...values })).rejects.toThrow(message);
  });

  test('keeps a name that looks like a number as text', async () => {
    const manifests = await render({ ...base, agent: '123', monitoring: { enabled: true } }, '456');
    const { metadata } = find(manifests, 'Deployment', 'kascade-watcher');
    expect(metadata).toMatchObject({ namespace: '456', labels: { 'kascade.dev/agent': '123' } });
    expect(podOf(manifests, 'watcher').containers[0].env).toContainEqual({ name: 'KASCADE_AGENT', value: '123' });
    expect(find(manifests, 'PrometheusRule', 'kascade-alerts').spec.groups[0].rules[0].expr).toContain('agent="123"');
  });

  test('sets only variables that a service reads, and gives each pod only its own credentials', async () => {
    const manifests = await render({ ...base, nats: external, source: { endpointSlice: 'databases' } });
    const known = serviceFlags().map(({ envVar }) => envVar);
    for (const service of ['watcher', 'policy', 'executor']) {
      const { containers, volumes, automountServiceAccountToken } = podOf(manifests, service);
      expect(known).toEqual(expect.arrayContaining(containers[0].env.map(({ name }) => name)));
      expect(automountServiceAccountToken).toBe(service !== 'policy');
      expect(volumes.map(({ secret }) => secret.items?.map(({ key }) => key).join() ?? secret.secretName)).toEqual([
        `${service}.creds`,
        'ca.crt',
        ...(service === 'policy' ? [] : [`kascade-source-${service}`]),
      ]);
    }
    expect(manifests.filter(({ kind }) => kind === 'Secret' || kind === 'StatefulSet')).toEqual([]);
  });

  test('lets policy reach only DNS and NATS, and nobody read metrics if nobody is named', async () => {
    const manifests = await render({ ...base, networkPolicy: { metricsFrom: [] } });
    const { ingress, egress } = find(manifests, 'NetworkPolicy', 'kascade-policy').spec;
    expect(ingress).toBeUndefined();
    expect(egress.flatMap(({ ports }) => ports.map(({ port }) => port))).toEqual([53, 53, 4222]);
  });

  const OPENSHIFT = ['--api-versions', 'security.openshift.io/v1'];
  test.each([
    ['auto', [], 65532],
    [null, [], 65532],
    ['auto', OPENSHIFT, undefined],
    ['assigned', [], undefined],
    [1000680000, OPENSHIFT, 1000680000],
  ])('with the userId %s and the flags %j, runs every pod as %s', async (userId, flags, id) => {
    const manifests = await render({ ...base, userId }, undefined, flags);
    const contexts = manifests.flatMap(({ spec }) => spec?.template?.spec.securityContext ?? []);
    const restricted = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
    expect(contexts).toEqual(Array(4).fill({ ...restricted, runAsUser: id, runAsGroup: id, fsGroup: id }));
  });

  test("lets pods reach OpenShift's DNS", async () => {
    const { egress } = find(await render(base, undefined, OPENSHIFT), 'NetworkPolicy', 'kascade-nats').spec;
    expect(egress[0].ports).toContainEqual({ port: 5353, protocol: 'UDP' });
  });

  test('puts the NATS of its own servers into the image', async () => {
    const { image } = find(await render(base), 'StatefulSet', 'kascade-nats').spec.template.spec.containers[0];
    expect(readFileSync(`${CHART}/../Dockerfile`, 'utf8')).toContain(`--from=${image} `);
  });

  test("grants each side its own kind under copyAs, and not the other side's", async () => {
    const kinds = [
      { group: 'example.com', resource: 'caches', syncStatus: true, copyAs: { group: '', resource: 'pods' } },
      { group: '', resource: 'configmaps', origin: 'service', copyAs: { group: '', resource: 'secrets' } },
    ];
    const [service, source] = await Promise.all(
      ['service', 'source'].map((target) => render({ ...base, kinds, target })),
    );
    const granted = (manifests, role, verb) =>
      find(manifests, 'ClusterRole', role).rules.flatMap(({ apiGroups, resources, verbs }) =>
        verbs.includes(verb) ? resources.map((it) => `${it}.${apiGroups}`) : [],
      );
    for (const role of ['watcher', 'executor', 'approve'])
      expect(granted(service, `kascade:kascade-system:${role}`, 'list')).toEqual(['pods.', 'configmaps.']);
    expect(granted(service, 'kascade:kascade-system:executor', 'patch')).toEqual(['pods.', 'pods/resize.']);
    expect(granted(source, 'kascade-source:eu:executor', 'list')).toEqual(['caches.example.com', 'secrets.']);
    expect(granted(source, 'kascade-source:eu:executor', 'delete')).toEqual(['secrets.']);
    expect(granted(source, 'kascade-source:eu:executor', 'update')).toContain('caches/status.example.com');
  });

  test("grants a related kind's status on the side of its copy", async () => {
    const kinds = [
      { group: 'example.com', resource: 'plans', relatedStatus: true },
      { group: 'example.com', resource: 'backups', origin: 'service', relatedStatus: true },
    ];
    const [service, source] = await Promise.all(
      ['service', 'source'].map((target) => render({ ...base, kinds, target, source: { createNamespaces: true } })),
    );
    const resourcesOf = (manifests, role) => find(manifests, 'ClusterRole', role).rules.flatMap((it) => it.resources);
    const beyondKinds = (it: string) => it.endsWith('/status') || it === 'namespaces';
    expect(resourcesOf(service, 'kascade:kascade-system:executor').filter(beyondKinds)).toEqual([
      'plans/status',
      'namespaces',
    ]);
    expect(resourcesOf(source, 'kascade-source:eu:executor').filter(beyondKinds)).toEqual([
      'backups/status',
      'namespaces',
    ]);
  });

  test('lets the executor patch originals only where that is asked for', async () => {
    const kinds = [
      { group: 'example.com', resource: 'backups', origin: 'service' },
      { group: 'example.com', resource: 'logins', origin: 'service', markOriginals: true },
    ];
    const { rules } = find(await render({ ...base, kinds }), 'ClusterRole', 'kascade:kascade-system:executor');
    expect(rules.filter((it) => it.verbs.includes('patch')).flatMap((it) => it.resources)).toEqual(['logins']);
  });

  test('grants nothing on CRDs for built-in kinds', async () => {
    const manifests = await render({ ...base, target: 'source' });
    expect(find(manifests, 'ClusterRole', 'kascade-source:eu:watcher').rules).toEqual([
      { apiGroups: ['batch'], resources: ['jobs'], verbs: ['list', 'watch'] },
    ]);
  });

  test("grants the given subjects one export's content on kcp, and the watcher only reads", async () => {
    const subjects = { watcher: [{ kind: 'User', name: 'eyes' }], executor: [{ kind: 'User', name: 'hands' }] };
    const manifests = await render({ ...base, target: 'source', source: { endpointSlice: 'databases', subjects } });
    const content = (service) => find(manifests, 'ClusterRole', `kascade-source:eu:${service}`).rules.at(-1);
    expect(content('watcher')).toMatchObject({ resourceNames: ['databases'], verbs: ['get', 'list', 'watch'] });
    expect(content('executor').verbs).not.toContain('delete');
    expect(find(manifests, 'ClusterRoleBinding', 'kascade-source:eu:executor').subjects).toEqual(subjects.executor);
    expect(manifests).toHaveLength(4);
  });
});

describe.concurrent("the chart's publisher", () => {
  const onKcp = { ...base, source: { endpointSlice: 'databases' } };
  const enabled = { ...onKcp, publisher: { enabled: true, selector: 'agent=eu' } };

  test.each([
    ['by default', onKcp],
    ['under the values of a release that had none', { ...onKcp, publisher: null }],
  ])('leaves no trace %s', async (_, values) => {
    const names = (await render(values)).map(({ metadata }) => metadata.name);
    expect(names.filter((name) => name.includes('publishe'))).toEqual([]);
  });

  test('runs alone, with its own kubeconfig and no way to the bus', async () => {
    const manifests = await render(enabled);
    expect(find(manifests, 'Deployment', 'kascade-publisher').spec).toMatchObject({
      replicas: 1,
      strategy: { type: 'Recreate' },
    });
    const { containers, volumes } = podOf(manifests, 'publisher');
    const [{ env, args }] = containers;
    expect(args).toEqual(['run', 'publisher']);
    expect(serviceFlags().map(({ envVar }) => envVar)).toEqual(expect.arrayContaining(env.map(({ name }) => name)));
    expect(env).toContainEqual({ name: 'KASCADE_PUBLISHED_RESOURCE_SELECTOR', value: 'agent=eu' });
    expect(volumes).toEqual([{ name: 'source', secret: { secretName: 'kascade-source-publisher' } }]);
    const { egress } = find(manifests, 'NetworkPolicy', 'kascade-publisher').spec;
    expect(egress.flatMap(({ ports }) => ports.map(({ port }) => port))).toEqual([53, 53, 443, 6443]);
    expect(
      find(manifests, 'CustomResourceDefinition', 'publishedresources.syncagent.kcp.io').spec,
      'run: npm run -s kascade -- crds --published-resource > deploy/chart/files/published-resource-crd.yaml',
    ).toEqual(publishedResourceDefinition().spec);
  });

  test('may delete nothing on either side, and write no source', async () => {
    const manifests = [...(await render(enabled)), ...(await render({ ...enabled, target: 'source' }))];
    const rules = manifests.flatMap(({ metadata, rules = [] }) => (metadata.name.endsWith('publisher') ? rules : []));
    const writable = rules.filter(({ verbs }) =>
      verbs.some((verb) => !['get', 'list', 'watch', 'access'].includes(verb)),
    );
    expect(writable.map(({ resources, verbs }) => `${resources}: ${verbs}`)).toEqual([
      'publishedresources/status: patch',
      'events: create',
      'copysets: list,watch,create,patch',
      'apiexports: get,list,watch,patch',
      'apiresourceschemas: get,create',
      'events: create',
    ]);
  });
});
