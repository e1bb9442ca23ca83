import { expect, test } from 'vitest';
import { copy, mappingOf, source, unwrap, workspace } from './fixtures.ts';

const primaries = { source, copy, workspace };
const secret = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'x-tls' },
  data: { a: '1' },
  status: { a: 1, b: 2 },
};
const relatedBy = async (fields) =>
  (await mappingOf({ related: [{ origin: 'service', apiVersion: 'v1', kind: 'Secret', ...fields }] })).related[0];
const asText = ({ pairs }) => pairs.map(({ origin, destination }) => `${origin}>${destination}`).join(' ');

test.each([
  [{ template: '{{ .Object.metadata.name }}-app' }, 'orders-1-app>orders-app'],
  [{ template: '{{ .Side }}-{{ .ClusterName }}', origin: 'source' }, 'kcp-ws1>service-ws1'],
  [{ template: '{{ .Object.status.secret }}-app' }, ''],
  [{ path: 'spec.users.#.name' }, 'x-ann>ann x-bob>bob'],
  [{ path: 'spec.users.#.name', regex: { pattern: '^ann$|(.+)', replacement: '$1' } }, 'x-bob>bob'],
  [{ path: 'status.gone' }, ''],
])('%j pairs names', async (fields, pairs) => {
  expect(asText(unwrap((await relatedBy(fields)).names(primaries)))).toBe(pairs);
});

test.each([
  [{ path: 'status.host' }, 'Unpaired'],
  [{ path: 'spec.password' }, 'BadResult'],
  [{ path: 'spec.users.#.name', regex: { pattern: '^[a-z]+$', replacement: 'same' } }, 'BadResult'],
  [{ selector: { matchLabels: { '{{ "" }}': 'a' } } }, 'BadResult'],
  [{ selector: { matchLabels: { a: '{{ "x,b!=y" }}' } } }, 'BadResult'],
  [{ selector: { matchLabels: { tenant: 'a', '{{ "tenant" }}': 'b' } } }, 'BadResult'],
])('%j is %s', async (fields, code) => expect(unwrap((await relatedBy(fields)).names(primaries)).code).toBe(code));

test('each primary gets its own selector', async () => {
  const matchLabels = { tenant: ' {{ .ClusterName }} ', '{{ .RemoteObject.metadata.name }}': 'x', '{{ "" }}': 'y' };
  const related = await relatedBy({ selector: { matchLabels } });
  for (const name of ['ws1', 'ws2']) {
    const search = unwrap(related.names({ ...primaries, workspace: { name, path: '' } }));
    expect(search).toEqual({ selector: { matchLabels: { tenant: name, orders: 'x' } } });
  }
});

test.each([
  [undefined, 'x-tls'],
  [{ regex: { pattern: '^x-', replacement: '' } }, 'tls'],
  [{ regex: { replacement: 'fixed' } }, 'fixed'],
  [{ template: '{{ .LocalObject.metadata.name }}.{{ .Value }}.{{ .RelatedObject.data.a }}' }, 'orders-1.x-tls.1'],
  [{ template: '{{ .Value | upper }}' }, expect.objectContaining({ code: 'BadResult' })],
])('rewrites by %j', async (rewrite, name) => {
  const related = await relatedBy({ selector: { matchLabels: { a: 'b' } }, rewrite });
  expect(unwrap(related.rewriteName(primaries, secret))).toEqual(name);
});

test("namespaces are the primaries' own, unless the entry finds others", async () => {
  const own = await relatedBy({ template: 'a' });
  expect(asText(unwrap(own.namespaces(primaries)))).toBe('ws1>team');
  expect(unwrap(own.namespaces({ ...primaries, source: { metadata: { name: 'a' } } })).code).toBe('BadResult');

  const template = '{{ if eq .Side "kcp" }}default{{ else }}kube-system{{ end }}';
  const other = await relatedBy({ template: 'a', namespace: { template } });
  expect(asText(unwrap(other.namespaces(primaries)))).toBe('kube-system>default');
  expect([own.spellsOut('kube-system'), other.spellsOut('kube-system')]).toEqual([false, true]);

  const rewrite = { template: '{{ .Value }}{{ .RelatedObject.data | default "-copy" }}' };
  const selected = await relatedBy({ template: 'a', namespace: { selector: { matchLabels: { a: 'b' } }, rewrite } });
  expect(unwrap(selected.rewriteNamespace(primaries, 'found'))).toBe('found-copy');
});

test('content is mutated and projected, and status steps hide what they delete', async () => {
  const mutation = { spec: [{ delete: { path: 'data.a' } }], status: [{ delete: { path: 'status.a' } }] };
  const related = await relatedBy({ template: 'a', copyAs: { apiVersion: 'v1', kind: 'ConfigMap' }, mutation });
  expect(unwrap(related.content(secret))).toEqual({ ...secret, kind: 'ConfigMap', data: {} });
  expect(unwrap(related.status(secret))).toEqual({ b: 2 });
});
