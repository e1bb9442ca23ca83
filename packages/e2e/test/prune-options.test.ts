import { finalizerOf, markKeys, sourceKeys } from '@kascade/api';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { configMap, configMapKind, Stage, uniqueName } from '../src/index.ts';
import { installStores, Plot, storeKind } from '../src/plot.ts';

let stage: Stage;
let shared: Plot;

beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
  await installStores(stage);
  shared = await Plot.open(stage);
});
afterAll(() => stage.close());

const holdOn = (copy) => JSON.parse(copy.metadata.annotations[markKeys.hold]);
const released = (source) => stage.source.until(source, (it) => !it.metadata.finalizers);

async function deleted(plot: Plot, source) {
  await plot.copy(source);
  await stage.source.delete(source);
  return plot.fate(source);
}

describe.concurrent('Prune and Delete', () => {
  test.each([
    ['', 'deleted'],
    ...['Prune', 'Delete'].flatMap((option) => [
      [`${option}=always`, 'deleted'],
      [`${option}=true`, 'deleted'],
      [`${option}=if-requested`, 'deleted'],
      [`${option}=confirm`, 'held'],
      [`${option}=never`, 'retained'],
      [`${option}=false`, 'retained'],
      [`${option}=nevr`, 'held'],
    ]),
    [' prune = NEVER ', 'retained'],
    ['Prune=confirm,Delete=never', 'retained'],
    ['Prnue=never', 'held'],
  ])('a source that is deleted under "%s": its copy is %s', async (options, fate) => {
    const source = shared.store(uniqueName('db'), options);
    expect(await deleted(shared, source)).toBe(fate);
    if (/true|false/.test(options)) expect(await stage.source.event(source, 'DeprecatedOption')).toContain('write');
    if (/nevr|Prnue/.test(options)) expect(await stage.source.event(source, 'UnreadableOption')).toContain(options);
    if (fate === 'held') {
      expect(await stage.source.event(source, 'Held')).toContain('the prune is held');
      expect((await stage.source.get(source))?.metadata.finalizers).toEqual([finalizerOf(stage.agent)]);
      expect(shared.sent('delete', source)).toEqual([]);
      await stage.approve(source);
    }
    await stage.source.gone(source);
    expect(shared.sent('delete', source)).toHaveLength(fate === 'retained' ? 0 : 1);
  });

  test.each([
    ['Prune=always', 'deleted'],
    ['Prune=confirm', 'held'],
    ['Prune=never', 'retained'],
  ])('a source that is deselected under %s: its copy is %s', async (options, fate) => {
    const source = shared.store(uniqueName('db'), options);
    await shared.copy(source);
    await shared.deselect(source);
    expect(await shared.fate(source)).toBe(fate);
    if (fate !== 'held') await released(source);
  });
});

describe.concurrent('a hold', () => {
  test('is approved once: the same name, made and deleted again, is held again', async () => {
    const source = shared.store('twice', 'Prune=confirm');
    await deleted(shared, source);
    const first = holdOn(await stage.held(source));
    const args = ['annotate', '-n', shared.name, 'store/twice', `${markKeys.approved}=${first.id}`];
    expect((await stage.kubectl('service', args)).code).toBe(0);
    await stage.source.gone(source);

    // Neither the tenant nor the old approval can answer the second hold.
    await shared.copy(source);
    await stage.source.annotate(source, { [markKeys.approved]: first.id });
    await stage.service.annotate(source, { [markKeys.approved]: first.id });
    await stage.source.delete(source);
    expect(holdOn(await stage.held(source)).id).not.toBe(first.id);
    expect(shared.sent('delete', source)).toHaveLength(1);
  });

  test('ends with its cause', async () => {
    const source = shared.store('back', 'Prune=confirm');
    const { metadata } = await shared.copy(source);
    await shared.deselect(source);
    await stage.held(source);
    await stage.source.patch(source, { metadata: { labels: null } });
    const copy = await stage.service.until(source, (it) => !it.metadata.annotations?.[markKeys.hold]);
    expect(copy.metadata.uid).toBe(metadata.uid);
  });

  test('ends when an operator labels the copy as retained', async () => {
    const source = shared.store('kept', 'Prune=confirm');
    await deleted(shared, source);
    await stage.kubectl('service', ['label', '-n', shared.name, 'store/kept', `${markKeys.stateLabel}=retained`]);
    await stage.source.gone(source);
    expect(await shared.fate(source)).toBe('retained');
  });
});

