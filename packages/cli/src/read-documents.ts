import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { type FileDocument, parseDocuments } from '@kascade/operations/documents';

export const fileName = (path: string): string => (path === '-' ? 'standard input' : path);

/** The objects in a YAML or JSON file, or for `-` on standard input. There is at least one. */
export async function readDocuments(path: string): Promise<FileDocument[]> {
  const file = fileName(path);
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch((error: Error) => {
    throw new Error(`cannot read ${file}: ${error.message}`);
  });
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file} is not UTF-8 text: save it as UTF-8`);
  }
  const documents = parseDocuments(text, file);
  if (documents.length === 0) throw new Error(`${file} holds no document`);
  return documents;
}
