import { startAtRest, withPopulation } from './at-rest.ts';
import type { Measure } from './figure.ts';

const BREEDS = { unselected: 'unselected sources', strangers: 'objects of others on the service cluster' };

/** What the watcher keeps of objects that are none of its business. */
export const unselected: Measure = {
  sample: ({ size, onSample }) =>
    withPopulation(async (agent, population, emptyHeap) => {
      const [pairs, others] = [size(20_000), size(100_000)];
      let heap = emptyHeap;
      for (const [breed, count] of [
        ['pairs', pairs],
        ['unselected', others],
        ['strangers', others],
      ] as const) {
        await population.plant(breed, count);
        const before = heap;
        ({ heap } = await startAtRest(agent, pairs));
        onSample({ others, [breed]: (heap - before) / count });
      }
    }),
  figures: (median) =>
    Object.entries(BREEDS).map(([breed, words]) => ({
      measure: `Heap for each of ${median('others')} ${words}`,
      result: `${median(breed).toFixed(0)} B; a selected one ${median('pairs').toFixed(0)} B`,
      value: median(breed) / median('pairs'),
      target: { atMost: 0.1 },
    })),
};
