import { type Coded, coded, wordsOfCode } from '@kascade/api';
import { ApiError, hasCode, KindMissingError } from '@kascade/kube';
import { StepError, type StepResult } from './execution.ts';
import { isRefusal } from './refusal.ts';

/** Why a step is taken or ends: Kascade's own reason, or an error. */
export type Explanation = string | Error;

const wordsOf = (cause: Explanation): string => (typeof cause === 'string' ? cause : cause.message);

/** For an Outcome, which carries no content. */
const summaryOf = (cause: Explanation): string => (cause instanceof ApiError ? cause.summary : wordsOf(cause));

export function resultOfError(error: unknown): Coded {
  if (error instanceof StepError) return error.coded;
  const data = { problem: summaryOf(error as Error) };
  if (error instanceof KindMissingError) return coded('KindMissing', data);
  if (hasCode(error, 404)) return coded('NotFound', data);
  if (hasCode(error, 409)) return coded('Conflict', data);
  return coded(isRefusal(error) ? 'Refused' : 'RequestFailed', data);
}

/** A result with an Event that says the same to the tenant, who wrote the content and so gets the server's own words. */
export const withEvent = (
  reason: string,
  cause: Explanation,
  resultWith: (words: string) => Coded,
  once?: string,
): StepResult => ({
  ...resultWith(summaryOf(cause)),
  event: { reason, message: wordsOfCode(resultWith(wordsOf(cause))), once },
});

/**
 * Tells the tenant of a refusal, which is often theirs to lift: a quota, a claim, or an immutable object.
 * Any other error is thrown.
 */
export function refusedAs(reason: string, error: unknown): StepResult {
  if (!isRefusal(error)) throw error;
  return withEvent(reason, error, (problem) => coded('Refused', { problem }));
}
