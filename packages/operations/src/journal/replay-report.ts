import type { CopySet } from '@kascade/api';
import { z } from 'zod';
import type { Entry } from './entry.ts';
import { Difference, Problem } from './findings.ts';
import { Replay } from './replay.ts';
import { WhatIf } from './what-if.ts';

const findings = <Finding extends z.ZodType>(finding: Finding) =>
  z.object({ count: z.int(), listed: z.array(finding) });

export const ReplayReport = z.object({
  events: z.int(),
  decisions: z.int(),
  undecided: z.int(),
  differences: findings(Difference),
  tampering: findings(Problem),
  damage: findings(Problem),
  whatIf: z
    .object({
      set: z.string(),
      decisions: z.int(),
      summary: z.array(z.object({ objects: z.int(), text: z.string() })),
      changes: findings(Difference),
      warnings: z.array(z.string()),
    })
    .optional(),
});
export type ReplayReport = z.infer<typeof ReplayReport>;

interface ReplayOptions {
  /** Also decide again under this set, in place of the set of its name. */
  with?: CopySet;
  /** How many findings of each sort to list. All are counted. */
  limit: number;
  onProgress?(text: string): void;
}

/** Decides a journal again. */
export async function replay(entries: AsyncIterable<Entry>, options: ReplayOptions): Promise<ReplayReport> {
  const whatIf = options.with && new WhatIf(options.with, options.limit);
  const run = new Replay(options.limit, whatIf);
  for await (const entry of entries) {
    run.take(entry);
    if (run.events % 1000 === 0) options.onProgress?.(`replayed ${run.events} events, up to ${entry.where}`);
  }
  whatIf?.finish();
  const { events, decisions, undecided, differences, tampering, damage } = run;
  return {
    ...{ events, decisions, undecided, differences, tampering, damage },
    whatIf: whatIf && {
      set: whatIf.set.metadata.name,
      decisions: whatIf.decisions,
      summary: whatIf.summary,
      changes: whatIf.changes,
      warnings: [...whatIf.warnings],
    },
  };
}
