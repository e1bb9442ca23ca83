import { markKeys } from '@kascade/api';
import { installDefinitions, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentWrites, definition, deployment, deploymentKind, podKind, Stage, secretKind } from '../src/index.ts';
import { Plot } from '../src/plot.ts';

const servers = inject('servers');
const kindOf = (apiVersion, kind) => ({ apiVersion, kind });
const accountKind = kindOf('v1', 'ServiceAccount');
const serviceKind = kindOf('v1', 'Service');
const claimKind = kindOf('v1', 'PersistentVolumeClaim');
const volumeKind = kindOf('v1', 'PersistentVolume');
const scalerKind = kindOf('autoscaling/v2', 'HorizontalPodAutoscaler');
const roleKind = kindOf('rbac.authorization.k8s.io/v1', 'ClusterRole');
const hookKind = kindOf('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration');
const queueKind = kindOf('authorship.example.com/v1', 'Queue');

let stage: Stage;
let plot: Plot;
let labels: Record<string, string>;

/** Each side has its own default for `spec.region`. */
function queueDefinition(region: string) {
  const crd = definition(queueKind.kind, 'Namespaced', 'authorship.example.com');
  Object.assign(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties, {
    region: { type: 'string', default: region },
    topics: { type: 'array', items: { type: 'string' }, 'x-kubernetes-list-type': 'set' },
  });
  return crd;
}

beforeAll(async () => {
  stage = await Stage.open(servers);
  await installDefinitions(stage.source.client, [queueDefinition('hub')]);
  await installDefinitions(stage.service.client, [queueDefinition('edge')]);
  plot = await Plot.open(stage);
  labels = { test: plot.name };
  const namespaced = [accountKind, serviceKind, claimKind, scalerKind, queueKind, deploymentKind, podKind, secretKind];
  const resources = [...namespaced, volumeKind, roleKind, hookKind].map((kind) => ({
    ...kind,
    selector: { matchLabels: labels },
  }));
  // Any update that is refused would show as a re-create.
  await plot.configure({ resources, syncOptions: ['Force=always'] });
  await Promise.all([stage.source, stage.service].map((side) => side.until(named(accountKind, 'default'))));
});
afterAll(() => stage.close());

const named = (kind, name, fields = {}, metadata = {}) => ({
  ...kind,
  metadata: { name, namespace: plot.name, labels, ...metadata },
  ...fields,
});
const unscoped = (kind, name, fields) => named(kind, `${plot.name}-${name}`, fields, { namespace: undefined });

const WAYS = { create: ['create'], 'client-side': ['apply'], 'server-side': ['apply', '--server-side'] };
async function write(way: string, manifest) {
  const finished = await stage.kubectl('source', [...WAYS[way], '--validate=false', '-f', '-'], {
    input: JSON.stringify(manifest),
  });
  expect(finished).toMatchObject({ code: 0 });
}

/** Labels the source, and returns the copy once it has the label, and so all that the source had before. */
async function touch(source, annotations = {}) {
  const touched = String(Math.random());
  const { uid } = (await stage.service.until(source)).metadata;
  await stage.source.patch(source, { metadata: { labels: { touched }, annotations } });
  const copy = await stage.service.until(source, (it) => it.metadata.labels.touched === touched);
  expect(copy.metadata.uid).toBe(uid);
  return copy;
}
const byPut = { 'kascade.dev/sync-options': 'Replace=always,Force=never' };

