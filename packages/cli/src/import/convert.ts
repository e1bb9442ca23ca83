import { CopySet, copySetKind, formatIssues } from '@kascade/api';
import type { FileDocument } from '@kascade/operations/documents';
import { z } from 'zod';
import { fromApplication } from './application.ts';
import { RenderedObject } from './application-schema.ts';
import type { Conversion, Remark } from './conversion.ts';
import { fromPublishedResource } from './published-resource.ts';

export interface Imported {
  source: object[];
  service: CopySet[];
  /** Each behind its file, line and field. */
  notes: string[];
}

const remarksOf = (issue: z.core.$ZodIssue): Remark[] =>
  issue.code === 'unrecognized_keys'
    ? issue.keys.map((key) => ({ path: [...issue.path, key], message: 'is no field that import knows' }))
    : [issue];

const formatIn =
  ({ at }: FileDocument) =>
  ({ path, message }: Remark) =>
    `${at(path)}: ${z.core.toDotPath(path)}: ${message}`;

const failure = (problems: string[]) => new Error(['nothing was imported:', ...problems].join('\n  '));

/** Each object with the document that it came from. */
function readRendered(documents: FileDocument[]): Map<RenderedObject, FileDocument> {
  const results = documents.map((document) => ({ document, ...RenderedObject.safeParse(document.value) }));
  const problems = results.flatMap(({ document, error }) => error?.issues.map(formatIn(document)) ?? []);
  if (problems.length > 0) throw failure(problems);
  return new Map(results.flatMap(({ data, document }) => (data ? [[data, document]] : [])));
}

/** Converts every document, or throws one error that names every field in the way. */
export function convert(documents: FileDocument[], agentNamespace: string, rendered?: FileDocument[]): Imported {
  const unused: Map<object, FileDocument> = readRendered(rendered ?? []);
  const origins = new Map<unknown, z.ZodType<Conversion>>([
    ['Application', fromApplication(rendered && ([...unused.keys()] as RenderedObject[]))],
    ['PublishedResource', fromPublishedResource(documents.map(({ value }) => value))],
  ]);
  const imported: Imported = { source: [], service: [], notes: [] };
  const problems: string[] = [];
  const publishes = documents.some(({ value }) => value.kind === 'PublishedResource');

  for (const document of documents) {
    const { value, at } = document;
    if (publishes && value.kind === 'CustomResourceDefinition') continue;
    const format = formatIn(document);
    const parsed = origins.get(value.kind)?.safeParse(value);
    if (!parsed) {
      problems.push(format({ path: ['kind'], message: 'must be Application (KubeVela) or PublishedResource' }));
      continue;
    }
    if (!parsed.success) {
      problems.push(...parsed.error.issues.flatMap(remarksOf).map(format));
      continue;
    }

    const { sources, notes, used = [], set: draft } = parsed.data;
    for (const object of used) unused.delete(object);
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
  if (problems.length > 0) throw failure(problems);
  const strangers = [...unused.values()].map(
    ({ at }) => `${at()}: is left out: its labels name none of the Applications`,
  );
  return { ...imported, notes: [...imported.notes, ...strangers] };
}
