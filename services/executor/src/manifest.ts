import { basisOf, digest, linkKeys, type Marks, markKeys, type Place } from '@kascade/api';
import {
  authoredContentOf,
  CONTENT_MANAGER,
  type Content,
  contentForPut,
  desiredContent,
  FieldRecord,
  joinEntries,
  linkEntries,
  type MarkEntries,
  markEntries,
  nextRepairs,
  originalOf,
  ownedPart,
  type Pairing,
  unmutatedMark,
} from '@kascade/inventory';
import type { KubeObject, Manifest } from '@kascade/kube';
import { isWrittenFrom, selectingResource } from '@kascade/rules';
import { type Execution, required } from './execution.ts';
import { verifiedSource } from './guards/stale-step.ts';
import { mappedContent } from './mapping.ts';

/** What is sent to make or to update a copy. */
export interface Desired {
  content: Content;
  /** The content, with an address and the marks. */
  manifest: Manifest;
}

/** An existing copy, and what it is to become. */
export type Revision = Desired & Pairing;

/** Content with an address and Kascade's entries. */
export function manifestOf(
  kind: { apiVersion: string; kind: string },
  place: Place,
  content: Content,
  entries: MarkEntries,
): Manifest {
  const { labels, annotations } = joinEntries(content.metadata, entries) as Content['metadata'] & object;
  const metadata = { name: place.name, namespace: place.namespace || undefined, labels, annotations };
  return { ...content, apiVersion: kind.apiVersion, kind: kind.kind, metadata };
}

/** The source as the guards read it, with the entry of its set that selects it, for a copy at that place. */
export function originOf(execution: Execution, { as }: Place, copy?: KubeObject) {
  const { facts } = execution;
  const spec = execution.verified?.set?.spec;
  const resource = spec && selectingResource(spec, facts);
  return {
    kind: as ?? facts.object,
    sourceKind: facts.object,
    resource,
    source: verifiedSource(execution),
    mapped: mappedContent(execution, copy),
  };
}
type Origin = ReturnType<typeof originOf>;

/** The marks that say what a copy was written from. The digests are the watcher's, since it is what compares them. */
function provenanceOf(execution: Execution, origin: Origin, content: Content, original: Content): Partial<MarkEntries> {
  const { resource, source, mapped } = origin;
  const kind = execution.facts.object;
  const seen = required(execution.facts.source, 'source');
  const sent = digest(content);
  return {
    annotations: {
      [markKeys.digest]: seen.digest,
      [markKeys.storedDigest]: sent === seen.digest ? undefined : sent,
      [markKeys.authoredDigest]: seen.authored,
      [markKeys.mappedDigest]: execution.facts.mapped?.content,
      [markKeys.unmutated]: mapped && unmutatedMark(kind, authoredContentOf(kind, source), mapped),
      [markKeys.basis]: execution.facts.mapped?.basis ?? basisOf(kind, resource),
      [markKeys.fields]: FieldRecord.of(original).toString() || undefined,
    },
  };
}

function withMarks(
  execution: Execution,
  origin: Origin,
  { content, original }: { content: Content; original: Content },
  place: Place,
  marks: Marks,
  earlier?: KubeObject,
): Manifest {
  const { object, workspacePath } = execution.facts;
  // Operators that were written for api-syncagent read this.
  const path = (!marks.related && workspacePath) || earlier?.metadata.annotations?.[linkKeys.workspacePath];
  const annotations = { [linkKeys.workspacePath]: path };
  const link = linkEntries(execution.agent, object, place);
  const entries = joinEntries(link, markEntries(marks), provenanceOf(execution, origin, content, original), {
    annotations,
  });
  return manifestOf(origin.kind, place, content, entries);
}

/** A new copy. `replaced` is the one whose place it takes. */
export function newCopy(execution: Execution, place: Place, marks: Marks, replaced?: KubeObject): Desired {
  const origin = originOf(execution, place);
  const content = desiredContent(origin);
  return { content, manifest: withMarks(execution, origin, { content, original: content }, place, marks, replaced) };
}

export function revisionOf(execution: Execution, copy: KubeObject, marks: Marks): Revision {
  const seen = required(execution.facts.copy, 'copy');
  const pairing = { ...originOf(execution, seen.place, copy), copy };
  const content = desiredContent(pairing);
  const isRepair = seen.drifted && isWrittenFrom(required(execution.facts.source, 'source'), seen);
  const repairs = isRepair ? nextRepairs(content, copy, new Date()) : undefined;

  const manifest = withMarks(execution, pairing, { content, original: originalOf(pairing) }, seen.place, marks, copy);
  Object.assign(manifest.metadata.annotations ?? {}, { [markKeys.repairs]: repairs && JSON.stringify(repairs) });
  return { ...pairing, content, manifest };
}

/** Changes only that very object, as it was read. */
export const withPreconditions = (
  manifest: Manifest,
  { metadata: { uid, resourceVersion } }: KubeObject,
): Manifest => ({
  ...manifest,
  metadata: { ...manifest.metadata, uid, resourceVersion },
});

/** A PUT sends the whole object, so it must carry along what is the copy's own: its metadata, and filled-in fields. */
export function asPut(revision: Revision, options?: { additions: boolean }): Manifest {
  const { manifest, content, copy } = revision;
  const owned = ownedPart(copy, CONTENT_MANAGER).metadata as Content['metadata'];
  const merged = (field: 'labels' | 'annotations') => {
    const others = Object.entries(copy.metadata[field] ?? {}).filter(([key]) => owned?.[field]?.[key] === undefined);
    return { ...Object.fromEntries(others), ...manifest.metadata[field] };
  };
  const { finalizers, ownerReferences } = copy.metadata;
  const metadata = {
    ...manifest.metadata,
    labels: merged('labels'),
    annotations: merged('annotations'),
    finalizers,
    ownerReferences,
  };
  const body = contentForPut(content, revision, options);
  return withPreconditions({ ...manifest, ...body, metadata, status: copy.status }, copy);
}
