import { markKeys } from '@kascade/api';
import { afterAll, expect, inject, test } from 'vitest';
import { configMapKind, Stage, Tenant } from '../src/index.ts';

/** `KASCADE_TEST_TENANTS=1000` tries it at scale. */
const TENANTS = Number(process.env.KASCADE_TEST_TENANTS ?? 4);
const patience = { timeout: 30_000 + TENANTS * 300, interval: 500 };

const stage = await Stage.open(inject('servers'));
afterAll(() => stage.close());

async function inBatches(items, action) {
  const results = [];
  for (let start = 0; start < items.length; start += 20)
    results.push(...(await Promise.all(items.slice(start, start + 20).map(action))));
  return results;
}

test("a tenant's exhausted budget holds no other tenant, and is renewed on its own", {
  timeout: 4 * patience.timeout,
}, async () => {
  const [greedy, ...modest] = await inBatches(Array.from({ length: TENANTS }), () => Tenant.of(stage));
  const set = greedy.namespace;
  const labels = { set };
  await stage.applySet(set, {
    resources: [{ ...configMapKind, selector: { matchLabels: labels } }],
    deletionBudget: { max: 2, per: '1h', scope: 'tenant' },
  });
  const many = [...'abcde'].map((name) => greedy.configMap(name, { labels }));
  const few = modest.flatMap((tenant) => [...'ab'].map((name) => tenant.configMap(name, { labels })));
  await inBatches([...many, ...few], stage.source.apply);
  const status = () => expect.poll(() => stage.status(set), patience);
  await status().toMatchObject({ synced: many.length + few.length });

  await Promise.all(many.slice(0, 4).map(stage.source.delete));
  await status().toMatchObject({ held: 2 });
  await inBatches(few, stage.source.delete);
  const copies = () => stage.service.client.list(configMapKind, { labelSelector: `${markKeys.setLabel}=${set}` });
  await expect.poll(async () => (await copies()).length, patience).toBe(3);
  expect((await stage.status(set)).exhaustedTenants).toEqual({ [greedy.namespace]: {} });
  expect(greedy.deletions()).toHaveLength(2);

  const [all, other] = await Promise.all(
    [[], ['-n', modest[0].namespace]].map((it) => stage.kascade(['status', set, '--check', ...it])),
  );
  expect(all).toMatchObject({ code: 2, stdout: expect.stringMatching(`${greedy.namespace} +exhausted`) });
  expect(other).toMatchObject({ code: 0, stdout: expect.stringMatching(`${modest[0].namespace} +2/2`) });

  expect(await stage.kascade(['approve', '--set', set, '--all', '--yes'])).toMatchObject({ code: 0 });
  await expect.poll(async () => (await stage.status(set)).exhaustedTenants).toEqual({});
  await greedy.remove(many[4]);
  expect(greedy.deletions()).toHaveLength(5);
});
