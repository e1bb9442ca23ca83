import { Gauge, type ServiceContext } from '@kascade/runtime';
import type { PassResult } from './reconciler.ts';

/** Returns the function that takes each pass's result. */
export function exposeMetrics({ registry, unlabelled }: ServiceContext): (result: PassResult) => void {
  const count = new Gauge({
    name: 'sync_agent_published_resource',
    help: 'Selected PublishedResources, under the name that api-syncagent gives this gauge.',
    registers: [unlabelled],
  });
  const failures = new Gauge({
    name: 'kascade_publisher_failing',
    help: '1 if a PublishedResource cannot be published, or its set cannot be kept.',
    labelNames: ['published_resource'],
    registers: [registry],
  });
  return ({ selected, failing }) => {
    count.set(selected.length);
    failures.reset();
    for (const name of selected) failures.set({ published_resource: name }, Number(failing.includes(name)));
  };
}
