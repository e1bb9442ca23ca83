import type { SetSummary, ShardSummary } from '@kascade/api';
import { shortened } from '../failures.ts';

/** An object's annotations may have 256 KiB together. */
export const MAX_SUMMARY_BYTES = 64 * 1024;
const MAX_NAMED_FAILURES = 100;
/** The next ones follow once these have been renewed. */
const MAX_CLEAR_TENANTS = 200;
const MAX_PROBLEM = 1000;

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value)) + 1;

function bounded(set: SetSummary, namedFailures: number): SetSummary {
  const short = {
    ...set,
    problem: set.problem?.slice(0, MAX_PROBLEM),
    clearTenants: set.clearTenants?.slice(0, MAX_CLEAR_TENANTS),
    failures: set.failures && shortened(set.failures, namedFailures),
  };
  return bytesOf(short) > MAX_SUMMARY_BYTES
    ? { ...short, failures: set.failures && shortened(set.failures, 0) }
    : short;
}

/** Fits a summary into an annotation. If there are too many sets for one, they take turns. */
export class SummaryWriter {
  #next = 0;

  write({ sets, ...rest }: ShardSummary): string {
    const causes = sets.flatMap(({ failures = [] }) => failures).length;
    const namedFailures = Math.max(1, Math.floor(MAX_NAMED_FAILURES / causes));
    const page: SetSummary[] = [];
    let bytes = 0;
    for (const set of [...sets.slice(this.#next), ...sets.slice(0, this.#next)]) {
      const entry = bounded(set, namedFailures);
      bytes += bytesOf(entry);
      if (bytes > MAX_SUMMARY_BYTES && page.length > 0) break;
      page.push(entry);
    }
    const partial = page.length < sets.length || undefined;
    this.#next = partial ? (this.#next + page.length) % sets.length : 0;
    return JSON.stringify({ ...rest, sets: page, partial } satisfies ShardSummary);
  }
}
