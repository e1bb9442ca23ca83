import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { digest } from '../src/index.ts';

// Copies store digests. With another form, an upgrade would find every copy out of sync.
test('a digest is the SHA-256 of JSON with sorted keys, cut to 16 bytes', () => {
  const form = '{"a":[1.5,null,{}],"big":9223372036854775807,"z":"é\\n"}';
  const expected = createHash('sha256').update(form).digest('hex').slice(0, 32);
  expect(digest({ z: 'é\n', absent: undefined, big: 9_223_372_036_854_775_807n, a: [1.5, null, {}] })).toBe(expected);
});
