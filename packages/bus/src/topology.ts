import { repeat, type ServiceContext } from '@kascade/runtime';
import { AckPolicy, nanos } from 'nats';
import type { Bus } from './bus.ts';
import { ifMissing } from './errors.ts';
import { addStreams, streamConfig, updateStream, type WantedStream, wantedStreams } from './streams.ts';
import { type Queue, queues } from './subjects.ts';

/** An event whose worker has been silent for this long goes to another. */
export const ACK_WAIT_MS = 6000;

/** Makes the streams that are missing. With `update`, brings the others' limits up to date. */
async function ensureStreams(bus: Bus, { flags, log }: ServiceContext, update: boolean): Promise<void> {
  const streams = wantedStreams(bus, flags);
  const missing: WantedStream[] = [];
  for (const stream of streams) {
    if (!(await streamConfig(bus, stream.name))) missing.push(stream);
    else if (update) await updateStream(bus, stream);
  }
  await addStreams(bus, missing);
  for (const { name, max_bytes: wantedBytes } of update ? streams : missing) {
    const maxBytes = (await streamConfig(bus, name))?.max_bytes;
    if (maxBytes !== wantedBytes)
      log.warn({ stream: name, wantedBytes, maxBytes }, 'NATS has no room for all of a stream');
  }
}

async function ensureQueues({ manager, subjects }: Bus): Promise<void> {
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
export function maintainTopology(bus: Bus, context: ServiceContext): Promise<void> {
  const { log, signal, readyWhen } = context;
  let problem: string | undefined = 'making the streams';
  let updated = false;
  readyWhen(() => (bus.connected ? problem : 'NATS is gone'));
  const ensure = async () => {
    await ensureStreams(bus, context, !updated);
    await ensureQueues(bus);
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
