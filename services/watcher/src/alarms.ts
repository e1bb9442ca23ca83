/** A timer holds 24 days at most, and does not notice when the clock is set. So a long wait goes in stages. */
const MAX_SLEEP_MS = 60_000;
/** A time that has passed, and is asked for again and again, must not spin. */
const MIN_SLEEP_MS = 100;

/** At most one alarm for each key, at a time on the clock that may be any distance away. */
export class Alarms {
  readonly #alarms = new Map<string, { at: number; timer: NodeJS.Timeout }>();

  /** Replaces the key's alarm. `at` is in ms since the epoch. */
  set(key: string, at: number, ring: () => void): void {
    if (this.#alarms.get(key)?.at === at) return;
    clearTimeout(this.#alarms.get(key)?.timer);
    const wake = () => {
      this.#alarms.delete(key);
      if (Date.now() < at) this.set(key, at, ring);
      else ring();
    };
    const sleepMs = Math.min(Math.max(at - Date.now(), MIN_SLEEP_MS), MAX_SLEEP_MS);
    this.#alarms.set(key, { at, timer: setTimeout(wake, sleepMs).unref() });
  }

  /** One whose time has passed still rings: its timer is only late, and whoever waits for it would never hear. */
  clear(key: string): void {
    const alarm = this.#alarms.get(key);
    if (!alarm || alarm.at <= Date.now()) return;
    clearTimeout(alarm.timer);
    this.#alarms.delete(key);
  }
}
