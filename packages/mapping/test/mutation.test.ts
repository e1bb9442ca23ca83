import { describe, expect, test } from 'vitest';
import { formatProblem } from '../src/index.ts';
import { copy, mappingOf, source, subject, unwrap } from './fixtures.ts';

/** What Go prints for this template, with gjson's Result as `.Value`. */
const EVERY_MEMBER =
  '{{ .Value }}|{{ .Value.String }}|{{ .Value.Raw }}|{{ .Value.Str }}|{{ .Value.Int }}|{{ .Value.Float }}|{{ .Value.Bool }}|{{ .Value.Exists }}|{{ .Value.Type }}|{{ .Value.Array }}|{{ .Value.Get "tier" }}|{{ .Value.Map }}|{{ quote .Value }}';
const goAnswers = [
  [
    'id',
    '9007199254740993|9007199254740993|9007199254740993||9007199254740993|9.007199254740992e+15|true|true|Number|[9007199254740993]||map[]|"9007199254740993"',
  ],
  ['none', '||null||0|0|false|true|Null|[]||map[]|""'],
  ['gone', '||||0|0|false|false|Null|[]||map[]|""'],
  [
    'labels',
    '{"a.b/c":"x","tier":"gold"}|{"a.b/c":"x","tier":"gold"}|{"a.b/c":"x","tier":"gold"}||0|0|false|true|JSON|[{"a.b/c":"x","tier":"gold"}]|gold|map[a.b/c:x tier:gold]|"{\\"a.b/c\\":\\"x\\",\\"tier\\":\\"gold\\"}"',
  ],
  ['labels.tier', 'gold|gold|"gold"|gold|0|0|false|true|String|[gold]||map[]|"gold"'],
];

const contentBy = async (steps, changes = {}) =>
  unwrap((await mappingOf({ mutation: { spec: steps } })).content({ ...subject, ...changes }));
const cel = (expression, path = 'spec.size') => ({ cel: { path, expression } });
const template = (text, path = 'spec.size') => ({ template: { path, template: text } });
const withSpec = (spec) => ({ source: { ...source, spec } });

test.each([
  [cel('value + 42'), 45],
  [cel('value / 2.0 + 1'), 2.5],
  [cel('int(value) * 2'), 6],
  [cel('self.spec.id + 2'), 9007199254740995n],
  [cel('self.spec.users.filter(u, u.name != "ann").map(u, {"n": u.name + "!"}) + [1u]'), [{ n: 'bob!' }, 1]],
  [cel('self.metadata'), source.metadata],
  [cel('self.metadata == {"namespace": "team", "name": "orders"} && "name" in self.metadata'), true],
  [cel('self.metadata.map(key, key)'), ['name', 'namespace']],
  [cel('[has(self.spec.none), has(self.spec.constructor), size(self.spec)]'), [true, false, 5]],
  [cel('[1, 2].map(a, [1, 2].map(b, a * b))[1]'), [2, 4]],
  [cel('[1, 2].exists_one(a, a > 1) && matches("ab", "^a") && "ab".matches("(?i)B") && "ab".contains("b")'), true],
  [cel('null'), null],
  [cel('[b"hi", duration("90m"), timestamp(86400)]'), ['aGk=', '5400s', '1970-01-02T00:00:00Z']],
  [template('{{ add .Value.Int 1 }}\n'), '4'],
  [template('{{ .LocalObject.spec.password }} a<b'), 'a+b<c a<b'],
  [template('[{{ .LocalObject.spec.gone }}]'), '[]'],
  [template('{{ if gt .LocalObject.spec.size 2.0 }}{{ printf "%.0f" .LocalObject.spec.size }}{{ end }}'), '3'],
  [template('{{ sha3short "a" 4 }}'), '8008'],
  [{ regex: { path: 'spec.size', pattern: '(\\d)', replacement: '$1.$1x\\1' } }, '3.\\1'],
  [{ regex: { path: 'spec.size', replacement: '$1' } }, '$1'],
  [{ delete: { path: 'spec.size' } }, undefined],
])('%j changes its field alone', async (step, size) => {
  const before = structuredClone(source);
  expect(await contentBy([step])).toEqual({ ...source, spec: { ...source.spec, size } });
  expect(source).toEqual(before);
});

test.each(goAnswers)('.Value of %s is as in Go', async (key, answer) => {
  const spec = { id: 9007199254740993n, none: null, labels: { 'a.b/c': 'x', tier: 'gold' } };
  const content = await contentBy([template(EVERY_MEMBER, `spec.${key}`)], withSpec(spec));
  expect(key.split('.').reduce((value, field) => value[field], content.spec)).toBe(answer);
});

test('each step sees the one before, and the kind changes last', async () => {
  const spec = [cel('value == null ? self.kind : value', 'spec.a.b'), template('{{ .Value }}!', 'spec.a.b')];
  const mapping = await mappingOf({ copyAs: { apiVersion: 'db.example.com/v1', kind: 'Cluster' }, mutation: { spec } });
  expect(unwrap(mapping.content(subject))).toMatchObject({ kind: 'Cluster', spec: { a: { b: 'Database!' } } });
  expect(mapping.contentReadsCopy).toBe(false);
});

test.each([cel('other.metadata.name'), template('{{ .RemoteObject.metadata.name }}')])(
  'the other object of %j is the copy, or its stand-in',
  async (step) => {
    const mapping = await mappingOf({ naming: { name: '$remoteName-new' }, mutation: { spec: [step] } });
    expect(unwrap(mapping.content(subject)).spec.size).toBe('orders-new');
    expect(unwrap(mapping.content({ ...subject, copy })).spec.size).toBe('orders-1');
    expect(mapping.contentReadsCopy).toBe(true);
  },
);

