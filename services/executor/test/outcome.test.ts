import type { Decision } from '@kascade/api';
import { expect, test } from 'vitest';
import { outcomeOf } from '../src/outcome.ts';

test.each([
  ['a DELETE without an answer, after many retries', 'delete', 7, 'DELETE', 0, 'delete', true],
  ["a DELETE with a gateway's time-out", 'delete', 7, 'DELETE', 504, 'delete', true],
  ['a re-create whose DELETE got no answer', 'update', 7, 'DELETE', 0, 'recreate', true],
  ['a re-create whose DELETE failed at the first try', 'update', 0, 'DELETE', 500, 'recreate', true],
  ['a DELETE that keeps being refused', 'delete', 7, 'DELETE', 403, 'delete', false],
  ['an apply without an answer', 'update', 0, 'PATCH', 0, 'update', false],
])('deletion history and %s', (_, planned, attempt, method, code, action, kept) => {
  const decision = { observation: { attempt, facts: {} }, plan: { step: { action: planned } } } as Decision;
  const calls = [{ side: 'service' as const, method, resource: 'executions', code, ms: 1 }];
  const outcome = outcomeOf(decision, { result: 'failed', message: '' }, { startedAt: new Date(), calls, left: {} });
  expect([outcome.action, outcome.decision !== undefined]).toEqual([action, kept]);
});
