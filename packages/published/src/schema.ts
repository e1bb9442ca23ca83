import { z } from 'zod';

export const publishedResourceKind = { apiVersion: 'syncagent.kcp.io/v1alpha1', kind: 'PublishedResource' } as const;

const text = z.string().optional();
const strings = z.record(z.string(), z.string()).nullish();

/** A list that may be left out, or left blank. */
const list = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

/** `object` says what becomes of an unknown field. */
function schemaOf(object: <Shape extends z.ZodRawShape>(shape: Shape) => z.ZodObject<Shape>) {
  const selectorFields = {
    matchLabels: strings,
    matchExpressions: list(object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() })),
  };
  const regexFields = { pattern: text, replacement: text };
  const regex = object(regexFields).nullish();
  const template = object({ template: z.string().default('') }).nullish();

  const steps = list(
    object({
      delete: object({ path: z.string() }).nullish(),
      regex: object({ path: z.string(), ...regexFields }).nullish(),
      template: object({ path: z.string(), template: z.string() }).nullish(),
      cel: object({ path: z.string(), expression: z.string() }).nullish(),
    }),
  );
  const mutation = object({ spec: steps, status: steps }).nullish();

  const locatorFields = {
    reference: object({ path: z.string(), regex }).nullish(),
    selector: object({ ...selectorFields, rewrite: object({ regex, template }).nullish() }).nullish(),
    template,
  };
  const related = object({
    identifier: z.string(),
    origin: z.enum(['kcp', 'service']),
    group: text,
    version: text,
    resource: text,
    kind: z
      .enum(['Secret', 'ConfigMap'], 'must be Secret or ConfigMap. Else give group, version and resource')
      .optional(),
    identityHash: text,
    projection: object({ group: text, version: text, resource: text }).nullish(),
    object: object({ ...locatorFields, namespace: object(locatorFields).nullish() }),
    mutation,
    syncStatus: z.boolean().default(false),
    cleanup: z.boolean().default(false),
    // Related objects are always watched.
    watch: z.unknown().meta({ 'x-kubernetes-preserve-unknown-fields': true }).optional(),
  });

  return object({
    apiVersion: z.literal(publishedResourceKind.apiVersion),
    kind: z.literal(publishedResourceKind.kind),
    metadata: z.object({ name: z.string().min(1) }),
    spec: object({
      resource: object({ apiGroup: z.string(), version: text, versions: list(z.string()), kind: z.string() }),
      filter: object({
        namespace: object(selectorFields).nullish(),
        resource: object(selectorFields).nullish(),
      }).nullish(),
      naming: object({ name: text, namespace: text }).nullish(),
      enableWorkspacePaths: z.boolean().default(false),
      projection: object({
        group: text,
        version: text,
        versions: strings,
        kind: text,
        scope: z.enum(['Cluster', 'Namespaced']).optional(),
        plural: text,
        // Absent or null keeps the CRD's, and an empty list clears them.
        shortNames: z.array(z.string()).nullish(),
        categories: z.array(z.string()).nullish(),
      }).nullish(),
      mutation,
      related: list(related),
      synchronization: object({ enabled: z.boolean().default(false) }).nullish(),
    }),
    status: z.object({ resourceSchemaName: text }).nullish(),
  });
}

/** api-syncagent's PublishedResource, from an API server. Fields of a newer CRD are dropped. */
export const PublishedResource = schemaOf((shape) => z.object(shape));
export type PublishedResource = z.infer<typeof PublishedResource>;

/** The same from a file, where an unknown field is a mistake. */
export const StrictPublishedResource = schemaOf((shape) => z.strictObject(shape));

export type Spec = PublishedResource['spec'];
export type Related = Spec['related'][number];
export type Selector = NonNullable<NonNullable<Spec['filter']>['resource']>;
