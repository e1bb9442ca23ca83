import type { RetentionFlags } from '@kascade/runtime';
import { type NatsError, nanos, StoreCompression, type StreamConfig } from 'nats';
import type { Bus } from './bus.ts';
import { ifMissing } from './errors.ts';
import type { StreamName } from './subjects.ts';

export type WantedStream = Partial<StreamConfig> & { name: string; max_bytes: number };

const MIB = 2 ** 20;
/** Thousands of them. One that is dropped while it is still in use is stored again by the watcher. */
const CONFIGURATIONS_MAX_MIB = 64;

/** A server reserves each stream's `max_bytes` from its disk and its account's quota. A cluster has its own code for this. */
const lacksRoom = (error: NatsError) => /insufficient storage/.test(error.message);

/** From 2.10 on, a server compresses each block of a stream once it is full. For an older one the client throws. */
const canCompress = (version = '') => !/^2\.\d\./.test(version);

export function wantedStreams({ subjects, connection }: Bus, flags: RetentionFlags): WantedStream[] {
  const limits = {
    configurations: { max_msgs_per_subject: 1, max_bytes: CONFIGURATIONS_MAX_MIB * MIB },
    deletions: { max_age: nanos(flags.deletionsMaxAge), max_bytes: flags.deletionsMaxMib * MIB },
    journal: { max_age: nanos(flags.journalMaxAge), max_bytes: flags.journalMaxMib * MIB },
  };
  return (Object.keys(limits) as StreamName[]).map((stream) => ({
    ...limits[stream],
    name: subjects.stream(stream),
    subjects: [subjects.all(stream)],
    num_replicas: flags.natsReplicas,
    duplicate_window: nanos(1000),
    ...(canCompress(connection.info?.version) && { compression: StoreCompression.S2 }),
  }));
}

export const streamConfig = async ({ manager }: Bus, name: string): Promise<StreamConfig | undefined> =>
  (await manager.streams.info(name).catch(ifMissing('stream')))?.config;

/** Makes streams, with all their sizes halved until they fit: a short history is better than no work queue. */
export async function addStreams(bus: Bus, streams: WantedStream[], share = 1): Promise<void> {
  const sized = streams.map((it) => ({ ...it, max_bytes: Math.max(MIB, Math.floor(it.max_bytes * share)) }));
  try {
    for (const config of sized) {
      // An earlier round may have made it, too large to leave room for the others.
      if (await streamConfig(bus, config.name)) await bus.manager.streams.update(config.name, config);
      else await bus.manager.streams.add(config);
    }
  } catch (error) {
    if (!lacksRoom(error as NatsError) || sized.every(({ max_bytes }) => max_bytes === MIB)) throw error;
    await addStreams(bus, streams, share / 2);
  }
}

/** Brings a stream's limits up to date, in place. Without room for its new size, it keeps the size that it has. */
export async function updateStream({ manager }: Bus, wanted: WantedStream): Promise<void> {
  const { max_bytes: _, ...otherLimits } = wanted;
  await manager.streams.update(wanted.name, wanted).catch((error: NatsError) => {
    if (!lacksRoom(error)) throw error;
    return manager.streams.update(wanted.name, otherLimits);
  });
}
