import type { SetReport } from './status.ts';

/** Guarantee 9: everything about a set that will not mend itself. `status --check` fails if there is any. */
export function attentionFor({ ready, state, counts, budget }: Omit<SetReport, 'attention'>): string[] {
  const whose = budget?.tenants?.some(({ exhausted }) => exhausted) ? "a tenant's" : 'its';
  return [
    !ready && `it is not ready (${state})`,
    counts.held > 0 && `${counts.held} held`,
    counts.failing > 0 && `${counts.failing} failing`,
    counts.stray > 0 && `${counts.stray} stray`,
    counts.hidden > 0 && `${counts.hidden} whose source cannot be seen`,
    budget?.exhausted && `${whose} deletion budget is exhausted, so every further deletion is held`,
  ].filter((it) => typeof it === 'string');
}
