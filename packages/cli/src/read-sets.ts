import { CopySet, copySetKind } from '@kascade/api';
import { z } from 'zod';
import { type FileDocument, fileName, readDocuments } from './read-documents.ts';

export interface SetInFile extends Pick<FileDocument, 'at'> {
  set: CopySet;
}

function parseSet({ value, at }: FileDocument): CopySet {
  const { data, error } = CopySet.safeParse(value);
  if (data) return data;
  const lines = error.issues.map((issue) => {
    const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return `${at(path)}: ${z.core.toDotPath(path)}: ${issue.message}`;
  });
  throw new Error(lines.join('\n'));
}

/** The CopySets in a file, of which there is at least one, and its other documents. */
export async function readSets(path: string): Promise<{ sets: SetInFile[]; others: FileDocument[] }> {
  const sets: SetInFile[] = [];
  const others: FileDocument[] = [];
  for (const document of await readDocuments(path)) {
    if (String(document.value.kind).toLowerCase() !== copySetKind.kind.toLowerCase()) {
      others.push(document);
      continue;
    }
    const set = parseSet(document);
    if (sets.some((it) => it.set.metadata.name === set.metadata.name))
      throw new Error(`${document.at()}: a second CopySet named ${set.metadata.name}`);
    sets.push({ set, at: document.at });
  }
  if (sets.length === 0) throw new Error(`${fileName(path)} holds no CopySet`);
  return { sets, others };
}

/** The one CopySet in a file, or of several the one with that name. */
export async function readSet(path: string, name: string | undefined): Promise<CopySet> {
  const [found, ...more] = (await readSets(path)).sets.filter(({ set }) => !name || set.metadata.name === name);
  if (!found) throw new Error(`${fileName(path)} has no CopySet named ${name}`);
  if (more.length > 0) throw new Error(`${fileName(path)} has several CopySets: choose one with --set`);
  return found.set;
}
