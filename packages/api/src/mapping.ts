import { z } from 'zod';
import { kindFields, kindKey } from './object-ref.ts';
import { TemplatedSelector } from './selectors.ts';
import { serverRule, word } from './validation.ts';

const path = z.string().min(1).max(1024).describe('A path in gjson syntax, such as spec.users.0.name.');
const template = z.string().max(16_384).describe('A Go template.');
const regexFields = {
  pattern: z.string().max(4096).optional().describe("In Go's syntax. Without one, the replacement is the result."),
  replacement: z.string().max(16_384).optional().describe('$1 is the first group.'),
};
const Replacement = z.strictObject(regexFields);
export type Replacement = z.infer<typeof Replacement>;

/** An object with exactly one of these fields. */
function oneOf<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = Object.keys(shape);
  const message = `give exactly one of ${names.join(', ')}`;
  return z
    .strictObject(shape)
    .partial()
    .refine((given) => Object.values(given).filter((value) => value !== undefined).length === 1, message)
    .meta(serverRule(`${names.map((name) => `(has(self.${name}) ? 1 : 0)`).join(' + ')} == 1`, message));
}

const MutationStep = oneOf({
  cel: z.strictObject({ path, expression: z.string().min(1).max(4096) }),
  template: z.strictObject({ path, template }),
  regex: z.strictObject({ path, ...regexFields }),
  delete: z.strictObject({ path }),
});
export type MutationStep = z.infer<typeof MutationStep>;

const CONTAINER_MESSAGE =
  'nothing is copied as a Namespace or a CustomResourceDefinition: deleting one takes others along';
const CopyAs = z
  .strictObject(kindFields)
  .refine(
    (kind) => !['Namespace', 'CustomResourceDefinition.apiextensions.k8s.io'].includes(kindKey(kind)),
    CONTAINER_MESSAGE,
  )
  .meta(
    serverRule(
      "!(self.kind == 'Namespace' && self.apiVersion == 'v1') && !(self.kind == 'CustomResourceDefinition' && self.apiVersion.startsWith('apiextensions.k8s.io/'))",
      CONTAINER_MESSAGE,
    ),
  );

const steps = z.array(MutationStep).max(64).optional();
const contentFields = {
  copyAs: CopyAs.optional().describe("The copy's kind, if it is not the original's."),
  mutation: z
    .strictObject({
      spec: steps.describe('Steps that make the copy from its original.'),
      status: steps.describe('Steps that make the status that is sent on.'),
    })
    .optional(),
};

/** The fields of an entry of `resources` that say what a source's copy is. */
export const resourceMappingFields = {
  ...contentFields,
  naming: z
    .strictObject({ namespace: template.optional(), name: template.optional() })
    .optional()
    .describe("Where new copies go. What is left out follows the set's naming."),
};

const locatorFields = {
  selector: TemplatedSelector.optional(),
  path: path.optional().describe('A gjson path that yields names. It is read on both primaries, and paired in order.'),
  regex: Replacement.optional().describe('Applied to each name that path yields.'),
  template: template.optional().describe("A Go template that gives one name. It is evaluated on each side's primary."),
  rewrite: oneOf({ regex: Replacement, template })
    .optional()
    .describe('Gives what a selector or reference found its name on the other side. Default: the same name.'),
};
const LocatorFields = z.strictObject(locatorFields);
export type Locator = z.infer<typeof LocatorFields> & { reference?: string };

/**
 * Adds the rules for how the ways to find something combine. `namedBy` are the fields that yield names, of which
 * one may be given; a selector stands alone or narrows it.
 */
export function withLocatorRules<Schema extends z.ZodType<Locator>>(schema: Schema, namedBy: (keyof Locator)[]) {
  const ways = [...namedBy, 'selector' as const];
  const count = (locator: Locator, fields: (keyof Locator)[]) =>
    fields.filter((field) => locator[field] !== undefined).length;
  const rules: { holds: (locator: Locator) => boolean; rule: string; message: string }[] = [
    {
      holds: (locator) => count(locator, ways) > 0,
      rule: ways.map((field) => `has(self.${field})`).join(' || '),
      message: `give one of ${ways.join(', ')}`,
    },
    {
      holds: (locator) => count(locator, namedBy) <= 1,
      rule: `${namedBy.map((field) => `(has(self.${field}) ? 1 : 0)`).join(' + ')} <= 1`,
      message: `give only one of ${namedBy.join(', ')}`,
    },
    {
      holds: (locator) => !locator.regex || locator.path !== undefined,
      rule: '!has(self.regex) || has(self.path)',
      message: 'regex needs a path',
    },
    {
      holds: (locator) => !locator.rewrite || count(locator, ['path', 'template']) === 0,
      rule: '!has(self.rewrite) || !(has(self.path) || has(self.template))',
      message: 'path and template give the names of both sides, and take no rewrite',
    },
  ];
  return rules
    .reduce((refined, { holds, message }) => refined.refine(holds, message), schema)
    .meta({ 'x-kubernetes-validations': rules.map(({ rule, message }) => ({ rule, message })) });
}

/** The fields of an entry of `related` that say where its objects are and what their copies are. */
export const relatedMappingFields = {
  ...contentFields,
  ...locatorFields,
  namespace: withLocatorRules(LocatorFields, ['path', 'template'])
    .optional()
    .describe("Finds namespaces in the same ways. Default: each primary's own."),
  ownership: word(['required', 'any'])
    .optional()
    .describe("For origin service: any sends back a named object that the primary's copy does not own."),
  syncStatus: z.boolean().optional().describe("Copies the original's status too."),
};

export type RelatedMappingSpec = z.infer<z.ZodObject<typeof relatedMappingFields>> &
  Locator & { origin: 'source' | 'service'; apiVersion: string; kind: string };

export type MappingSpec = z.infer<z.ZodObject<typeof resourceMappingFields>> & {
  apiVersion: string;
  kind: string;
  related?: RelatedMappingSpec[];
};

/** Whether an entry of `related` has more than a `reference` and a plain selector. */
export function isMappedRelation({ selector, ...relation }: RelatedMappingSpec): boolean {
  const { copyAs, mutation, path, template, rewrite, namespace, syncStatus } = relation;
  const hasTemplates = Object.entries(selector?.matchLabels ?? {}).some((label) => label.join().includes('{{'));
  return (
    hasTemplates || Boolean(copyAs || mutation || path || template !== undefined || rewrite || namespace || syncStatus)
  );
}

/** Whether an entry of `resources` makes its own copies anything but their sources, under the set's `naming`. */
export const isMapped = ({ copyAs, naming, mutation }: MappingSpec): boolean => Boolean(copyAs || naming || mutation);

/** Whether an entry of `resources` has anything to compile. */
export const needsMapping = (spec: MappingSpec): boolean =>
  isMapped(spec) || spec.related?.some(isMappedRelation) === true;
