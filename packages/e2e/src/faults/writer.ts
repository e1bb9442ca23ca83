import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '@kascade/kube';

const RETRY_MS = 250;
const GIVE_UP_MS = 300_000;

/** Sends every write of the load, and keeps them clear of the moment at which a server is killed. */
export class Writer {
  readonly #writing = new Set<Promise<unknown>>();
  readonly #interruptions = new Set<Promise<unknown>>();

  /** Repeats a write until a server answers it. False if the object has gone or changed, or its name is still taken. */
  async write(send: () => Promise<unknown>): Promise<boolean> {
    for (const started = Date.now(); ; await sleep(RETRY_MS)) {
      while (this.#interruptions.size > 0) await Promise.allSettled(this.#interruptions);
      const writing = send();
      this.#writing.add(writing);
      try {
        await writing;
        return true;
      } catch (error) {
        if (hasCode(error, 404, 409)) return false;
        if (Date.now() - started > GIVE_UP_MS) throw error;
      } finally {
        this.#writing.delete(writing);
      }
    }
  }

  /** A server audits a write after making it. So it is killed between the load's writes, and none goes unrecorded. */
  async betweenWrites(kill: () => Promise<void>): Promise<void> {
    const interruption = Promise.allSettled(this.#writing).then(kill);
    this.#interruptions.add(interruption);
    await interruption.finally(() => this.#interruptions.delete(interruption));
  }
}
