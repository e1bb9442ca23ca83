import { type JournalEvent, objectOf } from '@kascade/api';
import { splitName } from '../object-name.ts';
import { type Entry, observationOf } from './entry.ts';
import type { JournalFlags } from './flags.ts';
import { isSpellingOf } from './spelling.ts';

/** An object as the user named it. */
export interface Wanted {
  kind: string;
  name: string;
  /** Without one, any will do. A cluster-scoped object matches every namespace, as with kubectl. */
  namespace?: string;
  workspace?: string;
}

export interface Selection extends Pick<JournalFlags, 'namespace' | 'workspace' | 'set' | 'since' | 'until'> {
  object?: Wanted;
  follow?: boolean;
}

export function selectionOf(flags: JournalFlags & { follow?: boolean }, object?: string): Selection {
  const { namespace, workspace, set, since, until, follow } = flags;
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
