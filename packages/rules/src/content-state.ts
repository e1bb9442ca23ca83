import { basisOf, type Copy, type KindRef, kindKey, type Mapped, type Resource, type Source } from '@kascade/api';

/** How a copy's content stands to its source's. */
export type ContentState =
  | 'current'
  /** A field that Kascade wrote was changed on the copy, and the set has that repaired. */
  | 'drifted'
  /** What the source's author wrote is not what the copy was written from. */
  | 'changed'
  /** It was written in another version of its kind, or under other settings. Whether the source changed is unknown. */
  | 'rebased'
  /** Its mapping gives other content, from something that the author did not write. */
  | 'remapped'
  /** Its entry names another kind for it now. */
  | 'other-kind'
  /** It was adopted, and has not been written since. */
  | 'unwritten';

/** A copy or an Observation from before the author's digest was taken has only the digest of all content. */
export const isWrittenFrom = (source: Source, copy: Copy): boolean =>
  copy.authored && source.authored ? copy.authored === source.authored : copy.digest === source.digest;

/** The kind that a source's copy should have. */
export const wantedKindOf = (kind: KindRef, resource: Resource | undefined, mapped: Mapped | undefined): KindRef =>
  mapped?.as ?? resource?.copyAs ?? kind;

export const hasKind = (copy: Copy, source: KindRef, wanted: KindRef): boolean =>
  kindKey(copy.place.as ?? source) === kindKey(wanted);

export function contentStateOf(
  kind: KindRef,
  resource: Resource | undefined,
  source: Source,
  copy: Copy,
  mapped?: Mapped,
): ContentState {
  if (!hasKind(copy, kind, wantedKindOf(kind, resource, mapped))) return 'other-kind';
  if (!copy.digest) return 'unwritten';
  if (copy.basis && copy.basis !== (mapped?.basis ?? basisOf(kind, resource))) return 'rebased';
  if (!isWrittenFrom(source, copy)) return 'changed';
  if (mapped?.content && mapped.content !== copy.mapped) return 'remapped';
  return copy.drifted && resource?.drift !== 'keep' ? 'drifted' : 'current';
}

/** The copy is to get other content than it was written with, which may come to a re-create. */
export const isOutdated = (state: ContentState): boolean => state !== 'current' && state !== 'drifted';

/** Guarantee 4: nothing says that the source's author is behind the difference. */
export const isUnasked = (state: ContentState): state is 'rebased' | 'remapped' | 'other-kind' =>
  state === 'rebased' || state === 'remapped' || state === 'other-kind';