test('status steps act on the copy, and see the mutated source', async () => {
  const status = [{ delete: { path: 'status.host' } }, cel('other.spec.size', 'status.size'), cel('1', 'spec.unsent')];
  const mapping = await mappingOf({ mutation: { spec: [cel('value * 2')], status } });
  expect(unwrap(mapping.status({ ...subject, copy }))).toEqual({ ready: true, size: 6 });
});

describe('problems', () => {
  test.each([
    [template('a\n {{ now }}'), 'unknown function now (r.mutation.spec[0].template.template, line 2, column 5)'],
    [cel('1 +\n  valeu'), 'unknown variable valeu (r.mutation.spec[0].cel.expression, line 2, column 3)'],
    [cel('value.lowerAscii()'), 'unknown function lowerAscii (r.mutation.spec[0].cel.expression, line 1, column'],
    [cel('google.protobuf.Struct{fields: self}'), 'unknown type google.protobuf.Struct'],
    [cel('1 + + '), '(r.mutation.spec[0].cel.expression, line 1, column'],
    [cel(`${'('.repeat(999)}1${')'.repeat(999)}`), 'the limit of 32 levels of brackets'],
    [cel(`1${'+1'.repeat(999)}`), 'the limit of 200 levels of nesting'],
    [cel('1', '.spec'), '(r.mutation.spec[0].cel.path, line 1, column 1)'],
    [{ regex: { path: 'a', pattern: '(?=a)' } }, '(r.mutation.spec[0].regex.pattern)'],
    [{ delete: { path: 'a.#.b' } }, 'only keys and indexes can be deleted'],
  ])('case %# does not compile, and fails only what needs it', async (step, text) => {
    const mapping = await mappingOf({ mutation: { spec: [step] } });
    expect(mapping.problems.map(formatProblem)).toEqual([expect.stringContaining(text)]);
    expect(unwrap(mapping.content(subject))).toMatchObject({ code: 'Invalid' });
    expect(unwrap(mapping.status({ ...subject, copy }))).toEqual(copy.status);
    expect(unwrap(mapping.place(subject))).toEqual(subject.defaultPlace);
  });

  test.each([
    [cel('self.spec.gone'), 'Failed', 'field not found: gone'],
    [cel('1 / (value - 3)'), 'Failed', 'by zero'],
    [cel('1.0 / 0.0'), 'Failed', 'no NaN or infinity'],
    [cel('int(self.spec.password)'), 'Failed', 'cannot be converted'],
    [cel('timestamp(self.spec.password)'), 'Failed', 'cannot be converted'],
    [cel('1', 'spec.users.name'), 'Failed', 'cannot write the key name into a list'],
    [template('{{ .ClusterName }}'), 'Failed', 'the context has Value, LocalObject, RemoteObject'],
    [{ delete: { path: 'metadata' } }, 'BadResult', 'metadata.name'],
  ])('%j fails its object', async (step, code, message) => {
    const problem = await contentBy([step]);
    expect(problem).toMatchObject({ code, message: expect.stringContaining(message) });
    expect(problem.message).not.toContain(source.spec.password);
  });
});

describe('limits', () => {
  const large = withSpec({ items: Array.from({ length: 3000 }, (_, index) => index), text: 'a'.repeat(500_000) });
  const doubled = (twice) => `[self.spec.items]${`.map(x, ${twice})`.repeat(40)}`;

  test.each([
    cel('self.spec.items.all(a, self.spec.items.all(b, self.spec.items.all(c, true)))'),
    cel('self.spec.items.all(a, self.spec.items.all(b, a.gone || true))'),
    cel('self.spec.items.map(a, self.spec.items == self.spec.items)'),
    cel('self.spec.items.map(a, size(self.spec.text))'),
    cel('self.spec.items.map(a, timestamp(0).getHours("Europe/Berlin"))'),
    cel('self.spec.text.matches("[a-z]{500}b")'),
    cel(doubled('x + x')),
    cel(doubled('[x, x]')),
    cel(`size(["ab"]${'.map(x, x + x)'.repeat(40)})`),
    template('{{ range .Value.Array }}{{ range $.Value.Array }}{{ end }}{{ end }}', 'spec.items'),
    { regex: { path: 'spec.text', pattern: 'a*b|a', replacement: '' } },
    { regex: { path: 'spec.text', pattern: 'a+', replacement: '$0'.repeat(999) } },
    cel('1', 'spec.items.9999999999'),
  ])('case %# is too costly', async (step) => expect((await contentBy([step], large)).code).toBe('TooCostly'));

  test('ordinary work on a large object passes', async () => {
    const steps = [
      cel('value.map(item, item * 2)', 'spec.items'),
      template('{{ .Value.String | b64enc }}', 'spec.text'),
      { regex: { path: 'spec.text', pattern: '=+$', replacement: '' } },
    ];
    const { spec } = await contentBy(steps, large);
    expect([spec.items.at(-1), spec.text.length]).toEqual([5998, 666_667]);
  });

  test('a deep object fails only where it is walked', async () => {
    const deep = withSpec({ deep: JSON.parse(`${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`) });
    expect((await contentBy([cel('self.metadata.name')], deep)).spec.size).toBe('orders');
    expect((await contentBy([cel('self.spec.deep')], deep)).code).toBe('TooCostly');
  });
});
