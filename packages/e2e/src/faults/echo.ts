import { setTimeout as sleep } from 'node:timers/promises';
import { Bus } from '@kascade/bus';
import { waitFor } from '@kascade/sandbox';
import type { Random } from './random.ts';
import { AGENT } from './terms.ts';

const REMEMBERED = 5000;
const REPEATED = 200;

/** Overhears the agent's events, so as to publish some of them again: late, twice and out of order. */
export async function startEcho(natsUrl: string) {
  const bus = await Bus.connect({ agent: AGENT, natsUrl }, 'echo', -1);
  const heard: { subject: string; text: string }[] = [];
  let count = 0;
  /** While events are doubled: those that have been, so that an echo is not echoed. */
  let doubled: Set<string> | undefined;
  for (const stream of ['journal', 'deletions'] as const) {
    bus.connection.subscribe(bus.subjects.all(stream), {
      callback(error, message) {
        if (error) return;
        const [subject, text] = [message.subject, message.string()];
        heard[count++ % REMEMBERED] = { subject, text };
        if (!doubled || doubled.has(text)) return;
        doubled.add(text);
        bus.connection.publish(subject, text);
      },
    });
  }
  return {
    /** Repeats old events. Then, for that long, doubles each new one, so that twins race each other. */
    async repeat(random: Random, ms: number): Promise<void> {
      await waitFor('NATS to take the repeated events', async () => {
        for (const { subject, text } of random.shuffled(heard).slice(0, REPEATED))
          bus.connection.publish(subject, text);
        await bus.connection.flush();
        return true;
      });
      doubled = new Set();
      await sleep(ms);
      doubled = undefined;
    },
    close: () => bus.connection.close(),
  };
}
