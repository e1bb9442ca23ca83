import { Bus } from '@kascade/bus';
import { waitFor } from '@kascade/sandbox';
import type { Random } from './random.ts';
import { AGENT } from './terms.ts';

const REMEMBERED = 5000;
const REPEATED = 500;

/** Overhears the agent's events, so as to publish some of them again: late, twice and out of order. */
export async function startEcho(natsUrl: string) {
  const bus = await Bus.connect({ agent: AGENT, natsUrl }, 'echo', -1);
  const heard: { subject: string; data: Uint8Array }[] = [];
  let count = 0;
  for (const stream of ['journal', 'deletions'] as const) {
    bus.connection.subscribe(bus.subjects.all(stream), {
      callback(error, message) {
        if (!error) heard[count++ % REMEMBERED] = { subject: message.subject, data: Buffer.from(message.data) };
      },
    });
  }
  return {
    /** Returns once the server has them. */
    async repeat(random: Random): Promise<void> {
      await waitFor('NATS to take the repeated events', async () => {
        for (const { subject, data } of random.shuffled(heard).slice(0, REPEATED))
          bus.connection.publish(subject, data);
        await bus.connection.flush();
        return true;
      });
    },
    close: () => bus.connection.close(),
  };
}
