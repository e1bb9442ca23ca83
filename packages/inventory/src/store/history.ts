import type { Copy, Source, Use } from '@kascade/api';

const OUTRUN_MS = 1000;

/** What the watches have shown of a pair over time, beyond how it is now. */
export interface History {
  /** A copy should be there: one was seen, and Kascade has not deleted it. */
  readonly hadCopy?: boolean;
  /** What the copy used when it went, for the next copy of the same source. */
  readonly formerUses?: Use[];
  /** This source came without a copy, and has never had the finalizer. */
  readonly isNew?: boolean;
  /** When such a source got the finalizer. */
  readonly finalizedAt?: number;
  /**
   * The source was deleted, though no deletionTimestamp was seen. A server that has read an object without finalizers
   * removes it outright, even if a finalizer lands in between. The sign is a source that leaves the watch with its first
   * finalizer still on, a moment after it got it.
   */
  readonly deletedOutright?: boolean;
}

interface Before {
  source: Source | undefined;
  copy: Copy | undefined;
  history: History;
}

export function afterSource(
  { source: earlier, copy, history }: Before,
  source: Source | undefined,
  now: number,
): History {
  if (source === earlier) return history;
  if (!source) {
    const justFinalized = now - (history.finalizedAt ?? -Infinity) < OUTRUN_MS;
    return { hadCopy: history.hadCopy, deletedOutright: justFinalized && !earlier?.deletedAt };
  }
  // A finalizer that is there at first sight tells of a copy that was made earlier.
  if (source.uid !== earlier?.uid) return source.protected || copy ? { hadCopy: true } : { isNew: true };
  if (source.protected === earlier.protected) return history;
  return { hadCopy: history.hadCopy, finalizedAt: source.protected && history.isNew ? now : undefined };
}

export function afterCopy({ source, copy: earlier, history }: Before, copy: Copy | undefined): History {
  // The deletion has had its answer. A restore retains the copy and then makes a stray of it, and a new list shows only that.
  const state = copy?.marks.state;
  if (history.deletedOutright && (state === 'retained' || state === 'stray')) return { hadCopy: true };
  if (copy === earlier) return history;
  if (!copy) return { ...history, deletedOutright: undefined, formerUses: source && earlier?.marks.uses };
  const hadCopy = history.hadCopy || !copy.deletedAt;
  return hadCopy === history.hadCopy && !history.formerUses ? history : { ...history, hadCopy, formerUses: undefined };
}
