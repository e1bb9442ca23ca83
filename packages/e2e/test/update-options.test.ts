import { markKeys } from '@kascade/api';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { deployment, deploymentKind, Stage, uniqueName } from '../src/index.ts';
import { installStores, Plot, storeKind } from '../src/plot.ts';

let stage: Stage;
let shared: Plot;
let requesting: Plot;

const kinds = [storeKind, deploymentKind];

beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
  await installStores(stage);
  [shared, requesting] = await Promise.all([
    Plot.open(stage, {}, kinds),
    Plot.open(stage, { autoSync: { replace: true, force: true } }, kinds),
  ]);
});
afterAll(() => stage.close());

/** A source, and the same after a change of each sort. */
function versions(plot: Plot, change: string, options: string) {
  const before = plot.store(uniqueName('db'), options);
  const withSpec = (source, spec) => [source, { ...source, spec: { ...source.spec, ...spec } }];
  if (change === 'a plain') return withSpec(before, { size: 2 });
  if (change === 'an immutable') return withSpec(before, { zone: 'b' });
  const rolling = deployment(before.metadata);
  return withSpec({ ...rolling, spec: { ...rolling.spec, replicas: 0 } }, { strategy: { type: 'Recreate' } });
}

async function expectEffect(plot: Plot, options: string, change: string, effect: string) {
  const [before, after] = versions(plot, change, options);
  const { uid } = (await plot.copy(before)).metadata;
  if (change === 'a PUT-only') await plot.pinRollingUpdate(before);
  const [, held, way] = /^(a held )?(?:an? )?(\S+)/.exec(effect) ?? [];

  // The source's server would refuse the same apply.
  const strategy = after.spec.strategy && { ...after.spec.strategy, rollingUpdate: null };
  const edit = () => stage.source.patch(after, { spec: { ...after.spec, strategy } });
  if (held || way === 'report') await edit();
  if (way === 'report') {
    expect(await stage.source.event(after, 'UpdateRefused')).toMatch(/(Force|Replace|Delete)=/);
    expect(await stage.service.get(after)).toMatchObject({ metadata: { uid }, spec: before.spec });
    expect(plot.sent('delete', after)).toEqual([]);
    return;
  }
  if (held) expect(await stage.held(after)).toMatchObject({ metadata: { uid }, spec: before.spec });
  const copy = await plot.update(after, held ? () => stage.approve(after) : edit);

  expect(copy.spec).toMatchObject(after.spec);
  expect(copy.metadata.uid !== uid).toBe(way === 're-create');
  if (way === 're-create') expect(await stage.source.event(after, 'Recreated')).toContain('re-create');
  await stage.service.until(after, (it) => !it.metadata.annotations?.[markKeys.hold]);
  const deletes = plot.sent('delete', after);
  if (way === 're-create') {
    // A controller's write of the copy's status makes a DELETE miss its precondition, and it is sent again.
    expect(deletes.filter(({ responseStatus }) => responseStatus.code !== 409)).toHaveLength(1);
    return;
  }
  expect(deletes).toEqual([]);
  if (way === 'PUT') await waitFor('the PUT to be logged', () => plot.sent('update', after).length);
  else expect(plot.sent('update', after)).toEqual([]);
}

