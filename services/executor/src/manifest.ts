import { kindKey, linkKeys, type Marks, markKeys, type Place } from '@kascade/api';
import {
  CONTENT_MANAGER,
  type Content,
  contentToWrite,
  generatedPaths,
  joinEntries,
  linkEntries,
  type MarkEntries,
  markEntries,
  ownedPart,
  SYNCAGENT_MANAGER,
  valueAt,
  withField,
} from '@kascade/inventory';
import type { KubeObject, Manifest } from '@kascade/kube';
import { type Execution, required } from './execution.ts';
import { verifiedSource } from './guards/stale-step.ts';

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

/** The copy as it should be. `existing` is the copy that it updates or replaces. */
export function desiredCopy(execution: Execution, place: Place, marks: Marks, existing?: KubeObject): Manifest {
  const { object, source } = execution.facts;
  const annotations = {
    [markKeys.digest]: required(source, 'source').digest,
    // api-syncagent wrote this on an adopted copy, and operators may read it.
    [linkKeys.workspacePath]: existing?.metadata.annotations?.[linkKeys.workspacePath],
  };
  const entries = joinEntries(linkEntries(execution.agent, object, place), markEntries(marks), { annotations });
  return manifestOf(object, place, contentToWrite(kindKey(object), verifiedSource(execution)), entries);
}

/** Changes only that very object, as it was read. */
export const withPreconditions = (
  manifest: Manifest,
  { metadata: { uid, resourceVersion } }: KubeObject,
): Manifest => ({
  ...manifest,
  metadata: { ...manifest.metadata, uid, resourceVersion },
});

/** A PUT sends the whole object, so it must carry along what is the copy's own: others' metadata, and generated fields. */
export function asReplacement(manifest: Manifest, existing: KubeObject): Manifest {
  const owned = ownedPart(existing, CONTENT_MANAGER, SYNCAGENT_MANAGER).metadata as Content['metadata'];
  const merged = (field: 'labels' | 'annotations') => {
    const others = Object.entries(existing.metadata[field] ?? {}).filter(
      ([key]) => owned?.[field]?.[key] === undefined,
    );
    return { ...Object.fromEntries(others), ...manifest.metadata[field] };
  };
  const { finalizers, ownerReferences } = existing.metadata;
  const metadata = {
    ...manifest.metadata,
    labels: merged('labels'),
    annotations: merged('annotations'),
    finalizers,
    ownerReferences,
  };
  // A Service's server keeps its own allocations through a PUT, and knows which of them the new type still needs.
  const generated = kindKey(manifest) === 'Service' ? [] : generatedPaths(kindKey(manifest), existing);
  return generated.reduce(
    (result, path) => withField(result, path, valueAt(result, path) ?? valueAt(existing, path)),
    withPreconditions({ ...manifest, metadata, status: existing.status }, existing),
  );
}
