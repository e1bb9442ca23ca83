import { readFileSync } from 'node:fs';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { job, jobKind, podKind, Stage } from '../src/index.ts';

let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
});
afterAll(() => stage.close());

const example = (name: string) => readFileSync(new URL(`../../../examples/import/${name}`, import.meta.url), 'utf8');

async function importTo(side: 'source' | 'service', input: string) {
  const imported = await stage.kascade(['import', '-', '--only', side], { input });
  expect(imported).toMatchObject({ code: 0 });
  const applied = await stage.kubectl(side, ['apply', '-f', '-'], { input: imported.stdout });
  expect(applied).toMatchObject({ code: 0 });
}

/** Imports and applies the example in a namespace of its own, and returns its Jobs with their copies' pods. */
async function deploy(moreRules: object[] = []) {
  const namespace = await stage.namespace();
  const application = parse(example('application.yaml'));
  application.metadata.namespace = namespace;
  application.spec.policies[0].properties.rules.push(...moreRules);
  await importTo('service', stringify(application));
  await importTo('source', stringify(application));
  const workload = async (name: string) => {
    const pods = { ...podKind, namespace };
    const find = async () => (await stage.service.client.list(pods, { labelSelector: `job-name=${name}` }))[0];
    return {
      job: { ...jobKind, namespace, name },
      pod: { ...pods, name: (await waitFor('a pod', find)).metadata.name },
    };
  };
  const [cleanup, audit] = await Promise.all(['cleanup', 'audit'].map(workload));
  return { namespace, set: stage.set(`nightly.${namespace}`), cleanup, audit };
}

async function expectOnlyTheRuleCascaded({ cleanup, audit }) {
  await Promise.all([cleanup.job, cleanup.pod, audit.job].map((object) => stage.service.gone(object)));
  const { metadata } = await stage.service.until(audit.pod, (it) => !it.metadata.ownerReferences);
  expect(metadata.deletionTimestamp).toBeUndefined();
}

describe.concurrent('an imported Application', () => {
  test('deleting a Job takes its pods under the rule, and leaves them without it', async () => {
    const application = await deploy();
    await Promise.all([application.cleanup, application.audit].map((it) => stage.source.delete(it.job)));
    await expectOnlyTheRuleCascaded(application);
  });

  test('so does deleting the set', async () => {
    const application = await deploy();
    await stage.service.delete(application.set);
    await stage.service.gone(application.set);
    await expectOnlyTheRuleCascaded(application);
  });

  test("KubeVela's orphan keeps the object, and another Application's Job is not selected", async () => {
    const { namespace, set, cleanup, audit } = await deploy([
      { selector: { resourceTypes: ['Job'] }, propagation: 'orphan' },
    ]);
    const labels = { 'app.oam.dev/name': 'weekly', 'app.oam.dev/namespace': namespace };
    const foreign = job({ name: 'foreign', namespace, labels });
    await stage.source.apply(foreign);
    await Promise.all([cleanup, audit].map((it) => stage.source.delete(it.job)));
    await Promise.all([cleanup, audit].map((it) => stage.source.gone(it.job)));
    expect(await stage.service.get(foreign)).toBeUndefined();

    await stage.service.delete(set);
    await stage.service.gone(set);
    expect(await stage.service.get(cleanup.job)).toBeUndefined();
    expect((await stage.service.get(audit.job))?.metadata.labels?.['kascade.dev/state']).toBe('retained');
  });
});

test('an imported PublishedResource copies under the name that api-syncagent gives', async () => {
  const namespace = await stage.namespace();
  const published = parse(example('published-resource.yaml'));
  published.spec.filter = { namespace: { matchLabels: { 'kubernetes.io/metadata.name': namespace } } };
  await importTo('service', stringify(published));
  const kind = { apiVersion: 'example.com/v1', kind: 'Database', namespace };
  await stage.source.apply({ apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name: 'orders', namespace } });
  const copy = await waitFor('the copy', async () => (await stage.service.client.list(kind))[0]);
  expect(copy.metadata.name).toMatch(/^[0-9a-f]{20}-[0-9a-f]{20}$/);

  await stage.service.patch({ ...kind, name: copy.metadata.name }, { status: { phase: 'Ready' } }, 'status');
  const source = await stage.source.until({ ...kind, name: 'orders' }, (it) => it.status);
  expect(source.status).toEqual({ phase: 'Ready' });
});
