import { z } from 'zod';
import { list, strings, unsupported } from './conversion.ts';

const EXACT = 'Kascade copies content exactly';

const selectorFields = {
  matchLabels: strings,
  matchExpressions: list(
    z.strictObject({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }),
  ),
};
const Selector = z.strictObject(selectorFields);
export type Selector = z.infer<typeof Selector>;

/** A Go template, less the white space that means nothing in it. */
const template = z.string().transform((text) => text.replace(/\{\{.*?\}\}/gs, (action) => action.replace(/\s/g, '')));

const RelatedSelector = z.strictObject({
  ...selectorFields,
  matchLabels: strings.refine(
    (labels) => !JSON.stringify(labels ?? {}).includes('{{'),
    'cannot be expressed: a selector takes no templates. Use a reference',
  ),
  rewrite: z
    .strictObject({
      regex: unsupported('a related object keeps its name'),
      template: z
        .strictObject({
          template: template.refine(
            (text) => text === '{{.Value}}',
            'cannot be expressed: a related object keeps its name, as with "{{ .Value }}"',
          ),
        })
        .optional(),
    })
    .optional(),
});

/** In a GJSON path `#` walks a list, which Kascade does by itself. */
const FieldPath = z
  .string()
  .transform((path) => path.replaceAll('.#.', '.'))
  .refine(
    (path) => /^[\w-]+(\.[\w-]+)*$/.test(path) && !/\.\d+(\.|$)/.test(path),
    'cannot be expressed: a reference is field names joined by dots, with no index, query or escape',
  );

const Related = z.strictObject({
  identifier: z.string(),
  origin: z.enum(['kcp', 'service']),
  group: z.string().optional(),
  version: z.string().optional(),
  resource: z.string().optional(),
  kind: z.string().optional(),
  cleanup: z.boolean().default(false),
  object: z.strictObject({
    reference: z.strictObject({ path: FieldPath, regex: unsupported('a reference is the name as it is') }).optional(),
    selector: RelatedSelector.optional(),
    template: unsupported('names are not templated. Use a reference or a selector'),
    namespace: unsupported("a related object is in its primary's namespace"),
  }),
  projection: unsupported('a copy has the kind of its source'),
  mutation: unsupported(EXACT),
  syncStatus: unsupported("a related object's status is not copied"),
  // The claim in the APIExport holds the one, and related objects are always watched.
  identityHash: z.string().optional(),
  watch: z.unknown().optional(),
});
export type Related = z.infer<typeof Related>;

/** api-syncagent's PublishedResource, as far as Kascade can express one. */
export const PublishedResource = z.strictObject({
  apiVersion: z.literal('syncagent.kcp.io/v1alpha1'),
  kind: z.string(),
  metadata: z.object({ name: z.string().min(1) }),
  spec: z.strictObject({
    resource: z.strictObject({
      apiGroup: z.string(),
      version: z.string().optional(),
      versions: list(z.string()),
      kind: z.string(),
    }),
    filter: z.strictObject({ namespace: Selector.nullish(), resource: Selector.nullish() }).nullish(),
    naming: z.strictObject({ name: template.optional(), namespace: template.optional() }).nullish(),
    enableWorkspacePaths: unsupported("copies carry their workspace's cluster name, not its path"),
    projection: z
      .strictObject({
        group: z.string().optional(),
        version: z.string().optional(),
        versions: strings,
        kind: z.string().optional(),
        scope: unsupported('a copy has the scope of its source. Remove this if the CRD has that scope too'),
        // These shape the published schema alone.
        plural: z.string().optional(),
        shortNames: list(z.string()),
        categories: list(z.string()),
      })
      .nullish(),
    mutation: unsupported(EXACT),
    related: list(Related),
    synchronization: z.strictObject({ enabled: z.boolean().default(false) }).nullish(),
  }),
  status: z.unknown().optional(),
});
export type PublishedResource = z.infer<typeof PublishedResource>;
