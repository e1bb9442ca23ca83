import { describe, expect, test } from 'vitest';
import { assess } from '../src/index.ts';
import { configured, NOW, pair } from './cases.ts';

describe.each([
  ['is deleted', { deletedAt: NOW }],
  ['lives', {}],
])('a terminating copy whose source %s', (_, source) => {
  const facts = pair({}, source, { deletedAt: NOW, finalizers: ['example.com/backup'] });

  test('is waited for, and looked at again in time', () => {
    const { problem, recheckAt } = assess({ ...facts, now: '2030-01-01T00:09:59Z' }, configured());
    expect([problem, recheckAt]).toEqual([undefined, '2030-01-01T00:10:00.000Z']);
  });

  test('then counts as failing, with the finalizer that holds it', () => {
    expect(assess({ ...facts, now: '2030-01-01T00:10:00Z' }, configured()).problem).toEqual({
      reason: 'StuckTerminating',
      message: expect.stringContaining('example.com/backup'),
    });
  });
});
