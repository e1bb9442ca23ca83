import type { ObjectRef } from '@kascade/api';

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

export interface Problem {
  where: string;
  problem: string;
}

/** A Decision that policy does not make today, or would not have made under another set. */
export interface Difference {
  where: string;
  id: string;
  at: string;
  object: ObjectRef;
  workspacePath?: string;
  recorded: string;
  replayed: string;
  reason: string;
  /** The parts of the plan that differ. */
  fields?: { path: string; recorded: unknown; replayed: unknown }[];
}
