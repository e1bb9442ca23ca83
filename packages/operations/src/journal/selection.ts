import { type JournalEvent, objectOf } from '@kascade/api';
import { z } from 'zod';
import { splitName } from '../names/object-name.ts';
import { isSpellingOf } from '../names/spelling.ts';
import { type Entry, observationOf } from './entry.ts';

/** An object as the user named it. */
const Wanted = z.object({
  kind: z.string(),
  name: z.string(),
  /** Without one, any will do. A cluster-scoped object matches every namespace, as with kubectl. */
  namespace: z.string().optional(),
  workspace: z.string().optional(),
});
export type Wanted = z.infer<typeof Wanted>;

/** A part of the journal. Times are in ms since the epoch. */
export const Selection = z.object({
  object: Wanted.optional(),
  namespace: z.string().optional(),
  workspace: z.string().optional(),
  set: z.string().optional(),
  since: z.number().optional(),
  until: z.number().optional(),
  follow: z.boolean().optional(),
});
export type Selection = z.infer<typeof Selection>;

/** `object` is a `KIND/NAME`. */
export function selectionOf(filters: Omit<Selection, 'object'>, object?: string): Selection {
  const { namespace, workspace, set, since, until, follow } = filters;
  if (since !== undefined && until !== undefined && since > until) throw new Error('--since is later than --until');
  if (object === undefined) return { namespace, workspace, set, since, until, follow };
  const { kind, name } = splitName(object);
  return { object: { kind, name, namespace, workspace }, set, since, until, follow };
}

export function isWantedWorkspace({ workspace }: { workspace?: string }, event: JournalEvent): boolean {
  const path = event.type === 'outcome' ? event.workspacePath : observationOf(event)?.facts.workspacePath;
  return !workspace || workspace === objectOf(event).workspace || workspace === path;
}

/** Everything but the time, which each reader applies in its own way. */
export function isSelected(selection: Selection, event: JournalEvent): boolean {
  const { object: wanted, namespace, set } = selection;
  const object = objectOf(event);
  if (set && set !== (event.type === 'decision' ? event.observation : event).set) return false;
  if (!wanted) return (!namespace || namespace === object.namespace) && isWantedWorkspace(selection, event);
  return (
    wanted.name === object.name &&
    (!wanted.namespace || !object.namespace || wanted.namespace === object.namespace) &&
    isSpellingOf(wanted.kind, object) &&
    isWantedWorkspace(wanted, event)
  );
}

/** For entries from a file. */
export async function* select(entries: AsyncIterable<Entry>, selection: Selection): AsyncGenerator<Entry> {
  const { since = 0, until = Number.POSITIVE_INFINITY } = selection;
  const isInTime = (at: number) => at >= since && at <= until;
  for await (const entry of entries) {
    if (entry.type !== 'event' || (isSelected(selection, entry.event) && isInTime(Date.parse(entry.event.at))))
      yield entry;
  }
}
