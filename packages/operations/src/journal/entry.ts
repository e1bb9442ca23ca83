import { Configuration, digest, formatIssues, type JournalEvent, type Observation } from '@kascade/api';

/** One thing read from the journal, on the bus or in a file. `where` is its line or its place in a stream. */
export type Entry = { where: string } & (
  | { type: 'event'; event: JournalEvent }
  | { type: 'configuration'; digest: string; configuration: Configuration }
  /** It cannot be read, or is missing. */
  | { type: 'damage'; problem: string }
  /** It can be read, and is not what was recorded. */
  | { type: 'tampering'; problem: string }
);

export function configurationEntry(where: string, hash: string, value: unknown): Entry {
  const { data, error } = Configuration.safeParse(value);
  if (error) return { where, type: 'damage', problem: formatIssues(error).slice(0, 300) };
  return digest(value) === hash
    ? { where, type: 'configuration', digest: hash, configuration: data }
    : { where, type: 'tampering', problem: `the configuration does not match its digest ${hash}` };
}

/** The Observation that an event is or carries. A routine Outcome has none. */
export function observationOf(event: JournalEvent): Observation | undefined {
  if (event.type === 'observation') return event;
  return (event.type === 'decision' ? event : event.decision)?.observation;
}
