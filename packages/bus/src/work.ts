import { once } from 'node:events';
import type { JournalEvent } from '@kascade/api';
import { Counter, Gauge, type Registry, type ServiceContext } from '@kascade/runtime';
import { createInbox, type Msg, nanos } from 'nats';
import type { Bus } from './bus.ts';
import { decodeEvent } from './codec.ts';
import { type Queue, queues } from './subjects.ts';
import { ACK_WAIT_MS } from './topology.ts';

type EventOf<Q extends Queue> = Extract<JournalEvent, { type: (typeof queues)[Q] }>;

const PULL_MS = 1000;

/**
 * Works off a queue, `concurrency` events at a time, until the signal aborts and the last one is finished.
 * An event whose handler throws is delivered again. One that cannot be read is set aside.
 *
 * It asks for exactly as many events as it has free slots. The client's own consumers either fetch ahead, which
 * keeps work from idle replicas, or subscribe anew for each batch.
 */
export async function work<Q extends Queue>(
  bus: Bus,
  { log, signal, registry }: ServiceContext,
  { queue, concurrency }: { queue: Q; concurrency: number },
  handle: (event: EventOf<Q>) => Promise<void>,
): Promise<void> {
  const { connection, subjects } = bus;
  const unreadable = exposeMetrics(bus, queue, registry);
  const inbox = createInbox(subjects.inbox(queue));
  const running = new Map<Msg, Promise<void>>();
  let asked = 0;
  let askedAt = 0;
  let pulling = false;

  const pull = () => {
    if (pulling) return;
    pulling = true;
    setImmediate(() => {
      pulling = false;
      // Every pull has expired by then, whether or not the server was there to say so.
      if (Date.now() - askedAt > PULL_MS * 1.5) asked = 0;
      const batch = concurrency - running.size - asked;
      if (signal.aborted || !bus.connected || batch <= 0 || batch < asked) return;
      asked += batch;
      askedAt = Date.now();
      const subject = `$JS.API.CONSUMER.MSG.NEXT.${subjects.stream('journal')}.${queue}`;
      connection.publish(subject, JSON.stringify({ batch, expires: nanos(PULL_MS) }), { reply: inbox });
    });
  };

  const process = async (message: Msg) => {
    const { event, problem = 'it is of another type' } = decodeEvent(message.string());
    if (event?.type === queues[queue]) return handle(event as EventOf<Q>);
    log.error({ subject: message.subject, problem }, 'an unreadable event is set aside');
    unreadable.inc();
    await bus.store(subjects.unreadable(), message.data);
  };

  const subscription = connection.subscribe(inbox, {
    callback: (error, message) => {
      if (error) return log.error({ error: error.message }, 'cannot take work from NATS');
      if (message.subject === inbox) {
        const unserved = Number(message.headers?.get('Nats-Pending-Messages'));
        if (!unserved) return;
        asked = Math.max(0, asked - unserved);
        return pull();
      }
      asked = Math.max(0, asked - 1);
      const done = process(message)
        .then(() => void message.respond('+ACK'))
        .catch((failure) =>
          log.warn({ subject: message.subject, error: failure.message }, 'an event will be delivered again'),
        )
        .finally(() => {
          running.delete(message);
          pull();
        });
      running.set(message, done);
    },
  });

  const timers = [
    setInterval(pull, PULL_MS / 4),
    setInterval(() => {
      for (const message of running.keys()) message.respond('+WPI');
    }, ACK_WAIT_MS / 3),
  ];
  pull();
  if (!signal.aborted) await once(signal, 'abort');
  if (bus.connected) await subscription.drain().catch(() => {});
  await Promise.all(running.values());
  for (const timer of timers) clearInterval(timer);
}

function exposeMetrics(bus: Bus, queue: Queue, registry: Registry): Counter {
  const registers = [registry];
  new Gauge({
    name: `kascade_${queue}_backlog`,
    help: `Events that wait for the ${queue} service, over all its replicas`,
    registers,
    async collect() {
      this.set(bus.connected ? await bus.backlog(queue).catch(() => Number.NaN) : Number.NaN);
    },
  });
  return new Counter({
    name: `kascade_${queue}_unreadable_events_total`,
    help: 'Events that were set aside',
    registers,
  });
}
