import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serviceNames, waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { job, jobKind, Stage } from '../src/index.ts';
import { installStores, Plot } from '../src/plot.ts';

const servers = inject('servers');
let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(servers);
  await installStores(stage);
});
afterAll(() => stage.close());

const forcing = { syncOptions: ['Force=if-apply-failed-for-any-reason'] };

test('Delete=never and suspend void the prunes and re-creates that wait in the queue', async () => {
  const plots = await Promise.all([Plot.open(stage, forcing), Plot.open(stage, forcing)]);
  const [forbidden, suspended] = plots;
  await Promise.all(plots.flatMap((plot) => ['pruned', 'moved'].map((name) => plot.copy(plot.store(name)))));
  await Promise.all(plots.map((plot) => plot.counts({ synced: 2 })));
  await stage.stop('executor');
  for (const plot of plots) {
    await stage.source.delete(plot.store('pruned'));
    await stage.source.patch(plot.store('moved'), { spec: { zone: 'b' } });
  }
  for (const action of ['delete', 'update'])
    await expect.poll(() => stage.metric('policy', 'kascade_decisions_total', `"${action}"`)).toBeGreaterThan(1);

  await forbidden.configure({ syncOptions: [...forcing.syncOptions, 'Delete=never'] });
  await suspended.configure({ ...forcing, suspend: true });
  await stage.start('executor');
  await expect.poll(() => stage.metric('executor', 'kascade_steps_total', '"stale"')).toBeGreaterThanOrEqual(4);
  expect(await forbidden.fate(forbidden.store('pruned'))).toBe('retained');
  expect(await stage.source.event(forbidden.store('moved'), 'UpdateRefused')).toContain('Delete=never');
  for (const plot of plots)
    for (const name of ['pruned', 'moved']) expect(plot.sent('delete', plot.store(name))).toEqual([]);

  await suspended.configure(forcing);
  await stage.source.gone(suspended.store('pruned'));
  await stage.service.until(suspended.store('moved'), (it) => it.spec.zone === 'b');
});

test('an unchanged Job outlives a restart of every service, and a request to re-create', async () => {
  const plot = await Plot.open(stage, { syncOptions: ['Replace=always', 'Force=always'] }, [jobKind]);
  const source = job({ name: 'once', namespace: plot.name });
  const { uid } = (await plot.copy(source)).metadata;
  await Promise.all(serviceNames.map((service) => stage.stop(service)));
  await Promise.all(serviceNames.map((service) => stage.start(service)));
  await plot.copy(job({ name: 'later', namespace: plot.name }));
  await plot.counts({ synced: 2 });
  expect(await stage.request({ set: plot.name, replace: true, force: true })).toMatchObject({ total: 0 });
  expect((await stage.service.get(source))?.metadata.uid).toBe(uid);
});

test('a missing right is no refusal: it re-creates nothing', async () => {
  const missing = ['patch', 'update'];
  const plots = await Promise.all(missing.map(() => Plot.open(stage, forcing)));
  await Promise.all(plots.map((plot) => plot.copy(plot.store('db'))));

  const account = { name: 'limited', namespace: stage.agentNamespace };
  await stage.service.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: account });
  const grant = async (namespace, verbs) => {
    const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { name: 'limited', namespace } };
    await stage.service.apply({ ...role, rules: [{ apiGroups: ['*'], resources: ['*'], verbs }] });
    await stage.service.apply({
      ...role,
      kind: 'RoleBinding',
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'limited' },
      subjects: [{ kind: 'ServiceAccount', ...account }],
    });
  };
  await grant(stage.agentNamespace, ['*']);
  const verbs = ['get', 'create', 'delete', 'patch', 'update'];
  await Promise.all(
    plots.map((plot, index) =>
      grant(
        plot.name,
        verbs.filter((verb) => verb !== missing[index]),
      ),
    ),
  );
  const { stdout: token } = await stage.kubectl('service', ['create', 'token', 'limited', '-n', account.namespace]);
  const kubeconfig = join(servers.dir, `${stage.agent}-limited.kubeconfig`);
  const text = readFileSync(servers.service.agentKubeconfig, 'utf8');
  writeFileSync(kubeconfig, text.replace(servers.service.tokens.agent, token.trim()));
  await stage.stop('executor');
  await stage.start('executor', { env: { KASCADE_KUBECONFIG: kubeconfig } });

  for (const [index, plot] of plots.entries()) {
    const source = plot.store('db');
    const { uid } = (await stage.service.get(source)).metadata;
    await stage.source.patch(source, { spec: { zone: 'b' } });
    const failure = await waitFor('a failure', async () => (await stage.status(plot.name)).failures?.[0]);
    expect(failure.message).toContain(`cannot ${missing[index]} resource`);
    expect((await stage.service.get(source))?.metadata.uid).toBe(uid);
  }
});