describe.concurrent("what the source's cluster filled in stays there", () => {
  test.each(['client-side', 'server-side'])("a schema's default, after a %s apply", async (way) => {
    const source = named(queueKind, way, { spec: { size: 1, backup: {} } });
    await write(way, source);
    expect((await stage.service.until(source)).spec).toEqual({ size: 1, backup: {}, region: 'edge' });

    await write(way, { ...source, spec: { size: 1, region: 'hub' } });
    await stage.service.until(source, (it) => it.spec.region === 'hub');
  });

  test("an account's token", async () => {
    const account = await plot.copy(named(accountKind, 'robot'));
    const annotations = { 'kubernetes.io/service-account.name': 'robot' };
    const source = named(secretKind, 'robot', { type: 'kubernetes.io/service-account-token' }, { annotations });
    await write('create', source);
    const original = await stage.source.until(source, (it) => it.data?.token);
    const { data } = await stage.service.until(source, (it) => it.data?.token);

    for (const copy of [await touch(source), await touch(source, byPut)]) {
      expect(copy.data.token).toBe(data.token);
      expect(copy.metadata.annotations['kubernetes.io/service-account.uid']).toBe(account.metadata.uid);
    }
    expect(data.token).not.toBe(original.data.token);
  });

  test('aggregated rules', async () => {
    const feeds = { feeds: plot.name };
    const rules = (resource) => [{ apiGroups: [''], resources: [resource], verbs: ['list'] }];
    const part = (resource) => ({ ...roleKind, metadata: { name: plot.name, labels: feeds }, rules: rules(resource) });
    await Promise.all([stage.source.apply(part('secrets')), stage.service.apply(part('pods'))]);
    const source = unscoped(roleKind, 'all', { aggregationRule: { clusterRoleSelectors: [{ matchLabels: feeds }] } });
    await write('client-side', source);
    await stage.source.until(source, (it) => it.rules?.length);
    await stage.service.until(source, (it) => it.rules?.length);
    expect((await touch(source)).rules).toEqual(rules('pods'));
  });

  test.each(['by the binder', 'by the author'])("a claim's UID, in a volume that is bound %s", async (how) => {
    const name = how.replaceAll(' ', '-');
    const shared = { storageClassName: `${plot.name}-${name}`, accessModes: ['ReadWriteOnce'] };
    const isChosen = how === 'by the author';
    const claimRef = isChosen ? { namespace: plot.name, name } : undefined;
    const csi = { driver: 'disks.example.com', volumeHandle: name };
    const volume = unscoped(volumeKind, name, { spec: { ...shared, capacity: { storage: '2Gi' }, csi, claimRef } });
    const volumeName = isChosen ? volume.metadata.name : undefined;
    const claim = named(claimKind, name, {
      spec: { ...shared, volumeName, resources: { requests: { storage: '2Gi' } } },
    });
    // Both are bound before they are selected.
    const unselected = (it) => ({ ...it, metadata: { ...it.metadata, labels: {} } });
    // A claim that the binder sees before its volume waits for the next pass, 15 s later.
    const isAvailable = (it) => it.status.phase === 'Available';
    await stage.source.apply(unselected(volume));
    await stage.source.until(volume, isAvailable);
    await stage.source.apply(unselected(claim));
    await stage.source.until(claim, (it) => it.status.phase === 'Bound');
    await plot.copy(volume);
    await stage.service.until(volume, isAvailable);
    await plot.copy(claim);

    const { metadata } = await stage.service.until(claim, (it) => it.status.phase === 'Bound');
    expect((await touch(volume)).spec.claimRef.uid).toBe(metadata.uid);
    expect((await touch(volume, byPut)).spec.claimRef.uid).toBe(metadata.uid);
    expect((await touch(claim, byPut)).spec.volumeName).toBe(volume.metadata.name);
  });

  test.each(Object.keys(WAYS))('what a Pod got by admission and by kubectl debug, after a %s write', async (way) => {
    const term = { topologyKey: 'zone', labelSelector: {}, matchLabelKeys: ['test'] };
    const spec = {
      containers: [{ name: 'main', image: 'one' }],
      tolerations: [{ key: 'spot', operator: 'Exists' }],
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
    };
    const source = named(podKind, way, { spec });
    await write(way, source);
    const first = await stage.service.until(source);
    const original = await stage.source.patch(
      source,
      { spec: { ephemeralContainers: [{ name: 'debugger', image: 'shell' }] } },
      'ephemeralcontainers',
    );
    expect(first.spec.volumes).toHaveLength(1);
    expect(first.spec.volumes[0].name).not.toBe(original.spec.volumes[0].name);
    expect(first.spec.affinity).toEqual(original.spec.affinity);
    expect((await touch(source)).spec).toEqual(first.spec);
    expect((await touch(source, byPut)).spec).toEqual(first.spec);
  });

  test("a LimitRange's requests, though not a size that the author gave a running Pod", async () => {
    const own = await Plot.open(stage, { syncOptions: ['Force=always'] }, [podKind]);
    const limits = [{ type: 'Container', defaultRequest: { memory: '64Mi' } }];
    await stage.source.apply({
      ...kindOf('v1', 'LimitRange'),
      metadata: { name: 'sizes', namespace: own.name },
      spec: { limits },
    });
    const containers = (cpu) => [{ name: 'main', image: 'one', resources: { requests: { cpu } } }];
    const source = {
      ...podKind,
      metadata: { name: 'sized', namespace: own.name },
      spec: { containers: containers('100m') },
    };
    await Promise.all(
      [stage.source, stage.service].map((side) => side.until({ ...accountKind, namespace: own.name, name: 'default' })),
    );
    await waitFor('the LimitRange to take effect', async () => {
      const { spec } = await stage.source.client.create(source, { dryRun: true });
      return spec.containers[0].resources.requests.memory;
    });
    await write('create', source);
    const { metadata, spec } = await stage.service.until(source);
    expect(spec.containers[0].resources).toEqual({ requests: { cpu: '100m' } });

    for (const cpu of ['200m', '300m']) {
      const patch = JSON.stringify({ spec: { containers: containers(cpu) } });
      const args = ['patch', 'pod', 'sized', '-n', own.name, '--subresource=resize', '-p', patch];
      expect(await stage.kubectl('source', args)).toMatchObject({ code: 0 });
      await stage.service.until(source, (it) => it.spec.containers[0].resources.requests.cpu === cpu);
    }
    expect((await touch(source)).metadata.uid).toBe(metadata.uid);
    await own.counts({ synced: 1, failing: 0 });
  });

  test('an address that was applied as "", if the service cluster has no use for it', async () => {
    const spec = { clusterIP: '', ports: [{ port: 80 }] };
    const source = named(serviceKind, 'blank', { spec });
    const { clusterIP } = (await stage.source.apply(named(serviceKind, 'blank', { spec }, { labels: {} }))).spec;
    // A refusal says that another Service has the address already, which is as good.
    await stage.service
      .apply(named(serviceKind, 'squatter', { spec: { ...spec, clusterIP } }))
      .catch((error) => expect(error.code).toBe(422));
    expect((await plot.copy(source)).spec.clusterIP).not.toBe(clusterIP);
    expect(await stage.source.event(source, 'AddressNotKept')).toContain('clusterIPs');
    await touch(source);
  });

  test.each(['created', 'updated'])(
    'a port that was applied as null and is taken, when the copy is %s',
    async (when) => {
      const name = `null-${when}`;
      const spec = (type, nodePort) => ({ spec: { type, ports: [{ name: 'web', port: 80, nodePort }] } });
      const own = await Plot.open(stage, {}, [serviceKind]);
      const source = { ...serviceKind, metadata: { name, namespace: own.name }, ...spec('NodePort', null) };
      if (when === 'updated') await own.copy({ ...source, ...spec('ClusterIP', null) });
      await own.configure({ suspend: true });
      const portOf = (it) => it.spec.ports[0].nodePort;
      const taken = portOf(await stage.source.apply(source));
      const squatter = named(serviceKind, `${name}-squatter`, spec('NodePort', taken));
      await stage.service.apply(squatter).catch((error) => expect(error.code).toBe(422));
      await own.configure({});

      const port = portOf(await stage.service.until(source, portOf));
      expect(port).not.toBe(taken);
      expect(await stage.source.event(source, 'AddressNotKept')).toContain(String(taken));
      await stage.service.delete(squatter).catch((error) => expect(error.code).toBe(404));
      expect(portOf(await touch(source))).toBe(port);
      expect(portOf(await touch(source, byPut))).toBe(port);
      await own.counts({ synced: 1, failing: 0 });
    },
  );
});

