import { linkKeys, markKeys } from '@kascade/api';
import { installDefinitions, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentWrites, configMap, configMapKind, definition, Stage } from '../src/index.ts';

const servers = inject('servers');
let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(servers);
});
afterAll(() => stage.close());

const ready = (set: string, pattern: RegExp) =>
  waitFor(`${set} to say ${pattern}`, async () => {
    const [condition] = (await stage.status(set)).conditions ?? [];
    return pattern.test(`${condition?.status} ${condition?.reason}: ${condition?.message}`);
  });

async function scene(name: string, spec = {}) {
  const namespace = await stage.namespace();
  const resources = [{ ...configMapKind, namespaces: [namespace] }];
  await stage.applySet(name, { resources, ...spec });
  const source = configMap({ name: 'one', namespace });
  await stage.source.apply(source);
  return { namespace, resources, source };
}

describe.concurrent('a set', () => {
  test('shows its counts to kubectl', async () => {
    await scene('counted');
    await waitFor('the count', async () => (await stage.status('counted')).synced === 1);
    const { stdout } = await stage.kubectl('service', ['get', 'copyset', 'counted', '-n', stage.agentNamespace]);
    expect(stdout).toMatch(/^NAME +READY +SYNCED +HELD +FAILING +STRAY +RETAINED +AGE\ncounted +True +1 +0 +0 +0 +0 /);
  });

  test('names a kind that is missing, serves the others, and picks it up when it appears', async () => {
    const group = `${stage.agent}.example.com`;
    const kind = { apiVersion: `${group}/v1`, kind: 'Late' };
    const { namespace, resources, source } = await scene('late');
    await stage.applySet('late', { resources: [...resources, kind] });
    await ready('late', /^False KindMissing: the source has no kind Late/);
    await stage.service.until(source);

    await installDefinitions(stage.source.client, [definition('Late', 'Namespaced', group)]);
    const late = { ...kind, metadata: { name: 'one', namespace }, spec: { size: 1 } };
    await stage.source.apply(late);
    await ready('late', /^False KindMissing: the service cluster has no kind Late/);
    expect((await stage.source.get(late))?.metadata.finalizers).toBeUndefined();

    await installDefinitions(stage.service.client, [definition('Late', 'Namespaced', group)]);
    await stage.service.until(late);
    await ready('late', /^True/);
  });

  test('with a kind that never existed can be deleted', async () => {
    await stage.applySet('typo', { resources: [{ apiVersion: 'v1', kind: 'ConfigMop' }] });
    await stage.service.delete(stage.set('typo'));
    await stage.service.gone(stage.set('typo'));
  });

  test('writes nothing while suspended, and catches up afterwards', async () => {
    const { namespace, resources, source } = await scene('paused');
    await stage.service.until(source);
    await stage.applySet('paused', { resources, suspend: true });
    const added = configMap({ name: 'two', namespace });
    await stage.source.apply(added);
    await stage.source.delete(source);
    await waitFor('the deletion to be seen', () =>
      stage.metric('watcher', 'kascade_objects', 'set="paused",standing="deleting"'),
    );
    await ready('paused', /^False Suspended/);
    expect(agentWrites(servers.source, namespace)).toHaveLength(1);

    await stage.applySet('paused', { resources });
    await stage.source.gone(source);
    await stage.service.until(added);
  });

  test('that is deleted keeps its copies and releases their sources', async () => {
    const { source } = await scene('brief');
    await stage.service.until(source);
    await stage.service.delete(stage.set('brief'));
    await stage.service.gone(stage.set('brief'));
    expect((await stage.service.get(source))?.metadata.labels?.[markKeys.stateLabel]).toBe('retained');
    expect((await stage.source.get(source))?.metadata.finalizers).toBeUndefined();
  });

  test('keeps an object that another selects too, and hands it over when it goes', async () => {
    const { resources, source } = await scene('first');
    const { uid } = (await stage.service.until(source)).metadata;
    await stage.applySet('another', { resources });
    expect((await stage.service.get(source))?.metadata.labels?.[markKeys.setLabel]).toBe('first');
    await stage.service.delete(stage.set('first'));
    const { metadata } = await stage.service.until(
      source,
      (it) => it.metadata.labels?.[markKeys.setLabel] === 'another',
    );
    expect([metadata.uid, metadata.labels?.[markKeys.stateLabel]]).toEqual([uid, undefined]);
    await stage.service.gone(stage.set('first'));
  });

  test('applies a new naming to new copies only, and finds the old ones by their link', async () => {
    const { namespace, resources, source } = await scene('renamed');
    await stage.service.until(source);
    await stage.applySet('renamed', { resources, naming: 'isolated' });
    await stage.source.apply(configMap({ name: 'two', namespace }));
    const copies = () =>
      stage.service.client.list(configMapKind, {
        labelSelector: `${markKeys.setLabel}=renamed,${linkKeys.agentLabel}=${stage.agent}`,
      });
    await waitFor('the second copy', async () => (await copies()).length === 2);

    await stage.source.delete(source);
    await stage.source.gone(source);
    const places = (await copies()).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    expect(places).toEqual([expect.stringMatching(new RegExp(`^k-[0-9a-f]{16}-${namespace}/two$`))]);
  });
});
