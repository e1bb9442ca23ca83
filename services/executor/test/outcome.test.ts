import type { Decision } from '@kascade/api';
import { ApiError, KindMissingError } from '@kascade/kube';
import { expect, test } from 'vitest';
import { required, StepError } from '../src/execution.ts';
import { outcomeOf } from '../src/outcome.ts';
import { resultOfError } from '../src/results.ts';

test.each([
  ['a DELETE without an answer, after many retries', 'delete', 7, 'DELETE', 0, 'delete', true],
  ["a DELETE with a gateway's time-out", 'delete', 7, 'DELETE', 504, 'delete', true],
  ['a re-create whose DELETE got no answer', 'update', 7, 'DELETE', 0, 'recreate', true],
  ['a re-create whose DELETE failed at the first try', 'update', 0, 'DELETE', 500, 'recreate', true],
  ['a DELETE that keeps being refused', 'delete', 7, 'DELETE', 403, 'delete', false],
  ['an apply without an answer', 'update', 0, 'PATCH', 0, 'update', false],
])('deletion history and %s', (_, planned, attempt, method, code, action, kept) => {
  const decision = { observation: { attempt, facts: {} }, plan: { step: { action: planned } } } as Decision;
  const calls = [{ side: 'service' as const, method, resource: 'jobs', code, ms: 1 }];
  const outcome = outcomeOf(decision, resultOfError(new Error('down')), { startedAt: new Date(), calls, left: {} });
  expect([outcome.action, outcome.decision !== undefined]).toEqual([action, kept]);
});

const answer = (code: number) => () => Promise.reject(new ApiError('PATCH Job team/a', code, undefined));

test.each([
  ['NotFound', 'stale', 'PATCH Job team/a: 404', answer(404)],
  ['Conflict', 'stale', 'PATCH Job team/a: 409', answer(409)],
  ['Refused', 'refused', 'PATCH Job team/a: 403', answer(403)],
  ['RequestFailed', 'failed', 'PATCH Job team/a: 503', answer(503)],
  ['SourceGone', 'stale', 'the source has gone', () => Promise.reject(new StepError('SourceGone'))],
  ['MalformedDecision', 'failed', 'the Decision has no copy', async () => required(undefined, 'copy')],
  [
    'KindMissing',
    'failed',
    'the server has no kind Job in batch/v1',
    () => Promise.reject(new KindMissingError({ apiVersion: 'batch/v1', kind: 'Job' })),
  ],
])('%s is told from other errors, and counts as %s', async (code, result, message, step) => {
  const decision = { observation: { attempt: 0, facts: {} }, plan: { step: { action: 'mark' } } } as Decision;
  const outcome = outcomeOf(decision, await step().catch(resultOfError), {
    startedAt: new Date(),
    calls: [],
    left: {},
  });
  expect(outcome).toMatchObject({ code, result, message, next: 'retry' });
});