test.concurrent('a keyed list and a map that a patch empties arrive empty', async () => {
  const source = named(queueKind, 'emptied', { spec: { size: 1, topics: ['orders'], only: { tier: 'a' } } });
  await plot.copy(source);
  const emptying = { spec: { topics: [], only: { tier: null } } };
  const copy = await plot.update(source, () => stage.source.patch(source, emptying));
  expect(copy.spec).toEqual({ size: 1, topics: [], only: {}, region: 'edge' });
});

describe.concurrent('a field that a controller on the service cluster keeps is left to it', () => {
  test.each(Object.keys(WAYS))('replicas under an autoscaler, after a %s write', async (way) => {
    const name = `scaled-${way}`;
    const source = deployment({ name, namespace: plot.name, labels });
    await write(way, source);
    await stage.service.until(source);
    const scaleTargetRef = { ...deploymentKind, name };
    await stage.service.apply(named(scalerKind, name, { spec: { scaleTargetRef, minReplicas: 3, maxReplicas: 4 } }));
    await stage.service.until(source, (it) => it.spec.replicas === 3, 60_000);

    expect((await touch(source)).spec.replicas).toBe(3);
    expect((await touch(source, byPut)).spec.replicas).toBe(3);
    const sent = agentWrites(servers.service, plot.name).filter(({ objectRef }) => objectRef?.name === name);
    // A write that loses to the Deployment controller's status is sent again, and is no part of a fight.
    expect(sent.filter(({ responseStatus }) => responseStatus?.code !== 409).length).toBeLessThan(10);

    await stage.source.apply({ ...source, spec: { ...source.spec, replicas: 4 } });
    await stage.service.until(source, (it) => it.spec.replicas === 4);
  });

  test('a CA bundle that is injected on both sides', async () => {
    const hook = (clientConfig) => ({ name: 'check.example.com', clientConfig });
    const webhooks = [
      {
        ...hook({ service: { namespace: plot.name, name: 'check' } }),
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
      },
    ];
    const source = unscoped(hookKind, 'check', { webhooks });
    const inject = (side, bundle) =>
      side.client.apply(
        { ...hookKind, metadata: { name: source.metadata.name }, webhooks: [hook({ caBundle: btoa(bundle) })] },
        { fieldManager: 'injector' },
      );
    const bundleOf = (copy) => atob(copy.webhooks[0].clientConfig.caBundle ?? '');
    await plot.copy(source);
    await inject(stage.source, 'hub');
    expect(bundleOf(await touch(source))).toBe('');

    await inject(stage.service, 'edge');
    await inject(stage.source, 'hub, renewed');
    expect(bundleOf(await touch(source))).toBe('edge');
    const replaced = await touch(source, byPut);
    expect(bundleOf(replaced)).toBe('edge');
    expect(replaced.metadata.annotations[markKeys.repairs]).toBeUndefined();
  });
});
