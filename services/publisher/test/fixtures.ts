import { publishedResourceKind } from '@kascade/published';

export const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more });

export const version = (name: string, more = {}) => ({
  name,
  served: true,
  storage: false,
  schema: { openAPIV3Schema: object({ spec: object({ size: { type: 'integer' } }) }) },
  ...more,
});

/** A CRD's spec, with its fields in the API server's order. */
export const databases = (versions = [version('v1', { storage: true })]) => ({
  group: 'example.com',
  names: { plural: 'databases', singular: 'database', shortNames: ['db'], kind: 'Database', listKind: 'DatabaseList' },
  scope: 'Namespaced',
  versions,
});

export const published = (spec = {}, status?: object) => ({
  ...publishedResourceKind,
  metadata: { name: 'databases', uid: 'u', resourceVersion: '1' },
  spec: { resource: { apiGroup: 'example.com', kind: 'Database' }, ...spec },
  status,
});
