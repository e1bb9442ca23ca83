import { expect, test } from 'vitest';
import { isReserved } from '../src/naming.ts';

test.each([
  ['example.com/v1', 'agent', true, false],
  ['example.com/v1', 'agent', false, true],
  ['v1', 'agent', true, true],
  ['apps/v1', 'agent', true, true],
  ['rbac.authorization.k8s.io/v1', 'agent', true, true],
  ['kascade.dev/v1alpha1', 'agent', true, true],
  ['v1', 'kube-system', true, false],
  ['example.com/v1', 'kube-system', false, true],
])('a copy of %s in %s, spelled out: %s, is refused: %s', (apiVersion, namespace, spelledOut, refused) => {
  const facts = { object: { apiVersion: 'tenants.example.com/v1', kind: 'Thing' }, mapped: { spelledOut } };
  const place = { namespace, name: 'one', as: { apiVersion, kind: 'Thing' } };
  expect(isReserved({ agentNamespace: 'agent' }, facts, place)).toBe(refused);
});
