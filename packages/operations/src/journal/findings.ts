import { z } from 'zod';
import { About } from '../names/about.ts';

/** Counts everything, and keeps the first few. */
export class Findings<Finding> {
  count = 0;
  readonly listed: Finding[] = [];
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(finding: Finding): void {
    if (this.count++ < this.#limit) this.listed.push(finding);
  }
}

export const Problem = z.object({ where: z.string(), problem: z.string() });
export type Problem = z.infer<typeof Problem>;

/** A Decision that policy does not make today, or would not have made under another set. */
export const Difference = About.extend({
  where: z.string(),
  id: z.string(),
  at: z.string(),
  recorded: z.string(),
  replayed: z.string(),
  reason: z.string(),
  /** The parts of the plan that differ. */
  fields: z.array(z.object({ path: z.string(), recorded: z.unknown(), replayed: z.unknown() })).optional(),
});
export type Difference = z.infer<typeof Difference>;
