import { Gauge, type ServiceContext } from '@kascade/runtime';
import type { PassResult } from './reconciler.ts';

/** Returns the function that takes each pass's result, or `stalled` for one that could not be finished. */
export function exposeMetrics({ registry, unlabelled }: ServiceContext): (result: PassResult | 'stalled') => void {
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
  const stalled = new Gauge({
    name: 'kascade_publisher_stalled',
    help: '1 if the last pass could not be finished, as when the PublishedResources or the sets cannot be listed.',
    registers: [registry],
  });
  return (result) => {
    stalled.set(Number(result === 'stalled'));
    if (result === 'stalled') return;
    const { selected, failing } = result;
    count.set(selected.length);
    failures.reset();
    for (const name of selected) failures.set({ published_resource: name }, Number(failing.includes(name)));
  };
}
