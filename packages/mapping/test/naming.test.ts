import { expect, test } from 'vitest';
import { mappingOf, source, subject, unwrap } from './fixtures.ts';

const placeBy = async (fields, changes = {}) => unwrap((await mappingOf(fields)).place({ ...subject, ...changes }));

test.each([
  [{}, 'k-1', 'orders'],
  [{ namespace: '{{ .ClusterName }}', name: '' }, 'ws1', 'orders'],
  [{ name: ' {{ .ClusterPath | replace ":" "." }}-{{ .Object.metadata.name }}\r\n' }, 'k-1', 'root.shop-orders'],
  [{ namespace: '$remoteClusterName-$remoteNamespace', name: '$remoteName-db' }, 'ws1-team', 'orders-db'],
  [{ namespace: '$remoteNamespaceHash', name: '$remoteNameHash' }, 'd25187dc137f35c88bc8', '9658403816409e66eba2'],
])('places by %j', async (naming, namespace, name) => expect(await placeBy({ naming })).toEqual({ namespace, name }));

test.each([
  [{ name: '{{ .Object.spec.gone }}' }, '"<no value>" is not a valid name'],
  [{ name: '{{ "../secrets/x" }}' }, 'is not a valid name'],
  [{ name: '$remoteName{{ "" }}' }, '"$remoteName" is not a valid name'],
  [{ name: '{{ repeat 254 "a" }}' }, 'at most 253'],
  [{ name: '{{ "" }}' }, '"" is not a valid name'],
  [{ namespace: 'a.b' }, 'is not a valid namespace'],
])('refuses the result of %j', async (naming, message) => {
  expect(await placeBy({ naming })).toMatchObject({ code: 'BadResult', message: expect.stringContaining(message) });
});

test('names from the mutated source', async () => {
  const mutation = { spec: [{ cel: { path: 'spec.tier', expression: 'other.kind == "Database" ? "gold" : ""' } }] };
  expect((await placeBy({ mutation, naming: { name: '{{ lower .Object.spec.tier }}' } })).name).toBe('gold');
});

test('a cluster-scoped copy has no namespace, and a Role may have a colon', async () => {
  const copyAs = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' };
  const naming = { namespace: '{{ fail "unused" }}', name: 'db:$remoteName' };
  expect(await placeBy({ copyAs, naming }, { copyIsNamespaced: false })).toEqual({ namespace: '', name: 'db:orders' });
});

test('a namespaced copy of a cluster-scoped source needs a namespace', async () => {
  const changes = { source: { ...source, metadata: { name: 'a' } }, defaultPlace: { namespace: '', name: 'a' } };
  expect(await placeBy({}, changes)).toMatchObject({ code: 'BadResult', field: 'r.naming.namespace' });
});

test.each([
  ['kube-system', true],
  ['{{ if .Object.spec.shared }}kube-system{{ else }}other{{ end }}', true],
  ['$remoteNamespace', false],
  ['kube-{{ .Object.spec.suffix }}', false],
  ['{{ .Object.spec.namespace | trimPrefix "kube-system" }}', false],
])('%s spells out kube-system: %s', async (namespace, spells) => {
  expect((await mappingOf({ naming: { namespace } })).spellsOut('kube-system')).toBe(spells);
});
