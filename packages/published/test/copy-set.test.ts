import { expect, test } from 'vitest';
import { copySetOf, PublishedResource, publishedResourceKind, type Types } from '../src/index.ts';

const resource = { apiGroup: 'example.com', version: 'v1', kind: 'Database' };
const convert = (spec: object, types?: Types, name = 'databases') =>
  copySetOf(
    PublishedResource.parse({ ...publishedResourceKind, metadata: { name }, spec: { resource, ...spec } }),
    types,
  );

test("api-syncagent's habits are spelt out", () => {
  expect(convert({ fieldOfANewerCrd: true })).toEqual({
    outcome: 'converted',
    name: 'databases',
    notes: [],
    spec: {
      naming: 'api-syncagent',
      resources: [{ apiVersion: 'example.com/v1', kind: 'Database', syncStatus: true, drift: 'keep' }],
      syncOptions: [
        'Prune=if-requested',
        'Delete=always',
        'Replace=if-requested',
        'Force=if-requested',
        'Adopt=always',
      ],
      locked: ['Prune', 'Delete', 'Replace', 'Force', 'Adopt', 'Propagation', 'GracePeriod'],
      garbageCollect: { propagation: 'auto', onSetDelete: 'retain' },
    },
  });
});

test('long names give valid names that differ', () => {
  const names = ['a', 'b'].map((last) => convert({}, {}, `${'x'.repeat(53)}.${'y'.repeat(20)}${last}`).name);
  expect(names).toEqual(Array(2).fill(expect.stringMatching(/^x{53}-[0-9a-f]{8}$/)));
  expect(names[0]).not.toBe(names[1]);
});
