import { linkKeys, markKeys } from '@kascade/api';
import { expect, test } from 'vitest';
import { describeServiceObject } from '../src/index.ts';

const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Database', name: 'orders', uid: 'owner' }];

test.each([
  ['that Kascade linked, and an operator then took charge of', 'kascade', ownerReferences, true],
  ['that an operator made, with labels that a tenant chose', 'operator', ownerReferences, false],
  ['that was restored from a backup', 'restorer', undefined, true],
])('an object %s', (_, manager, owners, isCopy) => {
  const metadata = {
    name: 'child',
    namespace: 'team',
    labels: { [linkKeys.agentLabel]: 'eu', [markKeys.setLabel]: 'all' },
    annotations: { [linkKeys.namespace]: 'other-team', [linkKeys.name]: 'password' },
    ownerReferences: owners,
    managedFields: [{ manager, fieldsV1: { 'f:metadata': { 'f:labels': { [`f:${linkKeys.agentLabel}`]: {} } } } }],
  };
  const { copy, occupant } = describeServiceObject('eu', { apiVersion: 'v1', kind: 'Secret' }, { metadata });
  expect([copy !== undefined, occupant?.link]).toEqual([isCopy, undefined]);
});
