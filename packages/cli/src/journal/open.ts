import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { type Entry, readBus, readExport, type Selection, select, withReader } from '@kascade/operations/journal';
import { busOf, type JournalFlags } from './flags.ts';

/** `-` is standard input. */
async function* linesOf(path: string): AsyncGenerator<string> {
  const input = path === '-' ? process.stdin : createReadStream(path);
  try {
    yield* createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
  } catch (error) {
    throw new Error(`cannot read ${path}: ${(error as Error).message}`);
  }
}

/** Hands `use` the selected entries of a file or else of the bus, and when the journal begins if it has lost any. */
export function withJournal<T>(
  flags: JournalFlags & { file?: string },
  selection: Selection,
  use: (entries: AsyncIterable<Entry>, horizon?: string) => Promise<T>,
): Promise<T> {
  if (flags.file !== undefined) return use(select(readExport(linesOf(flags.file), flags.file), selection));
  return withReader(busOf(flags), async (reader) => use(readBus(reader, selection), await reader.horizon()));
}
