import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../src/json.ts';

test.each([
  '{"a":9223372036854775807,"b":[-9223372036854775808,9007199254740993]}',
  '{"text":"a:12345678901234567890 \\" ,12345678901234567890","big":12345678901234567}',
  '{"fraction":0.12345678901234568,"small":1234567890123456,"exponent":1e+21}',
  '{"__proto__":"a valid ConfigMap key","big":12345678901234567}',
  '{"not YAML":"\\u007f\\u0085\\u009f\\u2028\\uffff"}',
])('%s comes back as it was', (text) => {
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test('any value comes back beside a 64-bit integer', () => {
  const big = fc.bigInt({ min: 2n ** 53n, max: 2n ** 63n });
  fc.assert(
    fc.property(fc.jsonValue(), big, (value, number) => {
      const text = `[${JSON.stringify(value)},${number}]`;
      expect(stringifyJson(parseJson(text))).toBe(text);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('an error does not quote the input', () => {
  expect(() => parseJson('{"password": hunter2}')).toThrow(/^the reply is not valid JSON$/);
});

test('a 64-bit integer is read at the greatest depth that a server accepts', () => {
  const depth = 10_000;
  let value = parseJson(`${'['.repeat(depth)}9223372036854775807${']'.repeat(depth)}`);
  while (Array.isArray(value)) [value] = value;
  expect(value).toBe(9_223_372_036_854_775_807n);
});
