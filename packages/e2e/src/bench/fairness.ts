import { sourceKeys } from '@kascade/api';
import { Agent } from './agent.ts';
import { inParallel } from './bare.ts';
import type { Measure } from './figure.ts';
import { createSources, deleteSources, type Item } from './load.ts';
import { ITEMS, itemKind, type Site, withSite } from './site.ts';
import { timeMs, untilNoneLeft } from './timing.ts';

/** From a source's DELETE until a GET no longer finds it. */
const deletionMs = (site: Site, item: Item) =>
  timeMs(async () => {
    await deleteSources(site, [item]);
    const target = { ...itemKind, namespace: item.tenant.namespace, name: item.name };
    await untilNoneLeft(async () => ((await site.allSources.get(target)) ? 1 : 0));
  });

/** Gives a copy a dependent that never goes, so that its foreground deletion stays blocked. */
async function block({ clients }: Site, { tenant, name }: Item): Promise<void> {
  const { uid } = JSON.parse(await clients.service.send('GET', `${tenant.copies}/${name}`)).metadata;
  const metadata = {
    name,
    finalizers: ['example.com/slow'],
    ownerReferences: [{ ...itemKind, name, uid, blockOwnerDeletion: true }],
  };
  const configMaps = tenant.copies.replace(ITEMS, '/api/v1').replace(/items$/, 'configmaps');
  await clients.service.send('POST', configMaps, { apiVersion: 'v1', kind: 'ConfigMap', metadata });
}

/** Whether one deletion has to wait for others. */
export const fairness: Measure = {
  sample: ({ runs, size, onSample }) =>
    withSite({ tenants: 2 }, (site) =>
      Agent.use(site, async (agent) => {
        const [crowd, loner] = [site.tenants.slice(0, 1), site.tenants.slice(1)];
        const [queued, blocked] = [size(5000), size(1000)];
        await agent.suspend();
        const backlog = await createSources(site, queued, { tenants: crowd });
        const singles = await createSources(site, runs, { tenants: loner });
        await agent.drainCreationsMs(queued + runs);
        await agent.queueDeletions(backlog);
        await agent.resume();
        const started = performance.now();
        const beside = [];
        for (const item of singles) beside.push(await deletionMs(site, item));
        await agent.untilEmpty();
        const backlogMs = performance.now() - started;

        await agent.suspend();
        const stuck = await createSources(site, blocked, {
          tenants: crowd,
          annotations: { [sourceKeys.propagation]: 'foreground' },
        });
        const neighbours = await createSources(site, runs, { tenants: crowd });
        await agent.drainCreationsMs(blocked + runs);
        await inParallel(stuck, 16, (item) => block(site, item));
        await deleteSources(site, stuck);
        await untilNoneLeft(async () => blocked - (await agent.standing('deleting')));
        await untilNoneLeft(() => agent.stage.metric('watcher', 'kascade_watcher_backlog'));
        for (const [index, item] of neighbours.entries()) {
          const besideBlockedMs = await deletionMs(site, item);
          const stillBlocked = (await agent.copies()) - (runs - index - 1);
          if (stillBlocked !== blocked) throw new Error(`only ${stillBlocked} of ${blocked} deletions stayed blocked`);
          onSample({
            queued,
            blocked,
            backlogMs,
            besideQueuedMs: beside[index] ?? Number.NaN,
            besideBlockedMs,
          });
        }
      }),
    ),
  figures: (median) => [
    {
      measure: `One deletion beside ${median('queued')} queued, as a share of their time`,
      result: `${median('besideQueuedMs').toFixed(0)} ms; they take ${median('backlogMs').toFixed(0)} ms`,
      value: median('besideQueuedMs') / median('backlogMs'),
      target: { atMost: 0.05 },
    },
    {
      measure: `One deletion beside ${median('blocked')} blocked, in seconds`,
      result: `${median('besideBlockedMs').toFixed(0)} ms`,
      value: median('besideBlockedMs') / 1000,
      target: { atMost: 1 },
    },
  ],
};
