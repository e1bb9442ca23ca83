import type { Decision } from '@kascade/api';
import { Bus, work } from '@kascade/bus';
import { connectSides } from '@kascade/inventory';
import { pause, type Service } from '@kascade/runtime';
import { createExecutor } from './carry-out.ts';

const PUBLISH_TRIES = 10;

/** Carries out Decisions, and publishes their Outcomes. It is the only writer of sources and copies. */
export const run: Service = async (context) => {
  const { flags, signal } = context;
  const carryOut = createExecutor(connectSides(flags), context);
  const bus = await Bus.join(context, 'executor');
  context.readyWhen(() => (bus.connected ? undefined : 'NATS is gone'));

  const handle = async (decision: Decision) => {
    const outcome = await carryOut(decision);
    // Carried out again, the step would only be found stale: this Outcome is the one record of it.
    for (let tries = 1; ; tries++) {
      try {
        return await bus.publish(outcome);
      } catch (error) {
        if (tries === PUBLISH_TRIES || signal.aborted) throw error;
        await pause(500, signal);
      }
    }
  };
  await work(bus, context, { queue: 'executor', concurrency: flags.concurrency }, handle);
  await bus.close();
};
