import { sourceKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentWrites, deployment, deploymentKind, job, jobKind, podKind, Stage } from '../src/index.ts';

const servers = inject('servers');
let stage: Stage;
let namespace: string;
let automatic: string;

beforeAll(async () => {
  stage = await Stage.open(servers);
  namespace = await stage.namespace();
  automatic = await stage.namespace();
  await stage.applySet('jobs', { resources: [{ ...jobKind, namespaces: [namespace] }] });
  await stage.applySet('auto', {
    resources: [jobKind, deploymentKind].map((kind) => ({ ...kind, namespaces: [automatic] })),
    garbageCollect: { propagation: 'auto' },
  });
});
afterAll(() => stage.close());

const annotated = (name: string, value?: string) =>
  job({ name, namespace, annotations: value ? { [sourceKeys.propagation]: value } : {} });

/** Applies a source, and returns the pod that its copy gets. */
async function podOf(source) {
  await stage.source.apply(source);
  const collection = { ...podKind, namespace: source.metadata.namespace };
  const labelSelector = `app=${source.metadata.name}`;
  const pod = await waitFor('a pod', async () => (await stage.service.client.list(collection, { labelSelector }))[0]);
  return { ...collection, name: pod.metadata.name };
}

const sentPolicies = ({ metadata }) =>
  agentWrites(servers.service, metadata.namespace)
    .filter(({ verb, objectRef }) => verb === 'delete' && objectRef?.name === metadata.name)
    .filter(({ responseStatus }) => responseStatus?.code !== 409)
    .map(({ requestObject }) => requestObject?.propagationPolicy);

async function expectOrphaned(pod) {
  const { metadata } = await stage.service.until(pod, (it) => !it.metadata.ownerReferences);
  expect(metadata.deletionTimestamp).toBeUndefined();
}

describe.concurrent('the propagation annotation', () => {
  test.each([
    ['absent', undefined, 'Background'],
    ['background', 'background', 'Background'],
    ['foreground', 'foreground', 'Foreground'],
    ['orphan', 'orphan', 'Orphan'],
    ['capital', 'Orphan', 'Orphan'],
    ['unsupported', 'sideways', 'Background'],
  ])('%s', async (name, value, policy) => {
    const source = annotated(name, value);
    const pod = await podOf(source);
    expect(JSON.stringify(await stage.service.get(source))).not.toContain(sourceKeys.propagation);
    if (name === 'unsupported')
      expect(await stage.source.event(source, 'UnsupportedPropagation')).toContain('sideways');

    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(await stage.service.get(source)).toBeUndefined();
    await (policy === 'Orphan' ? expectOrphaned(pod) : stage.service.gone(pod));
    expect(sentPolicies(source)).toEqual([policy]);
  });

  test('the last finalizer comes off by a PUT with the UID, so that a repeat cannot remove a new source', async ({
    expect,
  }) => {
    const source = annotated('released');
    await podOf(source);
    const { metadata } = await stage.source.get(source);
    await stage.source.delete(source);
    const releases = () =>
      agentWrites(servers.source, namespace)
        .filter(({ objectRef, responseStatus }) => objectRef.name === 'released' && responseStatus.code === 200)
        .filter(({ requestObject }) => !requestObject.metadata.finalizers?.length)
        .map(({ verb, requestObject }) => [verb, requestObject.metadata.uid]);
    await expect.poll(releases).toEqual([['update', metadata.uid]]);
  });

  test('a value changed just before the deletion is the one used', async () => {
    const source = annotated('changed', 'background');
    const pod = await podOf(source);
    await stage.source.annotate(source, { [sourceKeys.propagation]: 'orphan' });
    await stage.source.delete(source);
    await stage.source.gone(source);
    await expectOrphaned(pod);
  });

  test('a blocked foreground deletion keeps copy and source, holds up no other, and gets one DELETE', async () => {
    const blocked = annotated('blocked', 'foreground');
    const pod = await podOf(blocked);
    await stage.service.patch(pod, { metadata: { finalizers: ['example.com/slow'] } });
    await stage.source.delete(blocked);
    await stage.service.until(pod, (it) => it.metadata.deletionTimestamp);
    await stage.source.annotate(blocked, { [sourceKeys.propagation]: 'background' });

    const other = annotated('other');
    await podOf(other);
    await stage.source.delete(other);
    await stage.source.gone(other);
    expect((await stage.service.get(blocked))?.metadata.finalizers).toEqual(['foregroundDeletion']);
    expect(await stage.source.get(blocked)).toBeDefined();

    await stage.service.patch(pod, { metadata: { finalizers: null } });
    await stage.source.gone(blocked);
    expect(await stage.service.get(blocked)).toBeUndefined();
    expect(sentPolicies(blocked)).toEqual(['Foreground']);
  });

  test("auto leaves a Job's pod and takes a Deployment's", async () => {
    const sources = [job({ name: 'batch', namespace: automatic }), deployment({ name: 'web', namespace: automatic })];
    const [jobPod, deploymentPod] = await Promise.all(sources.map(podOf));
    for (const source of sources) await stage.source.delete(source);
    for (const source of sources) await stage.source.gone(source);
    await expectOrphaned(jobPod);
    await stage.service.gone(deploymentPod);
    expect(sources.map(sentPolicies)).toEqual([[undefined], [undefined]]);
  });
});
