import { type ObjectRef, type Outcome, objectKey } from '@kascade/api';

export const BURST_WINDOW_MINUTES = 5;

/** A scheduled copy counts when it is scheduled, while that can still be undone, and not again when it goes. */
function beginsDeletion({ action, result, decision }: Outcome): boolean {
  if (result !== 'done') return false;
  if (action === 'delete') return !decision?.observation.facts.copy?.marks.schedule;
  return action === 'schedule' || action === 'recreate';
}

/** The objects whose copies were deleted or scheduled in the last few minutes. Every replica hears every Outcome. */
export class RecentDeletions {
  /** By key, oldest first. */
  readonly #deletions = new Map<string, { object: ObjectRef; set: string | undefined; heardAt: number }>();

  /** `threshold` of them in one set are a burst. */
  constructor(readonly threshold: number) {}

  noteOutcome(outcome: Outcome): void {
    if (!beginsDeletion(outcome)) return;
    this.#expire();
    const { object, set } = outcome;
    this.#deletions.delete(objectKey(object));
    this.#deletions.set(objectKey(object), { object, set, heardAt: Date.now() });
  }

  in(set: string): ObjectRef[] {
    this.#expire();
    return [...this.#deletions.values()].filter((it) => it.set === set).map(({ object }) => object);
  }

  #expire(): void {
    const oldest = Date.now() - BURST_WINDOW_MINUTES * 60_000;
    for (const [key, { heardAt }] of this.#deletions) {
      if (heardAt > oldest) return;
      this.#deletions.delete(key);
    }
  }
}
