import { z } from 'zod';
import { CopySetSpec, CopySetStatus, Counts } from './copy-set.ts';
import { SyncRequestSpec, SyncRequestStatus } from './sync-request.ts';

/** JSON Schema, less what a structural schema may not hold. */
export function structural(schema: z.ZodType): object {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
    io: 'input',
    target: 'openapi-3.0',
    override: ({ jsonSchema }) => {
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return converted;
}

const column = (name: string, type: string, jsonPath: string, priority = 0) => ({ name, type, jsonPath, priority });
const countColumn = (field: string) => column(field.toUpperCase(), 'integer', `.status.${field}`);

function definition(kind: string, spec: z.ZodType, status: z.ZodType, columns: object[]) {
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.kascade.dev` },
    spec: {
      group: 'kascade.dev',
      scope: 'Namespaced',
      names: { kind, plural, categories: ['kascade'] },
      versions: [
        {
          name: 'v1alpha1',
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [...columns, column('AGE', 'date', '.metadata.creationTimestamp')],
          schema: {
            openAPIV3Schema: {
              type: 'object',
              required: ['spec'],
              properties: {
                metadata: { type: 'object', properties: { name: { type: 'string', maxLength: 63 } } },
                spec: structural(spec),
                status: structural(status),
              },
            },
          },
        },
      ],
    },
  };
}

/** The CustomResourceDefinitions of Kascade's kinds. */
export const customResourceDefinitions = () => [
  definition('CopySet', CopySetSpec, CopySetStatus, [
    column('READY', 'string', '.status.conditions[?(@.type=="Ready")].status'),
    ...Object.keys(Counts.shape).map(countColumn),
    column('SCHEDULED', 'integer', '.status.scheduled', 1),
    column('MESSAGE', 'string', '.status.conditions[?(@.type=="Ready")].message', 1),
  ]),
  definition('SyncRequest', SyncRequestSpec, SyncRequestStatus, [
    column('SET', 'string', '.spec.set'),
    column('PHASE', 'string', '.status.phase'),
    ...['total', 'done', 'held', 'skipped', 'failed'].map(countColumn),
  ]),
];
