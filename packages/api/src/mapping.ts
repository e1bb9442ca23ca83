import { z } from 'zod';
import { type KindRef, kindFields, kindKey } from './object-ref.ts';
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

const steps = z.array(MutationStep).max(64).optional();
const contentFields = {
  copyAs: z.strictObject(kindFields).optional().describe("The copy's kind, if it is not the original's."),
  mutation: z
    .strictObject({
      spec: steps.describe('Steps that make the copy from its original.'),
      status: steps.describe('Steps that make the status that is sent on.'),
    })
    .optional(),
};

/** A rule for zod, and the same in CEL for the API server. */
interface Rule<Value> {
  holds: (value: Value) => boolean;
  rule: string;
  message: string;
}

export const withRules = <Schema extends z.ZodType>(schema: Schema, rules: Rule<z.output<Schema>>[]) =>
  rules
    .reduce((refined, { holds, message }) => refined.refine(holds, message), schema)
    .meta({ 'x-kubernetes-validations': rules.map(({ rule, message }) => ({ rule, message })) });

const isContainer = (kind: KindRef) =>
  ['Namespace', 'CustomResourceDefinition.apiextensions.k8s.io'].includes(kindKey(kind));
const isContainerInCel = (it: string) =>
  `${it}.kind == 'Namespace' && ${it}.apiVersion == 'v1' || ` +
  `${it}.kind == 'CustomResourceDefinition' && ${it}.apiVersion.startsWith('apiextensions.k8s.io/')`;

/** Deleting one of these takes other objects along, and the guards for that go by the source's kind. */
export const containersStay: Rule<KindRef & { copyAs?: KindRef }> = {
  holds: (entry) => !entry.copyAs || !(isContainer(entry) || isContainer(entry.copyAs)),
  rule: `!has(self.copyAs) || !(${isContainerInCel('self')} || ${isContainerInCel('self.copyAs')})`,
  message: 'copyAs does not go from or to a Namespace or a CustomResourceDefinition',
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
export function withLocatorRules<Schema extends z.ZodType<Locator>>(
  schema: Schema,
  namedBy: (keyof Locator)[],
  others: Rule<z.output<Schema>>[] = [],
) {
  const ways = [...namedBy, 'selector' as const];
  const count = (locator: Locator, fields: (keyof Locator)[]) =>
    fields.filter((field) => locator[field] !== undefined).length;
  const rules: Rule<Locator>[] = [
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
  return withRules(schema, [...rules, ...others]);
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

export const hasTemplates = (selector: Locator['selector']): boolean =>
  Object.entries(selector?.matchLabels ?? {}).some((label) => label.join().includes('{{'));

/** Whether an entry of `related` has more than a `reference` and a plain selector. */
export function isMappedRelation({ selector, ...relation }: RelatedMappingSpec): boolean {
  const { copyAs, mutation, path, template, rewrite, namespace, syncStatus } = relation;
  return (
    hasTemplates(selector) ||
    Boolean(copyAs || mutation || path || template !== undefined || rewrite || namespace || syncStatus)
  );
}

/** Whether an entry of `resources` makes its own copies anything but their sources, under the set's `naming`. */
export const isMapped = ({ copyAs, naming, mutation }: MappingSpec): boolean => Boolean(copyAs || naming || mutation);

/** Whether an entry of `resources` has anything to compile. */
export const needsMapping = (spec: MappingSpec): boolean =>
  isMapped(spec) || spec.related?.some(isMappedRelation) === true;
