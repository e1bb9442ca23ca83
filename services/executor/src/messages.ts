import { ApiError } from '@kascade/kube';
import type { StepResult } from './execution.ts';
import { isRefusal } from './refusal.ts';

/** Why a step is taken or ends: Kascade's own reason, or an error. */
export type Explanation = string | Error;

const wordsOf = (cause: Explanation): string => (typeof cause === 'string' ? cause : cause.message);

/** For an Outcome, which carries no content. */
export const summaryOf = (cause: Explanation): string => (cause instanceof ApiError ? cause.summary : wordsOf(cause));

/** The same message for the Outcome and for the tenant, who wrote the content and so gets the server's own words. */
export const withEvent = (
  reason: string,
  lead: string,
  cause: Explanation,
  once?: string,
): Pick<StepResult, 'message' | 'event'> => ({
  message: `${lead}${summaryOf(cause)}`,
  event: { reason, message: `${lead}${wordsOf(cause)}`, once },
});

/**
 * Tells the tenant of a refusal, which is often theirs to lift: a quota, a claim, or an immutable object.
 * Any other error is thrown.
 */
export function refusedAs(reason: string, error: unknown): StepResult {
  if (!isRefusal(error)) throw error;
  return { result: 'refused', ...withEvent(reason, '', error) };
}
