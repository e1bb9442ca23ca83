import { join } from 'node:path';
import { finalizerOf, linkKeys } from '@kascade/api';
import { Client } from '@kascade/kube';
import { type ControlPlane, prepareServiceCluster, startControlPlane } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { configMap, configMapKind, Stage, sideOf, uniqueName } from '../src/index.ts';

const servers = inject('servers');
let plane: ControlPlane;
/** All three share the source and NATS. `neighbour` also shares the service cluster of `east`. */
let east: Stage;
let west: Stage;
let neighbour: Stage;

beforeAll(async () => {
  const dir = join(servers.dir, uniqueName('west'));
  const openWest = async () => {
    plane = await startControlPlane({ dir, name: 'service' });
    await prepareServiceCluster(Client.from(plane), 'kascade-system');
    return Stage.open({ ...servers, service: sideOf(plane, join(dir, 'agent.kubeconfig')) });
  };
  [east, neighbour, west] = await Promise.all([Stage.open(servers), Stage.open(servers), openWest()]);
});
afterAll(async () => {
  await Promise.all([east, west, neighbour].map((stage) => stage?.close()));
  await plane?.stop();
});

const serve = (stage: Stage, namespace: string, spec = {}) =>
  stage.applySet(namespace, { resources: [{ ...configMapKind, namespaces: [namespace] }], ...spec });

test.concurrent('one agent holds its deletion, the other finishes, and the source goes after both', async () => {
  const namespace = await east.namespace();
  await Promise.all([serve(east, namespace, { syncOptions: ['Prune=confirm'] }), serve(west, namespace)]);
  const source = configMap({ name: 'shared', namespace });
  await east.source.apply(source);
  for (const stage of [east, west]) {
    expect((await stage.service.until(source)).metadata.labels?.[linkKeys.agentLabel]).toBe(stage.agent);
  }
  const finalizers = [east, west].map(({ agent }) => finalizerOf(agent));
  expect((await east.source.get(source))?.metadata.finalizers?.toSorted()).toEqual(finalizers.toSorted());

  await east.source.delete(source);
  await east.held(source);
  await west.service.gone(source);
  const waiting = await east.source.until(source, (it) => it.metadata.finalizers?.length === 1);
  expect(waiting.metadata.finalizers).toEqual([finalizerOf(east.agent)]);
  await east.source.event(source, 'Held');
  const events = await east.source.client.list({ apiVersion: 'v1', kind: 'Event', namespace });
  expect(events).toMatchObject([{ reason: 'Held', source: { component: `kascade/${east.agent}` } }]);

  await east.approve(source);
  await east.source.gone(source);
  expect(await east.service.get(source)).toBeUndefined();
});

test.concurrent('two agents that would share a copy report the conflict, even under Adopt=always', async () => {
  const namespace = await east.namespace();
  await serve(east, namespace);
  const source = configMap({ name: 'contested', namespace });
  await east.source.apply(source);
  const copy = await east.service.until(source);

  await serve(neighbour, namespace, { syncOptions: ['Adopt=always'] });
  expect(await east.source.event(source, 'Conflict')).toContain(`as agent ${east.agent}`);
  await neighbour.service.until(neighbour.set(namespace), (it) => it.status.failing === 1);
  expect(await east.service.get(source)).toEqual(copy);
  expect((await east.source.get(source))?.metadata.finalizers).toEqual([finalizerOf(east.agent)]);
  await east.source.delete(source);
  await east.source.gone(source);
});
