import { linkKeys, markKeys } from '@kascade/api';
import { expect, test } from 'vitest';
import { contentOf } from '../src/objects/content.ts';

test('a template hands no link or mark on to the objects that are made from it', () => {
  const labels = { [linkKeys.agentLabel]: 'east', [markKeys.setLabel]: 'all', app: 'db' };
  const annotations = { [linkKeys.name]: 'theirs', [markKeys.approved]: 'yes' };
  const specWith = (metadata) => ({ template: { metadata }, volumeClaimTemplates: [{ spec: {} }, { metadata }] });
  expect(contentOf('StatefulSet.apps', { metadata: {}, spec: specWith({ labels, annotations }) })).toEqual({
    spec: specWith({ labels: { app: 'db' } }),
  });
});

test("data that only has a mark's name is copied", () => {
  const spec = { labels: { [markKeys.setLabel]: 'all' }, metadata: { labels: null, annotations: 'text' } };
  expect(contentOf('Database.example.com', { metadata: {}, spec })).toEqual({ spec });
});

test('managedFields that take a list for a map own nothing in it', () => {
  const managedFields = [{ manager: 'tenant', fieldsV1: { 'f:spec': { 'f:ports': { 'f:http': {} } } } }];
  const service = { metadata: { managedFields }, spec: { ports: [{ port: 80, nodePort: 30_001 }] } };
  expect(contentOf('Service', service)).toEqual({ spec: { ports: [{ port: 80 }] } });
});
