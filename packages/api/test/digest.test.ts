import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digest, sameJson } from '../src/index.ts';

// Copies store digests. With another form, an upgrade would find every copy out of sync.
test('a digest is the SHA-256 of JSON with sorted keys, cut to 16 bytes', () => {
  const form = '{"a":[1.5,null,{}],"big":9223372036854775807,"z":"é\\n"}';
  const expected = createHash('sha256').update(form).digest('hex').slice(0, 32);
  expect(digest({ z: 'é\n', absent: undefined, big: 9_223_372_036_854_775_807n, a: [1.5, null, {}] })).toBe(expected);
});

test('two values are the same exactly if their digests are', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(undefined, null, Number.NaN, 1, 1n, '1', 'null', true),
      fc.array(tie('value'), { maxLength: 1 }),
      fc.dictionary(fc.constantFrom('0', 'constructor', '__proto__'), tie('value'), { maxKeys: 2 }),
    ),
  }));
  fc.assert(
    fc.property(value, value, (a, b) => sameJson(a, b) === (digest(a) === digest(b))),
    { numRuns: 5000 },
  );
});
