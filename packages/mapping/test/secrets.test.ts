import { expect, test } from 'vitest';
import { mappingOf, source, subject, unwrap, workspace } from './fixtures.ts';

const kind = { apiVersion: 'v1', kind: 'Secret' };
const secret = { ...kind, metadata: { name: 'login', namespace: 'team' }, data: { user: 'HUSH' } };
const failing = [{ template: { path: 'data.x', template: '{{ fail .LocalObject.data.user }}' } }];
const missingKey = [{ cel: { path: 'data.x', expression: '{"a": "b"}[self.data.user]' } }];
const ofSecret = { ...subject, source: secret };
const related = (fields) => ({ related: [{ origin: 'source', ...kind, ...fields }] });
const primaries = (it) => ({ source: it, copy: it, workspace });

test.each([
  ['a bad name', { ...kind, naming: { name: '{{ .Object.data.user }}' } }, (it) => it.place(ofSecret)],
  ['a missing key', { ...kind, mutation: { spec: missingKey } }, (it) => it.content(ofSecret)],
  ['fail', { ...kind, mutation: { spec: failing } }, (it) => it.content(ofSecret)],
  ['a copy', { copyAs: kind, mutation: { status: failing } }, (it) => it.status({ ...subject, copy: secret })],
  ['a related one', related({ mutation: { spec: failing } }), (it) => it.related[0].content(secret)],
  [
    'a rewrite',
    related({ selector: {}, rewrite: { template: '{{ .RelatedObject.data.user }}' } }),
    (it) => it.related[0].rewriteName(primaries(source), secret),
  ],
  [
    'a primary',
    { ...kind, ...related({ kind: 'ConfigMap', template: '{{ .Object.data.user }}' }) },
    (it) => it.related[0].names(primaries(secret)),
  ],
])('a problem quotes nothing of a Secret: %s', async (_, spec, ask) => {
  const { message } = unwrap(ask(await mappingOf(spec)));
  expect(message).toMatch(/^an expression [a-z ]+; more is withheld for a Secret$/);
});

test('a bad name for a related Secret is quoted, since it comes from the primary', async () => {
  const mapping = await mappingOf(related({ template: '{{ .Object.spec.password }}' }));
  expect(unwrap(mapping.related[0].names(primaries(source))).message).toContain('a+b<c');
});
