import { digest } from '@kascade/api';
import { expect, test } from 'vitest';
import { fateOf } from '../src/index.ts';

const copy = { place: { namespace: 'team', name: 'owned' }, marks: { set: 'all', policy: {} } };
const used = { users: { live: 1, leaving: 0 } };
const endpoints = { policy: { labels: { 'endpoints.kubernetes.io/managed-by': 'endpoint-controller' } } };

test.each([
  ['ConfigMap', 'kube-root-ca.crt', {}, {}, 'made-by-cluster'],
  ['ConfigMap', 'kube-root-ca.crt', {}, used, 'made-by-cluster'],
  ['Secret', 'kube-root-ca.crt', {}, {}, 'wanted'],
  ['ServiceAccount', 'default', { authored: digest({}) }, {}, 'made-by-cluster'],
  ['ServiceAccount', 'default', {}, {}, 'wanted'],
  ['ServiceAccount', 'bare', { authored: digest({}) }, {}, 'wanted'],
  ['Service', 'kubernetes', {}, {}, 'made-by-cluster'],
  ['Endpoints', 'web', endpoints, {}, 'made-by-cluster'],
  ['Secret', 'owned', {}, { controller: 'copied' }, 'made-by-owner'],
  ['Secret', 'owned', { deletedAt: 'now' }, { controller: 'copied', copy }, 'made-by-owner'],
  ['Secret', 'owned', {}, { controller: 'copied', ...used }, 'wanted'],
  ['Secret', 'owned', {}, { controller: 'unseen' }, 'owner-unseen'],
  ['Secret', 'owned', {}, { controller: 'unseen', copy }, 'wanted'],
])('%s %s, with %j and %j: %s', (kind, name, source, facts, expected) => {
  const related = [{ origin: 'source', apiVersion: 'v1', kind }];
  const fate = fateOf(
    {
      object: { apiVersion: 'v1', kind, workspace: '', namespace: 'default', name },
      source: { digest: 'some', authored: 'some', policy: {}, ...source },
      ...facts,
    },
    { set: { name: 'all', spec: { resources: [{ apiVersion: 'v1', kind, related }] } } },
  );
  expect(fate.wanted ? 'wanted' : fate.cause).toBe(expected);
});
