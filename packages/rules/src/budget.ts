import { type Budget, durationMs } from '@kascade/api';

/** The budget after these copies have asked for their DELETE. A copy that has been counted is not counted again. */
export function spendFrom(
  budget: Budget | undefined,
  limit: { max: number; per: string },
  uids: string[],
  now: Date,
): Budget {
  if (budget?.exhausted) return budget;
  const windowStart = now.getTime() - durationMs(limit.per);
  const spent = (budget?.spent ?? []).filter(({ at }) => Date.parse(at) > windowStart);
  for (const uid of uids) {
    if (spent.some((entry) => entry.uid === uid)) continue;
    if (spent.length >= limit.max) return { spent, exhausted: true };
    spent.push({ uid, at: now.toISOString() });
  }
  return { spent, exhausted: false };
}

/** Whether the budget has counted this copy's DELETE, and so allows it. */
export const covers = (budget: Budget | undefined, uid: string): boolean =>
  budget?.spent.some((entry) => entry.uid === uid) === true;
