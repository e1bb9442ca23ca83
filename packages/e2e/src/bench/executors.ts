import { setTimeout as sleep } from 'node:timers/promises';
import { startProxy } from '../proxy.ts';
import { Agent } from './agent.ts';
import type { Measure } from './figure.ts';
import { createSources } from './load.ts';
import { withSite } from './site.ts';

const ADDED_MS = 50;
/** Low enough that three executors leave two cores idle for part of the time. */
const CONCURRENCY = 4;

/** Three executors against one, where the API's latency is the limit and not the machine. */
export const executors: Measure = {
  sample: ({ runs, size, onSample }) =>
    withSite({ tenants: 10 }, async (site) => {
      const { servers } = site;
      const [source, service] = [await startProxy(servers.source, servers), await startProxy(servers.service, servers)];
      const env = {
        KASCADE_SOURCE_KUBECONFIG: source.kubeconfig,
        KASCADE_KUBECONFIG: service.kubeconfig,
        KASCADE_CONCURRENCY: String(CONCURRENCY),
      };
      const delay = (on: boolean) => {
        for (const proxy of [source, service]) proxy.intercept(on ? () => sleep(ADDED_MS, undefined) : undefined);
      };
      const rateWith = (replicas: number) =>
        Agent.use(
          site,
          async (agent) => {
            const count = size(250) * replicas;
            for (let index = 0; index < replicas; index++)
              await agent.stage.start('executor', { name: `executor-${index}`, env });
            delay(false);
            await agent.suspend();
            const items = await createSources(site, count);
            await agent.drainCreationsMs(count);
            await agent.queueDeletions(items);
            delay(true);
            return (count / (await agent.drainDeletionsMs())) * 1000;
          },
          { services: ['watcher', 'policy'] },
        );
      try {
        for (let run = 0; run < runs; run++) onSample({ one: await rateWith(1), three: await rateWith(3) });
      } finally {
        await Promise.all([source.close(), service.close()]);
      }
    }),
  figures: (median) => [
    {
      measure: 'Three executors against one',
      result: `${median('three').toFixed(0)}/s; ${median('one').toFixed(0)}/s`,
      value: median('three') / median('one'),
      target: { atLeast: 2.5 },
    },
  ],
};
