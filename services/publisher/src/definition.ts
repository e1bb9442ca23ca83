import { structural } from '@kascade/api';
import { PublishedResource } from '@kascade/published';
import { crdKind } from './schema/crd.ts';

/** The CRD of PublishedResource, for a cluster that does not have api-syncagent's. */
export const publishedResourceDefinition = () => ({
  ...crdKind,
  metadata: { name: 'publishedresources.syncagent.kcp.io' },
  spec: {
    group: 'syncagent.kcp.io',
    scope: 'Cluster',
    names: { kind: 'PublishedResource', plural: 'publishedresources' },
    versions: [
      {
        name: 'v1alpha1',
        served: true,
        storage: true,
        subresources: { status: {} },
        additionalPrinterColumns: [
          { name: 'SCHEMA', type: 'string', jsonPath: '.status.resourceSchemaName' },
          { name: 'AGE', type: 'date', jsonPath: '.metadata.creationTimestamp' },
        ],
        schema: { openAPIV3Schema: structural(PublishedResource.pick({ spec: true, status: true })) },
      },
    ],
  },
});
