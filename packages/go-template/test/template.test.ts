import { describe, expect, test } from 'vitest';
import { compileTemplate, fromJson, Meter, TemplateError } from '../src/index.ts';
import { data, refusedAtCompile, refusedAtRun, rendered } from './go-answers.ts';

function render(source, json = data) {
  const meter = new Meter();
  return compileTemplate(source)(fromJson(json, meter), meter);
}

describe('as in Go', () => {
  test.each(rendered)('%s', (source, answer) => expect(render(source)).toBe(answer));

  test.each(refusedAtCompile)('%s does not compile', (source) => {
    expect(() => compileTemplate(source)).toThrow(TemplateError);
  });

  test.each(refusedAtRun)('%s compiles and fails', (source) => {
    compileTemplate(source);
    expect(() => render(source)).toThrow(TemplateError);
  });
});

describe('unlike in Go', () => {
  test.each([
    ['{{ gt .size 2.5 }} {{ eq .size 3.0 }} {{ printf "%.0f" .size }}', 'true true 3'],
    ['{{ repeat .size "a" }} {{ slice .name 0 3 }}', 'aaa Ord'],
    ['{{ keys .labels }} {{ values .labels }}', '[app tier] [shop gold]'],
    ['{{ nospace "ö ü" }}', 'öü'],
  ])('%s', (source, answer) => expect(render(source)).toBe(answer));

  test('bad base64 fails', () => expect(() => render('{{ b64dec "a" }}')).toThrow('b64dec: the text is not base64'));

  test.each(['env', 'expandenv', 'getHostByName', 'now', 'randAlpha', 'uuidv4', 'genCA', 'shuffle', 'constructor'])(
    '%s is unknown',
    (name) => expect(() => compileTemplate(`{{ if false }}{{ ${name} }}{{ end }}`)).toThrow(`unknown function ${name}`),
  );
});

test('an error has its position, and no value', () => {
  const expected = { offset: 14, message: 'repeat: argument 1 is string, but must be of type int' };
  expect(() => render('ab {{ print ( repeat .name "x") }}')).toThrow(expect.objectContaining(expected));
});

test('a template changes only its own view of the data', () => {
  const json = { labels: { a: '1' } };
  expect(render('{{ $_ := set .labels "a" "2" }}{{ .labels.a }} {{ .labels.toString }}', json)).toBe('2 <no value>');
  expect(json).toEqual({ labels: { a: '1' } });
});

test('a large object costs only what is read', () => {
  const json = { name: 'a', text: 'x'.repeat(1_000_000), unread: { items: Array(2_000_000).fill(0) } };
  expect(render('{{ .name }} {{ .text | b64enc | b64dec | trim | upper | len }}', json)).toBe('a 1000000');
});

test.each([
  '{{ range 9223372036854775807 }}{{ end }}',
  '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}',
  '{{ $s := "x" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}',
  '{{ $l := list 1 }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}',
  '{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}',
  '{{ $d := dict }}{{ set $d "self" $d }}',
  '{{ repeat 9999999999 "x" }}',
  '{{ until 9999999999 }}',
  '{{ printf "%9999999999d" 1 }}',
  '{{ $s := repeat 100000 "x" }}{{ replace "x" $s $s }}',
  '{{ until 20000 | uniq }}',
  '{{ regexReplaceAll "a*b|a" (repeat 100000 "a") "" }}',
  '{{ regexMatch (repeat 400 "[a-z]{999}") "" }}',
  `{{ ${'('.repeat(1000)}1${')'.repeat(1000)} }}`,
  'x'.repeat(20_000),
])('a limit stops case %#', (source) => expect(() => render(source)).toThrow(/the limit of \d+ .* is exceeded/));
