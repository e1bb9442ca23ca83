import { setTimeout as sleep } from 'node:timers/promises';
import { pause } from '@kascade/runtime';
import type { Random } from './random.ts';

/** How long a user waits for the agent before going on without it. */
export const PATIENCE_MS = 30_000;
const POLL_MS = 125;

/** How the users of a load wait, until the signal ends it. */
export class Pace {
  constructor(readonly signal: AbortSignal) {}

  /** Tries until the attempt gives something, for at most that long. */
  async soon<Value>(attempt: () => Value | Promise<Value>, ms: number): Promise<Value> {
    for (const started = Date.now(); ; await sleep(POLL_MS)) {
      const value = await attempt();
      if (value || this.signal.aborted || Date.now() - started > ms) return value;
    }
  }

  /** Half of all writes follow the last one so closely that they race with the agent's response to it. */
  idle(random: Random, longestMs: number): Promise<void> {
    return pause(random.between(0, random.chance(0.5) ? 80 : longestMs), this.signal);
  }
}
