import { CopySet, copySetKind, formatIssues } from '@kascade/api';
import { readDocuments } from '../read-documents.ts';

/** The one CopySet in a file, or of several the one with that name. */
export async function readSet(path: string, name: string | undefined): Promise<CopySet> {
  const sets = (await readDocuments(path))
    .filter(({ value }) => String(value.kind).toLowerCase() === copySetKind.kind.toLowerCase())
    .map(({ value, at }) => {
      const { data, error } = CopySet.safeParse(value);
      if (error) throw new Error(`${at(error.issues[0]?.path)}: ${formatIssues(error)}`);
      return data;
    });
  const [set, ...others] = sets.filter(({ metadata }) => !name || metadata.name === name);
  if (!set) throw new Error(`${path} has no CopySet${name ? ` named ${name}` : ''}`);
  if (others.length > 0) throw new Error(`${path} has several CopySets: choose one with --set`);
  return set;
}
