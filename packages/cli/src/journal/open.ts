import { createReadStream } from 'node:fs';
import { type Entry, readBus, readExport, type Selection, select, withReader } from '@kascade/operations/journal';
import { busOf, type JournalFlags } from './flags.ts';

/** Not readline, which also ends a line at U+2028 and U+2029: a JSON string may hold those. */
async function* splitLines(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    yield* lines;
  }
  if (rest) yield rest;
}

/** `-` is standard input. */
async function* linesOf(path: string): AsyncGenerator<string> {
  const input = path === '-' ? process.stdin : createReadStream(path);
  try {
    yield* splitLines(input.setEncoding('utf8'));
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
