import { digest, linkKeys, markKeys, WORKSPACE_ANNOTATION } from '@kascade/api';
import { type Fields, isFields, type KubeObject } from '@kascade/kube';
import { clipped, whole } from './depth.ts';
import { generatedPaths } from './generated.ts';
import { CONTENT_MANAGER, ownedPart } from './ownership.ts';
import { type Path, withField } from './paths.ts';

/** What a copy shares with its source. */
export interface Content extends Fields {
  metadata?: { labels?: Record<string, string>; annotations?: Record<string, string> };
}

/** Keys that no tenant may put on a copy, and keys that only mean something where they were written. */
const RESERVED_KEY = /^([^/]*\.)?(kascade\.dev|syncagent\.kcp\.io|internal\.apis\.kcp\.io)\//i;
const LOCAL_KEYS = new Set([WORKSPACE_ANNOTATION, 'kubectl.kubernetes.io/last-applied-configuration']);

const isReservedKey = (key: string): boolean => RESERVED_KEY.test(key) || LOCAL_KEYS.has(key);

function withoutReserved(entries: Record<string, string> | undefined): Record<string, string> | undefined {
  let kept: Record<string, string> | undefined;
  for (const key in entries) {
    if (isReservedKey(key)) continue;
    kept ??= {};
    kept[key] = entries[key] as string;
  }
  return kept;
}

/** An object less its address, its status, and the metadata that no copy shares. */
export function strip({ apiVersion: _version, kind: _kind, status: _status, metadata, ...body }: Fields): Content {
  const written = (metadata ?? {}) as NonNullable<Content['metadata']>;
  const labels = withoutReserved(written.labels);
  const annotations = withoutReserved(written.annotations);
  return labels || annotations
    ? { ...body, metadata: { ...(labels && { labels }), ...(annotations && { annotations }) } }
    : body;
}

const MARKS: string[] = [...Object.values(linkKeys), ...Object.values(markKeys)];

/** Guarantee 6. A controller puts a template's metadata on the objects that it makes, where a link would be believed. */
function marksInTemplates(value: object, field?: string): Path[] {
  const found: Path[] = [];
  for (const key in value) {
    const child: unknown = value[key as keyof object];
    if (typeof child !== 'object' || child === null) continue;
    const isEntries = field === 'metadata' && (key === 'labels' || key === 'annotations') && isFields(child);
    const below = isEntries ? MARKS.filter((it) => it in child).map((it) => [it]) : marksInTemplates(child, key);
    for (const path of below) found.push([Array.isArray(value) ? Number(key) : key, ...path]);
  }
  return found;
}

const without = (content: Content, paths: Path[]): Content =>
  paths.reduce((result, path) => withField(result, path, undefined), content);

/** All of an object that may go on a copy, whoever wrote it. `kind` is a kind's key, such as `Job.batch`. */
export function portableContentOf(kind: string, object: KubeObject): Content {
  // With its TTL, a finished Job's copy would vanish and be run again.
  const ttl = kind === 'Job.batch' ? [['spec', 'ttlSecondsAfterFinished']] : [];
  const stripped = strip(object);
  return without(stripped, [...ttl, ...marksInTemplates(stripped)]);
}

/**
 * An object with what its server and controllers filled in. That is what is sent back of a related object, and what
 * the mark `kascade.dev/digest` and the ids of holds rest on: never change what it holds.
 */
export const contentOf = (kind: string, object: KubeObject, portable = portableContentOf(kind, object)): Content =>
  without(portable, generatedPaths(kind, object));

/** As {@link contentOf}, for a write: it throws unless the content is whole. */
export const contentToWrite = (kind: string, object: KubeObject): Content => whole(contentOf(kind, clipped(object)));

/** What Kascade wrote on a copy, as far as nobody has changed it since. */
export const ownedContentOf = (copy: KubeObject): Content => strip(ownedPart(copy, CONTENT_MANAGER));

/**
 * The digest of the fields of a copy that Kascade owns. Whoever changes or removes one takes it out of Kascade's
 * managedFields entry, so this changes on drift, and not when defaults or others' fields are added.
 */
export const ownedDigestOf = (copy: KubeObject): string => digest(ownedContentOf(copy));
