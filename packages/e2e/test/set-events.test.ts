import { afterAll, describe, expect, inject, test } from 'vitest';
import { configMapKind, databaseKind, Stage, secretKind, Tenant } from '../src/index.ts';

const stage = await Stage.open(inject('servers'), { env: { KASCADE_DELETION_BURST: '3' } });
afterAll(() => stage.close());

const eventOn = ({ namespace }: Tenant, reason: string) => stage.service.event(stage.set(namespace), reason);
const metricOf = ({ namespace }: Tenant, name: string, labels = '') =>
  stage.metric('watcher', `kascade_${name}`, `set="${namespace}"${labels}`);

describe.concurrent('a set tells', () => {
  test.for(['set', 'tenant'])("of a %s's budget, from its exhaustion to its renewal", async (scope, { expect }) => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([configMapKind], { deletionBudget: { max: 1, per: '1h', scope } });
    const [first, second] = ['first', 'second'].map((name) => tenant.configMap(name));
    await tenant.copied(first, second);
    await tenant.remove(first);
    await stage.source.delete(second);

    const budget = scope === 'set' ? "the set's deletion budget" : `budget of tenant ${tenant.namespace}`;
    const gauges = () => Promise.all(['exhausted_budgets', 'budget_holds'].map((name) => metricOf(tenant, name)));
    expect(await eventOn(tenant, 'BudgetExhausted')).toContain(budget);
    expect(await eventOn(tenant, 'CopiesHeld')).toContain('/second is held for prune');
    expect(await gauges()).toEqual([1, 1]);

    await stage.approve(second);
    expect(await eventOn(tenant, 'BudgetRenewed')).toContain(budget);
    await expect.poll(gauges).toEqual([0, 0]);
  });

  test('that it is not ready', async () => {
    const tenant = await Tenant.of(stage);
    await tenant.applySet([configMapKind]);
    expect(await metricOf(tenant, 'set_ready')).toBe(1);
    await tenant.applySet([configMapKind, { apiVersion: 'example.com/v1', kind: 'Mistyped' }]);
    expect(await eventOn(tenant, 'NotReady')).toMatch(/^KindMissing: .*Mistyped/);
    expect(await metricOf(tenant, 'set_ready')).toBe(0);
  });
});

test('scheduled deletions are told and count as a burst, and their wait feeds no other alert', async () => {
  const tenant = await Tenant.of(stage);
  const related = [{ name: 'password', origin: 'source', ...secretKind, reference: 'spec.password' }];
  const rules = [{ selector: { resourceTypes: ['Database'] }, gracePeriod: '2h' }];
  await tenant.applySet([{ ...databaseKind, related }], { garbageCollect: { rules } });
  // The Secret has no grace period of its own, and its source stays for somebody else's finalizer.
  const key = tenant.secret('key', { finalizers: ['example.com/other'] });
  const databases = ['a', 'b'].map((name) => tenant.database(name, { password: 'key' }));
  await tenant.copied(key, ...databases);
  await tenant.remove(...databases);
  await tenant.marked(key, 'scheduled');
  await stage.source.delete(key);

  expect(await eventOn(tenant, 'DeletionsScheduled')).toMatch(/Database \S+ goes at 20/);
  expect(await eventOn(tenant, 'DeletionBurst')).toContain('3 copies');
  expect(await metricOf(tenant, 'recent_deletions')).toBe(3);
  const secondsLeft = () => metricOf(tenant, 'next_grace_period_end_seconds');
  const atFirst = await secondsLeft();
  expect(atFirst).toBeGreaterThan(7000);
  await expect.poll(secondsLeft).toBeLessThan(atFirst - 2);

  const others = () =>
    Promise.all([
      ...['oldest_pending_deletion_seconds', 'watcher_backlog'].map((it) => stage.metric('watcher', `kascade_${it}`)),
      ...['held', 'hidden', 'stray'].map((standing) => metricOf(tenant, 'objects', `,standing="${standing}"`)),
      metricOf(tenant, 'failing_objects'),
    ]);
  await expect.poll(others).toEqual([0, 0, 0, 0, 0, 0]);
});
