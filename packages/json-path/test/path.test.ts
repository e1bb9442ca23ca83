import { LimitError, Meter } from '@kascade/go-template/meter';
import { describe, expect, test } from 'vitest';
import { encode, Path, PathError } from '../src/index.ts';
import { deletions, document, reads, writes } from './go-answers.ts';

const pathOf = (text) => new Path(text, new Meter());
const asJson = (value) => (value === undefined ? undefined : encode(value, new Meter()));

function resultOf(change) {
  const original = structuredClone(document);
  try {
    return asJson(change(original));
  } catch (error) {
    if (error instanceof PathError) return 'error';
    throw error;
  } finally {
    expect(original).toEqual(document);
  }
}

describe('as in Go', () => {
  test.each(reads)('reads %s', (path, answer) => expect(asJson(pathOf(path).read(document, new Meter()))).toBe(answer));

  test.each(writes)('writes %s', (path, answer) => {
    expect(resultOf((json) => pathOf(path).write(json, 'NEW', new Meter()))).toBe(answer);
  });

  test.each(deletions)('deletes %s', (path, answer) => {
    expect(resultOf((json) => pathOf(path).deleter()(json, new Meter()))).toBe(answer);
  });
});

describe('unlike in Go', () => {
  test('writes through two lists', () => {
    const json = { a: [{ b: [{ c: 1 }, {}] }, { b: [{ c: 2 }] }] };
    expect(pathOf('a.#.b.#.c').write(json, 0, new Meter())).toEqual({ a: [{ b: [{ c: 0 }, {}] }, { b: [{ c: 0 }] }] });
  });

  test('appends to null', () => expect(pathOf('a.-1').write({ a: null }, 1, new Meter())).toEqual({ a: [1] }));

  test('counts no matches as 0', () => expect(pathOf('users.#(age>99)#.name|#').read(document, new Meter())).toBe(0));

  test.each([
    ['.spec.a', 0],
    ['spec..a', 5],
    ['a.#(b==1', 3],
    ['a.#(b==1)c', 9],
    ['a.@pretty', 2],
  ])('refuses %s', (path, offset) => expect(() => pathOf(path)).toThrow(expect.objectContaining({ offset })));
});

test.each([
  ['a huge index', () => pathOf('a.9999999999').write({}, 1, new Meter())],
  ['doubling', () => pathOf(`${'[@this,@this].'.repeat(60)}@tostr`).read(1, new Meter())],
  ['repeated quoting', () => pathOf(`${'@tostr.'.repeat(60)}@this`).read('"', new Meter())],
  ['a large value in many places', () => pathOf('#.a').write(Array(999).fill({ a: 1 }), 'x'.repeat(1e6), new Meter())],
  ['a slow pattern', () => pathOf(`#(%"*${'a'.repeat(900)}b")`).read(['a'.repeat(100_000)], new Meter())],
])('a limit stops %s', (_, run) => expect(run).toThrow(LimitError));
