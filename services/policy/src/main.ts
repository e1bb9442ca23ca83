import { Bus, maintainTopology, work } from '@kascade/bus';
import type { Service } from '@kascade/runtime';
import { answerObservations } from './answer.ts';

const CONCURRENCY = 256;

/** Observation in, Decision out. It holds no credentials but those for NATS. */
export const run: Service = async (context) => {
  const bus = await Bus.join(context, 'policy');
  await Promise.all([
    maintainTopology(bus, context),
    work(bus, context, { queue: 'policy', concurrency: CONCURRENCY }, answerObservations(bus, context)),
  ]);
  await bus.close();
};
