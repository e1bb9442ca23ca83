import { z } from 'zod';
import { Decision } from './decision.ts';
import { ObjectRef } from './object-ref.ts';
import { envelope, Observation } from './observation.ts';

export const Result = z.enum([
  'done',
  /** The plan asked for no write. */
  'nothing',
  'held',
  /** The world or the configuration is no longer what the Decision saw. */
  'stale',
  /** A server said no. */
  'refused',
  /** A time-out, an outage, or missing rights. */
  'failed',
]);
export type Result = z.infer<typeof Result>;

/** One request to an API server, and its answer. `code` is 0 if none came. */
export const Call = z.object({
  side: z.enum(['source', 'service']),
  method: z.string(),
  resource: z.string(),
  dryRun: z.boolean().optional(),
  code: z.int(),
  ms: z.int(),
});
export type Call = z.infer<typeof Call>;

/** A name from outcome-codes.ts, with its data. Any name is read, since a later version may know more of them. */
const coded = z.object({ code: z.string(), data: z.record(z.string(), z.string()).optional() });

export const Outcome = z.object({
  type: z.literal('outcome'),
  ...envelope,
  startedAt: z.iso.datetime(),
  object: ObjectRef,
  workspacePath: z.string().optional(),
  set: z.string().optional(),
  request: z.string().optional(),
  /** The step's action, or `replace` or `recreate` where an update came to that. */
  action: z.string(),
  result: Result,
  ...coded.partial().shape,
  /** The step was done, but this part, which follows it, was not. */
  unfinished: coded.extend({ part: z.enum(['release', 'create', 'status']) }).optional(),
  /** Made from the codes and their data. Older Outcomes have no code, and only this. */
  message: z.string(),
  /** All that the watcher needs to know of the result. */
  next: z.enum(['settled', 'retry']),
  calls: z.array(Call),
  /** The resourceVersion that each side was left at, or null if it is gone: the watcher waits to see these. */
  left: z.object({ source: z.string().nullable().optional(), copy: z.string().nullable().optional() }),
  /** Present on the outcomes that are kept as deletion history, so that they stand on their own. */
  decision: Decision.optional(),
});
export type Outcome = z.infer<typeof Outcome>;

export const JournalEvent = z.discriminatedUnion('type', [Observation, Decision, Outcome]);
export type JournalEvent = z.infer<typeof JournalEvent>;

/** The object that an event is about. */
export function objectOf(event: JournalEvent): ObjectRef {
  if (event.type === 'outcome') return event.object;
  return (event.type === 'decision' ? event.observation : event).facts.object;
}
