import type { Outcome } from '@kascade/api';
import type { Fingerprint } from './catch-up.ts';
import { type Failure, statusContested } from './failure.ts';
import { forgetOld, Pacer } from './pacer.ts';

/** Slows down the sending of a status that a controller on the source keeps overwriting. A new status never waits. */
export class StatusFights {
  /** What was last written for each object, the oldest first. */
  readonly #written = new Map<string, { sent: Fingerprint; manager: string | undefined; at: number }>();
  readonly #pacer = new Pacer();

  note(key: string, sent: Fingerprint, { action, result, left, data }: Outcome): void {
    if (result === 'stale') return;
    this.#written.delete(key);
    forgetOld(this.#written);
    if (action === 'status' && left.source) this.#written.set(key, { sent, manager: data?.manager, at: Date.now() });
  }

  /** How long these facts must wait. */
  admit(key: string, now: Fingerprint): number {
    const sent = this.#written.get(key)?.sent;
    const isRepeat = sent?.essence === now.essence && sent.copyStatus === now.copyStatus;
    return isRepeat ? this.#pacer.takeTurn(key) : 0;
  }

  failureOf(key: string): Failure | undefined {
    const written = this.#written.get(key);
    return written && this.#pacer.isContended(key) ? statusContested(written.manager) : undefined;
  }
}
