export const EPOCH = Date.UTC(2030, 0, 1);

type Task = () => void | Promise<void>;

class SimulatedDate extends Date {
  static clock: Clock;
  static override now = (): number => SimulatedDate.clock.now;

  constructor(time: number | string = SimulatedDate.now()) {
    super(time);
  }
}

/** Simulated time. Its tasks run one after another, and each takes none. */
export class Clock {
  now = EPOCH;
  /** The next is last. */
  readonly #due: { at: number; task: Task }[] = [];

  get idle(): boolean {
    return this.#due.length === 0;
  }

  after(ms: number, task: Task): void {
    const at = this.now + Math.max(ms, 0);
    this.#due.splice(this.#due.findLastIndex((it) => it.at > at) + 1, 0, { at, task });
  }

  async advance(ms: number): Promise<void> {
    const end = this.now + ms;
    for (let next = this.#due.at(-1); next && next.at <= end; next = this.#due.at(-1)) {
      this.#due.pop();
      this.now = next.at;
      const running = next.task();
      if (running) await running;
    }
    this.now = end;
  }

  /** The services read the time from `Date`, so that shows this clock while `run` lasts. */
  async asSystemClock<Value>(run: () => Promise<Value>): Promise<Value> {
    const system = Date;
    SimulatedDate.clock = this;
    globalThis.Date = SimulatedDate as unknown as DateConstructor;
    try {
      return await run();
    } finally {
      globalThis.Date = system;
    }
  }
}
