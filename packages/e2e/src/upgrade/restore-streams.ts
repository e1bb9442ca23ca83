import type { Bus } from '@kascade/bus';
import type { RecordedStream } from './recording.ts';

const messagesOf = ({ messages }: RecordedStream, filter: string) =>
  messages.filter(({ subject }) => subject.startsWith(filter.replace(/>$/, '')));

/** The ids of the events that waited in a queue. */
export const queuedIds = (streams: RecordedStream[]): string[] =>
  streams.flatMap((stream) =>
    stream.consumers.flatMap(({ config, queued }) => {
      const messages = messagesOf(stream, config.filter_subject);
      return messages.slice(messages.length - queued).map(({ text }) => JSON.parse(text).id);
    }),
  );

/**
 * Makes the streams again, with each consumer where it stood. History keeps its recorded bytes. The events of a queued
 * pass go through `retarget`, since they must name the restored objects.
 */
export async function restoreStreams(
  { connection, manager }: Bus,
  streams: RecordedStream[],
  retarget: (text: string) => string,
): Promise<void> {
  const waiting = queuedIds(streams);
  const jetstream = connection.jetstream();
  for (const stream of streams) {
    const { name } = stream.config;
    await manager.streams.add(stream.config);
    for (const { subject, text } of stream.messages)
      await jetstream.publish(subject, waiting.includes(JSON.parse(text).id) ? retarget(text) : text);

    for (const { config, queued } of stream.consumers) {
      const added = await manager.consumers.add(name, config);
      const consumer = await jetstream.consumers.get(name, added.name);
      const done = await consumer.fetch({ max_messages: added.num_pending - queued });
      for await (const message of done) await message.ackAck();
    }
  }
}
