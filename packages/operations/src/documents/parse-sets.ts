import { CopySet, copySetKind } from '@kascade/api';
import { z } from 'zod';
import type { FileDocument } from './parse-documents.ts';

interface SetInFile extends Pick<FileDocument, 'at'> {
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
function parseSets(documents: FileDocument[], file: string): { sets: SetInFile[]; others: FileDocument[] } {
  const sets: SetInFile[] = [];
  const others: FileDocument[] = [];
  for (const document of documents) {
    if (String(document.value.kind).toLowerCase() !== copySetKind.kind.toLowerCase()) {
      others.push(document);
      continue;
    }
    const set = parseSet(document);
    if (sets.some((it) => it.set.metadata.name === set.metadata.name))
      throw new Error(`${document.at()}: a second CopySet named ${set.metadata.name}`);
    sets.push({ set, at: document.at });
  }
  if (sets.length === 0) throw new Error(`${file} holds no CopySet`);
  return { sets, others };
}

/** The one CopySet in a file, or of several the one with that name. */
export function parseOneSet(documents: FileDocument[], file: string, name: string | undefined): CopySet {
  const [found, ...more] = parseSets(documents, file).sets.filter(({ set }) => !name || set.metadata.name === name);
  if (!found) throw new Error(`${file} has no CopySet named ${name}`);
  if (more.length > 0) throw new Error(`${file} has several CopySets: choose one with --set`);
  return found.set;
}

/** The sets in a file for an agent, and a line for each other document. */
export function parseDrafts(
  documents: FileDocument[],
  file: string,
  agentNamespace: string,
): { drafts: CopySet[]; ignored: string[] } {
  const { sets, others } = parseSets(documents, file);
  for (const { set, at } of sets) {
    const { namespace = agentNamespace } = set.metadata;
    if (namespace !== agentNamespace)
      throw new Error(
        `${at(['metadata', 'namespace'])}: the agent reads sets in ${agentNamespace}, not in ${namespace}: change it, or pass --agent-namespace`,
      );
  }
  return {
    drafts: sets.map(({ set }) => set),
    ignored: others.map(({ value, at }) => `${at()}: this ${value.kind ?? 'document'} is not part of the plan`),
  };
}
