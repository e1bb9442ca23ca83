import { markKeys } from '@kascade/api';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { agentDeletes, database, databaseKind, Stage, secret, secretKind, startProxy } from '../src/index.ts';

const servers = inject('servers');
const labels = { app: 'orders' };
const selector = { matchLabels: labels };
const keeping = { syncOptions: ['Prune=never'] };
let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(servers);
});
afterAll(() => stage.close());

function relating(namespace: string, entry: object) {
  const related = [{ name: 'password', origin: 'source', ...secretKind, ...entry }];
  return { resources: [{ ...databaseKind, namespaces: [namespace], related }] };
}

async function copied(...sources) {
  await Promise.all(sources.map(stage.source.apply));
  await Promise.all(sources.map((it) => stage.service.until(it)));
  return sources;
}

async function lose(...sources) {
  for (const it of sources) await stage.source.delete(it);
  for (const it of sources) await stage.source.gone(it);
}

const restore = (set: string, ...args: string[]) => stage.kascade(['restore', '--set', set, '--all', '--yes', ...args]);
const inState = (copy, state) => stage.service.until(copy, (it) => it.metadata.labels?.[markKeys.stateLabel] === state);

/** What the agent has deleted by the time it has copied a later object. */
async function deletedIn(namespace: string) {
  await copied(database({ name: 'later', namespace }));
  return agentDeletes(servers.service, namespace);
}

describe.concurrent('restore keeps a related copy', () => {
  test('whose source is back before the primary that comes to refer to it', async ({ onTestFinished }) => {
    const namespace = await stage.namespace();
    const resources = [databaseKind, secretKind].map((kind) => ({ ...kind, namespaces: [namespace] }));
    await stage.applySet(namespace, { resources, ...keeping });
    const sources = await copied(database({ name: 'orders', namespace }), secret({ name: 'key', namespace, labels }));
    await lose(...sources);
    await stage.applySet(namespace, relating(namespace, { selector }));

    const proxy = await startProxy(servers.source, servers);
    onTestFinished(() => proxy.close());
    proxy.intercept(({ method, url }) =>
      method === 'PATCH' && url.includes('/databases/') ? { status: 403 } : undefined,
    );
    expect(await restore(namespace, '--source-kubeconfig', proxy.kubeconfig)).toMatchObject({ code: 2 });
    expect(await restore(namespace)).toMatchObject({ code: 0 });
    for (const it of sources) await inState(it, undefined);
    expect(await deletedIn(namespace)).toEqual([]);
  });

  test('that its primary named in a status, which the new source lacks', async () => {
    const namespace = await stage.namespace();
    await stage.applySet(namespace, {
      ...relating(namespace, { path: 'status.secret' }),
      garbageCollect: { rules: [{ selector: { resourceTypes: ['Database'] }, gracePeriod: '1h' }] },
    });
    const [orders] = await copied(database({ name: 'orders', namespace }));
    for (const side of [stage.source, stage.service]) await side.patch(orders, { status: { secret: 'key' } }, 'status');
    const [key] = await copied(secret({ name: 'key', namespace }));
    await stage.service.until(orders, ({ metadata }) => metadata.annotations?.[markKeys.uses]);
    await lose(orders);
    await inState(key, 'scheduled');

    expect(await restore(namespace)).toMatchObject({ code: 0 });
    for (const it of [orders, key]) await inState(it, undefined);
    expect(await deletedIn(namespace)).toEqual([]);
  });

  test('as a stray while its new source lacks the labels that relate it', async () => {
    const namespace = await stage.namespace();
    const spec = relating(namespace, { selector });
    await stage.applySet(namespace, { ...spec, ...keeping });
    const [orders, key] = await copied(
      database({ name: 'orders', namespace }),
      secret({ name: 'key', namespace, labels }),
    );
    await lose(orders, key);
    await stage.applySet(namespace, spec);
    await stage.service.patch(key, { metadata: { labels: { app: 'rescued' } } });

    expect(await restore(namespace)).toMatchObject({ code: 0 });
    await inState(orders, undefined);
    expect(await deletedIn(namespace)).toEqual([]);
    await inState(key, 'stray');
    await stage.source.patch(key, { metadata: { labels } });
    await inState(key, undefined);
  });
});
