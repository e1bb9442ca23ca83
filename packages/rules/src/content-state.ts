import { basisOf, type Copy, type KindRef, type Resource, type Source } from '@kascade/api';

/** How a copy's content stands to its source's. */
export type ContentState =
  | 'current'
  /** A field that Kascade wrote was changed on the copy, and the set has that repaired. */
  | 'drifted'
  /** What the source's author wrote is not what the copy was written from. */
  | 'changed'
  /** It was written in another version of its kind, or under other settings. Whether the source changed is unknown. */
  | 'rebased'
  /** It was adopted, and has not been written since. */
  | 'unwritten';

/** A copy or an Observation from before the author's digest was taken has only the digest of all content. */
export const isWrittenFrom = (source: Source, copy: Copy): boolean =>
  copy.authored && source.authored ? copy.authored === source.authored : copy.digest === source.digest;

export function contentStateOf(
  kind: KindRef,
  resource: Resource | undefined,
  source: Source,
  copy: Copy,
): ContentState {
  if (!copy.digest) return 'unwritten';
  if (copy.basis && copy.basis !== basisOf(kind, resource)) return 'rebased';
  if (!isWrittenFrom(source, copy)) return 'changed';
  return copy.drifted && resource?.drift !== 'keep' ? 'drifted' : 'current';
}

/** The copy is to get other content than it was written with, which may come to a re-create. */
export const isOutdated = (state: ContentState): boolean => state !== 'current' && state !== 'drifted';
