import { CopySet, copySetKind, formatIssues } from '@kascade/api';
import type { FileDocument } from '@kascade/operations/documents';
import { z } from 'zod';
import { FromApplication } from './application.ts';
import type { Conversion, Remark } from './conversion.ts';
import { FromPublishedResource } from './published-resource.ts';

export interface Imported {
  source: object[];
  service: CopySet[];
  /** Each behind its file, line and field. */
  notes: string[];
}

const origins = new Map<unknown, z.ZodType<Conversion>>([
  ['Application', FromApplication],
  ['PublishedResource', FromPublishedResource],
]);

const remarksOf = (issue: z.core.$ZodIssue): Remark[] =>
  issue.code === 'unrecognized_keys'
    ? issue.keys.map((key) => ({ path: [...issue.path, key], message: 'is no field that import knows' }))
    : [issue];

/** Converts every document, or throws one error that names every field in the way. */
export function convert(documents: FileDocument[], agentNamespace: string): Imported {
  const imported: Imported = { source: [], service: [], notes: [] };
  const problems: string[] = [];

  for (const { value, at } of documents) {
    const format = ({ path, message }: Remark) => `${at(path)}: ${z.core.toDotPath(path)}: ${message}`;
    const parsed = origins.get(value.kind)?.safeParse(value);
    if (!parsed) {
      problems.push(format({ path: ['kind'], message: 'must be Application (KubeVela) or PublishedResource' }));
      continue;
    }
    if (!parsed.success) {
      problems.push(...parsed.error.issues.flatMap(remarksOf).map(format));
      continue;
    }

    const { sources, notes, set: draft } = parsed.data;
    const { name, spec } = draft;
    const set = CopySet.safeParse({ ...copySetKind, metadata: { name, namespace: agentNamespace }, spec });
    if (!set.success) {
      problems.push(`${at()}: its CopySet ${name} would be invalid: ${formatIssues(set.error)}`);
    } else if (imported.service.some(({ metadata }) => metadata.name === name)) {
      problems.push(format({ path: ['metadata', 'name'], message: `an earlier document gives the CopySet ${name}` }));
    } else {
      imported.source.push(...sources);
      imported.service.push(set.data);
      imported.notes.push(...notes.map(format));
    }
  }
  if (problems.length > 0) throw new Error(['nothing was imported:', ...problems].join('\n  '));
  return imported;
}