describe.concurrent('Replace and Force', () => {
  test.each([
    ['', 'a plain', 'an apply'],
    ['', 'an immutable', 'a report'],
    ['', 'a PUT-only', 'a report'],
    ['Replace=always', 'a plain', 'a PUT'],
    ['Replace=always', 'an immutable', 'a report'],
    ['Force=always', 'a plain', 'an apply'],
    ['Force=always', 'an immutable', 'a re-create'],
    ['Force=always', 'a PUT-only', 'a re-create'],
    ['Replace=always,Force=always', 'a plain', 'a re-create'],
    ['Replace=true,Force=true', 'a plain', 'a re-create'],

    ['Replace=confirm', 'a plain', 'a held PUT'],
    ['Force=confirm', 'a plain', 'an apply'],
    ['Force=confirm', 'an immutable', 'a held re-create'],
    ['Force=always,Delete=confirm', 'an immutable', 'a held re-create'],
    ['Force=always,Delete=never', 'an immutable', 'a report'],
    ['Force=always,Delete=if-requested', 'an immutable', 'a report'],

    ['Force=if-immutable-fields-updated', 'an immutable', 'a re-create'],
    ['Force=if-apply-failed-for-any-reason', 'a plain', 'an apply'],
    ['Force=if-apply-failed-for-any-reason', 'a PUT-only', 'a re-create'],
    ['Replace=if-apply-failed-for-any-reason', 'a plain', 'an apply'],
    ['Replace=if-apply-failed-for-any-reason', 'a PUT-only', 'a PUT'],
    ['Replace=if-apply-failed-for-any-reason', 'an immutable', 'a re-create'],
    ['Replace=if-immutable-fields-updated', 'a PUT-only', 'a report'],
    ['Replace=if-immutable-fields-updated', 'an immutable', 'a re-create'],
    ['Replace=if-immutable-fields-updated,Force=confirm', 'an immutable', 'a held re-create'],
    ['Replace=if-immutable-fields-updated,Force=never', 'an immutable', 'a report'],
  ])('under "%s", %s change gets %s', (options, change, effect) => expectEffect(shared, options, change, effect));

  test.each([
    ['Replace=if-requested,Force=if-requested,Delete=if-requested', 'a plain', 'a re-create'],
    ['Force=never', 'a plain', 'a PUT'],
    ['Force=false', 'an immutable', 'a report'],
    ['Replace=never', 'a plain', 'an apply'],
    ['Replace=false', 'an immutable', 'a re-create'],
    ['Force=maybe', 'a plain', 'a held re-create'],
  ])('under autoSync and "%s", %s change gets %s', (options, change, effect) =>
    expectEffect(requesting, options, change, effect),
  );

  test('an approved PUT that meets an immutable field leads to a second hold, for the re-create', async () => {
    const options = 'Replace=confirm,Force=if-immutable-fields-updated,Delete=confirm';
    const [before, after] = versions(shared, 'an immutable', options);
    await shared.copy(before);
    await stage.source.apply(after);
    await stage.approve(after);
    await stage.service.until(after, (it) => it.metadata.annotations?.[markKeys.hold]?.includes('"recreate"'));
    expect((await shared.update(after, () => stage.approve(after))).spec).toEqual(after.spec);
  });

  test('an approval does not serve other content', async () => {
    const [before, after] = versions(shared, 'an immutable', 'Force=confirm');
    const { uid } = (await shared.copy(before)).metadata;
    await stage.source.apply(after);
    const { id } = JSON.parse((await stage.held(after)).metadata.annotations[markKeys.hold]);
    await stage.source.patch(after, { spec: { zone: 'c' } });
    await stage.service.until(after, (it) => !it.metadata.annotations[markKeys.hold].includes(id));
    await stage.service.annotate(after, { [markKeys.approved]: id });
    const selector = { resourceNames: [after.metadata.name] };
    expect(await stage.request({ set: shared.name, selector })).toMatchObject({ phase: 'Held', held: 1 });
    await stage.source.patch(after, { spec: { zone: 'a', size: 5 } });
    expect((await stage.service.until(after, (it) => it.spec.size === 5)).metadata.uid).toBe(uid);
  });

  test("a PUT keeps the copy's own metadata, and a later apply still removes fields", async () => {
    const source = shared.store('put', 'Replace=always');
    await shared.copy(source);
    const own = { finalizers: ['example.com/backup'], annotations: { 'example.com/note': 'kept' } };
    await stage.service.patch(source, { metadata: own });
    const replaced = await shared.update(shared.store('put', 'Replace=always', { extra: true }));
    expect(replaced).toMatchObject({ metadata: own, spec: { extra: true } });

    const applied = await shared.update(shared.store('put', 'Replace=never'));
    expect(applied.spec).toEqual(source.spec);
    expect(applied.metadata).toMatchObject(own);
    expect(shared.sent('update', source)).toHaveLength(1);
  });

  test('drift is repaired without a re-create, whatever the options', async () => {
    const source = requesting.store('drift');
    const { uid } = (await requesting.copy(source)).metadata;
    await stage.service.patch(source, { spec: { size: 9 } });
    expect((await stage.service.until(source, (it) => it.spec.size === 1)).metadata.uid).toBe(uid);
  });
});