describe.concurrent('a set that lets go', () => {
  test('retains its copies by default', async () => {
    const plot = await Plot.open(stage, { syncOptions: ['Prune=always'] });
    const source = plot.store('db');
    await plot.copy(source);
    await stage.service.delete(stage.set(plot.name));
    await stage.service.gone(stage.set(plot.name));
    expect(await plot.fate(source)).toBe('retained');
    await released(source);
  });

  test('under onSetDelete: delete asks Delete alone, and waits for a hold', async () => {
    const plot = await Plot.open(stage, { garbageCollect: { onSetDelete: 'delete' } });
    const options = ['Prune=never', 'Delete=if-requested', 'Delete=never', 'Delete=confirm'];
    const sources = options.map((option, index) => plot.store(`db-${index}`, option));
    await Promise.all(sources.map((source) => plot.copy(source)));
    await stage.service.delete(stage.set(plot.name));
    const fates = await Promise.all(sources.map((source) => plot.fate(source)));
    expect(fates).toEqual(['deleted', 'deleted', 'retained', 'held']);
    expect(await stage.service.get(stage.set(plot.name))).toBeDefined();

    await stage.approve(sources[3]);
    await stage.service.gone(stage.set(plot.name));
    expect(await plot.fate(sources[3])).toBe('deleted');
    await Promise.all(sources.map(released));
  });

  test('of one kind retains its copies, whatever the options', async () => {
    const spec = { syncOptions: ['Prune=always'], garbageCollect: { onSetDelete: 'delete' } };
    const plot = await Plot.open(stage, spec, [storeKind, configMapKind]);
    const source = configMap({ name: 'dropped', namespace: plot.name });
    await plot.copy(source);
    await plot.configure(spec, [storeKind]);
    expect(await plot.fate(source)).toBe('retained');
    await released(source);
    await stage.service.until(stage.set(plot.name), ({ status }) => status.kinds.length === 1);
  });
});

describe.concurrent('the layers', () => {
  test.each([
    ['componentNames', ['web'], { 'app.oam.dev/component': 'web' }],
    ['componentTypes', ['worker'], { 'workload.oam.dev/type': 'worker' }],
    ['oamTypes', ['TRAIT'], { 'app.oam.dev/resourceType': 'TRAIT' }],
    ['traitTypes', ['expose'], { 'trait.oam.dev/type': 'expose' }],
    ['matchLabels', { tier: 'gold' }, { tier: 'gold' }],
    ['resourceNames', ['chosen'], {}],
    ['resourceTypes', ['Store'], {}],
  ])('a rule selects by %s', async (field, value, labels) => {
    const rules = [{ selector: { [field]: value }, syncOptions: ['Delete=never'] }];
    const plot = await Plot.open(stage, { garbageCollect: { rules } }, [storeKind, configMapKind]);
    const chosen = plot.store('chosen');
    chosen.metadata.labels = labels;
    const sources = [chosen, configMap({ name: 'other', namespace: plot.name })];
    expect(await Promise.all(sources.map((source) => deleted(plot, source)))).toEqual(['retained', 'deleted']);
  });

  test('a rule selects by namespaces, and the first that sets a setting gives it', async () => {
    const plot = await Plot.open(stage);
    const rules = [
      { selector: { namespaces: ['elsewhere'] }, syncOptions: ['Delete=never'] },
      { selector: { namespaces: [plot.name] }, propagation: 'orphan' },
      { selector: { namespaces: [plot.name] }, propagation: 'cascading', syncOptions: ['Delete=confirm'] },
    ];
    await plot.configure({ garbageCollect: { propagation: 'foreground', rules } });
    const source = plot.store('db');
    await deleted(plot, source);
    expect(holdOn(await stage.held(source))).toMatchObject({
      reason: 'Delete=confirm (rule 2)',
      propagation: 'orphan',
    });
  });

  test('locked settings ignore the annotations, and the tenant is told', async () => {
    const plot = await Plot.open(stage, { locked: ['Delete', 'Propagation'] });
    const source = plot.store('db', 'Delete=never');
    source.metadata.annotations[sourceKeys.propagation] = 'orphan';
    await plot.copy(source);
    expect(await stage.source.event(source, 'LockedSetting')).toContain('is locked by the set');
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect(plot.sent('delete', source).map((it) => it.requestObject?.propagationPolicy)).toEqual(['Background']);
  });

  test("Argo CD's annotation is read, less its other options", async () => {
    const source = shared.store('argo');
    source.metadata.annotations[sourceKeys.argoSyncOptions] = 'ServerSideApply=true,Delete=false';
    expect(await deleted(shared, source)).toBe('retained');
  });
});

// The ConfigMap is the whole agent's, so this runs alone.
test('each layer overrides those below it, without a restart', async () => {
  const plot = await Plot.open(stage);
  const source = plot.store('db');
  const defaults = (value) =>
    stage.service.apply(
      configMap(
        { name: 'kascade-defaults', namespace: stage.agentNamespace },
        { 'controller.sync.prune.default': value },
      ),
    );
  const heldBy = (reason) => stage.service.until(source, (it) => holdOn(it).reason === reason);
  await plot.copy(source);
  await plot.deselect(source);
  await plot.counts({ stray: 1, held: 0 });

  await defaults('Confirm\n');
  await heldBy('Prune=confirm (kascade-defaults)');
  await plot.configure({ syncOptions: ['Prune=if-requested'] });
  await plot.counts({ stray: 1, held: 0 });
  const rules = [{ selector: { resourceNames: ['db'] }, syncOptions: ['Prune=confirm'] }];
  await plot.configure({ syncOptions: ['Prune=if-requested'], garbageCollect: { rules } });
  await heldBy('Prune=confirm (rule 0)');
  await stage.source.annotate(source, { [sourceKeys.syncOptions]: 'Prune=always' });
  await stage.service.gone(source);

  await defaults('sometimes');
  await stage.service.until(stage.set(plot.name), ({ status }) => status.warnings[0].includes('sometimes'));
  expect(await deleted(shared, shared.store('unreadable-default'))).toBe('held');
});
