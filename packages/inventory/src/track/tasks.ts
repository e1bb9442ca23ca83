import { setMaxListeners } from 'node:events';

/** Long-running tasks by key, kept in step with a wanted list. All end when `signal` aborts. */
export class Tasks {
  readonly #running = new Map<string, AbortController>();

  constructor(private readonly signal: AbortSignal) {
    signal.addEventListener('abort', () => this.keep(new Map()));
  }

  /** Ends the tasks whose keys are not wanted, then starts the wanted ones that do not run yet. */
  keep(wanted: Map<string, (signal: AbortSignal) => Promise<void>>): void {
    for (const [key, controller] of this.#running) {
      if (wanted.has(key)) continue;
      this.#running.delete(key);
      controller.abort();
    }
    for (const [key, start] of wanted) {
      if (this.#running.has(key) || this.signal.aborted) continue;
      const controller = new AbortController();
      setMaxListeners(0, controller.signal);
      this.#running.set(key, controller);
      void start(controller.signal);
    }
  }
}
