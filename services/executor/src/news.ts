import { ApiError } from '@kascade/kube';
import type { Ending } from './job.ts';
import { isRefusal } from './refusal.ts';

/** Why a step is taken or ends: Kascade's own reason, or an error. */
export type Cause = string | Error;

const wordsOf = (cause: Cause): string => (typeof cause === 'string' ? cause : cause.message);

/** For an Outcome, which carries no content. */
export const summaryOf = (cause: Cause): string => (cause instanceof ApiError ? cause.summary : wordsOf(cause));

/** The same news for the Outcome and for the tenant, who wrote the content and so gets the server's own words. */
export const news = (reason: string, lead: string, cause: Cause, once?: string): Pick<Ending, 'message' | 'event'> => ({
  message: `${lead}${summaryOf(cause)}`,
  event: { reason, message: `${lead}${wordsOf(cause)}`, once },
});

/**
 * Tells the tenant of a refusal, which is often theirs to lift: a quota, a claim, or an immutable object.
 * Any other error is thrown.
 */
export function refusedAs(reason: string, error: unknown): Ending {
  if (!isRefusal(error)) throw error;
  return { result: 'refused', ...news(reason, '', error) };
}
