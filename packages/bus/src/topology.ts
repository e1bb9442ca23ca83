import { type RetentionFlags, repeat, type ServiceContext } from '@kascade/runtime';
import { AckPolicy, nanos, type StreamConfig } from 'nats';
import type { Bus } from './bus.ts';
import { ifMissing } from './errors.ts';
import { type Queue, queues, type StreamName } from './subjects.ts';

/** An event whose worker has been silent for this long goes to another. */
export const ACK_WAIT_MS = 6000;

const MIB = 2 ** 20;

/** Makes the agent's streams and queues if they are missing. With `update`, brings existing streams' limits up to date. */
async function ensureTopology({ manager, subjects }: Bus, flags: RetentionFlags, update = true): Promise<void> {
  const limits: Record<StreamName, Partial<StreamConfig>> = {
    configurations: { max_msgs_per_subject: 1 },
    deletions: { max_age: nanos(flags.deletionsMaxAge), max_bytes: flags.deletionsMaxMib * MIB },
    journal: { max_age: nanos(flags.journalMaxAge), max_bytes: flags.journalMaxMib * MIB },
  };
  for (const stream of Object.keys(limits) as StreamName[]) {
    const name = subjects.stream(stream);
    const config = {
      ...limits[stream],
      subjects: [subjects.all(stream)],
      num_replicas: flags.natsReplicas,
      duplicate_window: nanos(1000),
    };
    if (!(await manager.streams.info(name).catch(ifMissing('stream')))) await manager.streams.add({ name, ...config });
    else if (update) await manager.streams.update(name, config);
  }
  const journal = subjects.stream('journal');
  for (const queue of Object.keys(queues) as Queue[]) {
    if (await manager.consumers.info(journal, queue).catch(ifMissing('consumer'))) continue;
    await manager.consumers.add(journal, {
      durable_name: queue,
      filter_subject: subjects.ofType('journal', queues[queue]),
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_WAIT_MS),
      max_ack_pending: 10_000,
      // The watcher observes the object again, so an event that keeps failing can be let go.
      max_deliver: 5,
    });
  }
}

/**
 * Keeps the topology in place, also across a wipe. Only the policy service does this: whoever may configure a
 * stream can make it publish on any subject, and so forge a Decision.
 */
export function maintainTopology(bus: Bus, { flags, log, signal, readyWhen }: ServiceContext): Promise<void> {
  let problem: string | undefined = 'making the streams';
  let updated = false;
  readyWhen(() => (bus.connected ? problem : 'NATS is gone'));
  const ensure = async () => {
    await ensureTopology(bus, flags, !updated);
    updated = true;
    problem = undefined;
  };
  const onError = (error: Error) => {
    problem = `cannot make the streams: ${error.message}`;
    log.warn({ error: error.message }, 'cannot make the streams');
  };
  bus.on('reconnect', () => ensure().catch(onError));
  return repeat(3000, signal, ensure, onError);
}
