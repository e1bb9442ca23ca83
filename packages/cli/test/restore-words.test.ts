import { expect, test } from 'vitest';
import { renderAttempts } from '../src/render/attempts.ts';
import { restoreWords } from '../src/render/restore.ts';

const item = (name: string, rejoins: boolean) => ({
  object: { apiVersion: 'example.com/v1', kind: 'Database', workspace: '', namespace: 'shop', name },
  rejoins,
});
const render = (...items) => renderAttempts({ consent: 'given', items }, restoreWords);

test('a restore names the copies that do not follow their new sources', () => {
  expect(render(item('orders', true))).toBe('Restored 1 of 1 source.');
  const text = render(item('orders', true), item('stock', false));
  expect(text).toMatch(/stock.*kascade sync --adopt/);
  expect(text).not.toContain('orders');
});
