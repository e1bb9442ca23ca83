import { randomUUID } from 'node:crypto';
import { Refusal } from './refusal.ts';

const MAX_OPEN = 32;

/** Keeps what a dialog has shown. A page confirms it by its id alone, so it cannot act on anything else. */
export class Proposals<Shown> {
  readonly #open = new Map<string, Shown>();

  add(shown: Shown): string {
    const id = randomUUID();
    this.#open.set(id, shown);
    for (const old of [...this.#open.keys()].slice(0, -MAX_OPEN)) this.#open.delete(old);
    return id;
  }

  /** Each can be taken once. */
  take(id: string): Shown {
    const shown = this.#open.get(id);
    if (!shown) throw new Refusal('outdated', 'this has been confirmed already, or has expired: look again');
    this.#open.delete(id);
    return shown;
  }
}
