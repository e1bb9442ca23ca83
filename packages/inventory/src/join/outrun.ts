import { objectKey, type Source } from '@kascade/api';
import type { Pair } from './shelf.ts';

const WINDOW_MS = 1000;

/**
 * Sources whose DELETE outran their finalizer. A server that has read an object without finalizers removes it
 * outright, even if a finalizer lands in between, so no deletionTimestamp is ever seen. The sign is a source that
 * leaves the watch with its first finalizer still on, a moment after it got it.
 */
export class OutrunSources {
  /** By source, oldest first. */
  readonly #protectedAt = new Map<string, number>();
  readonly #outrun = new Set<string>();

  has(pair: Pair): boolean {
    return this.#outrun.size > 0 && this.#outrun.has(objectKey(pair.object));
  }

  /** Call before a pair's source is replaced. */
  noteSource(pair: Pair, source: Source | undefined): void {
    const now = performance.now();
    for (const [uid, at] of this.#protectedAt) {
      if (now - at < WINDOW_MS) break;
      this.#protectedAt.delete(uid);
    }
    const earlier = pair.source;
    if (!source) {
      if (earlier?.protected && !earlier.deletedAt && this.#protectedAt.has(earlier.uid))
        this.#outrun.add(objectKey(pair.object));
    } else if (earlier?.uid !== source.uid) {
      this.forget(pair);
    } else if (earlier.protected !== source.protected) {
      if (source.protected && pair.awaitsFirstCopy) this.#protectedAt.set(source.uid, now);
      else this.#protectedAt.delete(source.uid);
    }
    if (source)
      pair.awaitsFirstCopy = !source.protected && (earlier?.uid === source.uid ? pair.awaitsFirstCopy : !pair.copy);
  }

  forget(pair: Pair): void {
    if (this.#outrun.size > 0) this.#outrun.delete(objectKey(pair.object));
  }
}
