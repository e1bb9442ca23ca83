import { readBus, withReader } from './bus-journal.ts';
import type { Entry } from './entry.ts';
import { readExport } from './export-file.ts';
import { busOf, type JournalFlags } from './flags.ts';
import { type Selection, select } from './selection.ts';

/** Hands `use` the selected entries of a file or else of the bus, and when the journal begins if it has lost any. */
export function withJournal<T>(
  flags: JournalFlags & { file?: string },
  selection: Selection,
  use: (entries: AsyncIterable<Entry>, horizon?: string) => Promise<T>,
): Promise<T> {
  if (flags.file !== undefined) return use(select(readExport(flags.file), selection));
  return withReader(busOf(flags), async (reader) => use(readBus(reader, selection), await reader.horizon()));
}
