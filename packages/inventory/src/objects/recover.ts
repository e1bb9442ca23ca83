import { type KindRef, kindKey, markKeys, PolicyInput, sourceKeys } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { type Content, ownedContentOf, strip } from './content.ts';
import { clipped, whole } from './depth.ts';
import { FieldRecord, rootField } from './field-record.ts';
import { filledInPaths } from './filled-in.ts';
import { readMark } from './marks.ts';
import { CONTENT_MANAGER, entriesOf, fieldSetOf, uncoveredPaths } from './ownership.ts';
import { isWithin, overlaps, type Path, valueAt, withoutPaths } from './paths.ts';
import { unmutated } from './unmutated.ts';

/** The largest parts of a value that none of these paths reaches. */
function pathsBeside(value: unknown, reached: Path[], parent: Path = []): Path[] {
  if (!reached.some((path) => overlaps(path, parent))) return [parent];
  if (reached.some((path) => isWithin(parent, path))) return [];
  return Object.entries(value as object).flatMap(([key, child]) =>
    pathsBeside(child, reached, [...parent, Array.isArray(value) ? Number(key) : key]),
  );
}

/** What the service cluster added: all that Kascade does not own, but for what it wrote and others have since edited. */
function addedPaths(copy: KubeObject, content: Content): Path[] {
  const foreign = uncoveredPaths(content, [{ '.': {}, ...fieldSetOf(entriesOf(copy, CONTENT_MANAGER)) }]);
  const written = FieldRecord.on(copy)?.writtenIn(rootField(content));
  if (!written) return foreign;
  const edited = written.map(({ path }) => path).filter((path) => foreign.some((it) => isWithin(path, it)));
  return foreign.flatMap((path) => pathsBeside(valueAt(content, path), edited, path));
}

/**
 * The inverse of `desiredContent`: what the source's author wrote, with the annotations that policy reads. A field
 * that was edited on the copy and not repaired has the copy's value, and a Job has no TTL. `kind` is the copy's.
 */
export function recoveredContent(kind: KindRef, given: KubeObject): Content {
  const copy = clipped(given);
  const all = strip(copy);
  // Without a record or an owner, as on an old copy that was restored from a backup, nothing tells who wrote what.
  const isKnown = FieldRecord.on(copy) !== undefined || Object.keys(ownedContentOf(copy)).length > 0;
  const added = isKnown ? addedPaths(copy, all) : [];
  const written = withoutPaths(all, [...added, ...filledInPaths(kindKey(kind), copy)]);
  const content = whole(unmutated(written, copy));

  const policy = readMark(PolicyInput, copy.metadata.annotations?.[markKeys.policy]);
  const settings = (['propagation', 'syncOptions', 'gracePeriod'] as const).flatMap((name) =>
    policy?.[name] === undefined ? [] : [[sourceKeys[name], policy[name]]],
  );
  if (settings.length === 0) return content;
  const annotations = { ...content.metadata?.annotations, ...Object.fromEntries(settings) };
  return { ...content, metadata: { ...content.metadata, annotations } };
}
