import { markKeys, sourceKeys } from '@kascade/api';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { configMap, configMapKind, Stage } from '../src/index.ts';
import { Plot } from '../src/plot.ts';

let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
});
afterAll(() => stage.close());

/** Labels of 256 characters each. */
function labelsOf(kib: number, more = {}) {
  const prefix = ['a', 'b', 'c'].map((letter) => letter.repeat(60)).join('.');
  const entries = Array.from({ length: kib * 4 }, (_, index) => [`${prefix}/${1e9 + index}`, 'v'.repeat(63)]);
  return { ...Object.fromEntries(entries), ...more };
}

const neverDelete = (matchLabels) => ({
  garbageCollect: { rules: [{ selector: { matchLabels }, syncOptions: ['Delete=never'] }] },
});

async function copied(plot: Plot, name: string) {
  const source = configMap({ name, namespace: plot.name });
  await plot.copy(source);
  return source;
}

describe.concurrent('large metadata', () => {
  test('270 KiB of labels do not hold up the deletion of the set', async () => {
    const plot = await Plot.open(stage, {}, [configMapKind]);
    const source = await copied(plot, 'grown');
    await stage.source.patch(source, { metadata: { labels: labelsOf(270) } });
    await stage.service.delete(stage.set(plot.name));
    await stage.service.gone(stage.set(plot.name));
    expect(await plot.fate(source)).toBe('retained');
    expect((await stage.source.get(source))?.metadata.finalizers).toBeUndefined();
  });

  test('with 400 KiB of labels a source is deleted, unless a rule protects it by one of them', async () => {
    const plot = await Plot.open(stage, neverDelete({ tier: 'gold' }), [configMapKind]);
    const sources = await Promise.all(['gold', 'tin'].map((tier) => copied(plot, tier)));
    for (const source of sources) {
      await stage.source.patch(source, { metadata: { labels: labelsOf(400, { tier: source.metadata.name }) } });
      await stage.source.delete(source);
    }
    for (const source of sources) await stage.source.gone(source);
    expect(await Promise.all(sources.map((source) => plot.fate(source)))).toEqual(['retained', 'deleted']);
  });

  test('a prune is held if a new rule names a label that was left out, and the source has vanished', async () => {
    const plot = await Plot.open(stage, {}, [configMapKind]);
    const source = configMap({ name: 'db', namespace: plot.name, labels: labelsOf(400, { audited: 'yes' }) });
    expect((await plot.copy(source)).metadata.labels).toMatchObject(source.metadata.labels);
    await plot.counts({ synced: 1 });
    await plot.vanish(source);
    await plot.configure(neverDelete({ audited: 'yes' }));
    await plot.counts({ stray: 1 });
    expect(await stage.request({ set: plot.name, prune: true })).toMatchObject({ phase: 'Held', held: 1 });
  });

  test('a copy whose annotations are full is still retained', async () => {
    const plot = await Plot.open(stage, {}, [configMapKind]);
    const source = await copied(plot, 'full');
    const { annotations } = (await stage.service.get(source)).metadata;
    const room = 256 * 1024 - Object.entries(annotations).flat().join('').length - 'filler'.length;
    await stage.service.annotate(source, { filler: 'x'.repeat(room) });
    await stage.source.annotate(source, { [sourceKeys.syncOptions]: 'Delete=never' });
    await stage.source.delete(source);
    await stage.source.gone(source);
    expect((await stage.service.get(source))?.metadata.labels?.[markKeys.stateLabel]).toBe('retained');
  });
});
