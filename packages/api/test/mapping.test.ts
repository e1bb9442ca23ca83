import { expect, test } from 'vitest';
import { z } from 'zod';
import { relatedMappingFields, resourceMappingFields } from '../src/mapping.ts';
import { formatIssues } from '../src/validation.ts';

const Fields = z.strictObject({ ...resourceMappingFields, ...relatedMappingFields });
const remove = { path: 'a' };

test.each([
  [{ mutation: { spec: [{ delete: remove }] }, namespace: { path: 'a', regex: {} }, ownership: 'Any' }, undefined],
  [{ mutation: { spec: [{}] } }, 'mutation.spec[0]: give exactly one of cel, template, regex, delete'],
  [{ mutation: { status: [{ delete: remove, regex: remove }] } }, expect.stringContaining('exactly one')],
  [{ namespace: {} }, 'namespace: give one of path, template, selector'],
  [{ namespace: { path: 'a', template: 'b' } }, 'namespace: give only one of path, template'],
  [{ namespace: { template: 'a', regex: {} } }, 'namespace: regex needs a path'],
  [{ namespace: { template: 'a', rewrite: { template: 'b' } } }, expect.stringContaining('take no rewrite')],
])('%j', (fields, message) => {
  const { error } = Fields.safeParse(fields);
  expect(error && formatIssues(error)).toEqual(message);
});
