import { fold, type RuleSelector } from '@kascade/api';
import { isFields } from '@kascade/kube';
import { z } from 'zod';
import { list, strings, unsupported } from './conversion.ts';

const choice = <const Word extends string>(...words: [Word, ...Word[]]) =>
  z.preprocess(
    (value) => words.find((word) => typeof value === 'string' && fold(word) === fold(value)) ?? value,
    z.enum(words),
  );

const metadata = {
  namespace: z.string().nullish(),
  labels: strings,
  annotations: strings,
};

const objectMetadata = z.looseObject({
  ...metadata,
  name: z.string().nullish(),
  ownerReferences: unsupported('owners are not copied'),
  finalizers: unsupported('finalizers are not copied'),
});

const EmbeddedObject = z.looseObject({
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  metadata: objectMetadata.nullish(),
});

/** One document of the output of `vela dry-run`. */
export const RenderedObject = EmbeddedObject.extend({
  metadata: objectMetadata.extend({
    name: z.string().min(1),
    namespace: z.string().optional(),
    labels: z.record(z.string(), z.string()).default({}),
    annotations: z.record(z.string(), z.string()).optional(),
  }),
});
export type RenderedObject = z.infer<typeof RenderedObject>;

const Objects = z.strictObject({ objects: z.array(EmbeddedObject) });

const Component = z
  .strictObject({
    name: z.string().min(1),
    type: z.string().min(1),
    properties: z.unknown().optional(),
    traits: list(z.strictObject({ type: z.string().min(1), properties: z.unknown().optional() })),
    dependsOn: list(z.string()),
    inputs: list(z.object({ from: z.string() })),
    outputs: list(z.object({ name: z.string() })),
    scopes: unsupported('Kascade has no scopes'),
    externalRevision: unsupported('Kascade keeps no revisions'),
  })
  .transform(({ properties, ...component }, context) => {
    const listed = component.type === 'k8s-objects' ? Objects.safeParse(properties) : undefined;
    for (const issue of listed?.error?.issues ?? [])
      context.addIssue({ ...issue, path: ['properties', ...issue.path] });
    return { ...component, objects: listed?.data?.objects };
  });
export type Component = z.infer<typeof Component>;

/** To KubeVela an empty list is no condition. */
const withoutEmpty = (selector: object): RuleSelector =>
  Object.fromEntries(Object.entries(selector).filter(([, values]) => values?.length));

const names = z.array(z.string()).nullish();
const selectorFields = z.strictObject({
  componentNames: names,
  componentTypes: names,
  oamTypes: names,
  traitTypes: names,
  resourceTypes: names,
  resourceNames: names,
});
const selector = selectorFields.transform(withoutEmpty);

const Rule = z.strictObject({
  selector,
  strategy: choice('onAppUpdate', 'onAppDelete', 'never').default('onAppUpdate'),
  propagation: choice('cascading', 'orphan').optional(),
});
export type Rule = z.infer<typeof Rule>;

const ApplyOnceRule = z.strictObject({
  selector: selectorFields
    .extend({ resourceNames: unsupported('an entry of a set selects by kind and labels. Use componentNames') })
    .transform(withoutEmpty)
    .default({}),
  strategy: z
    .strictObject({ path: list(z.string()), affect: choice('always', 'onStateKeep', 'onUpdate').default('always') })
    .nullish(),
});
export type ApplyOnceRule = z.infer<typeof ApplyOnceRule>;

const UpdateRule = z.strictObject({
  selector,
  strategy: z.strictObject({ op: choice('patch', 'replace').optional(), recreateFields: list(z.string()) }).nullish(),
});

const policy = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), name: z.string().optional(), properties: z.strictObject(shape).nullish() });

/** The policies that bear on deletion or on updates. */
const knownPolicies = [
  policy('garbage-collect', {
    rules: list(Rule),
    keepLegacyResource: z.boolean().optional(),
    order: choice('dependency').optional(),
    // They are about revisions and workflows, and change nothing without those.
    applicationRevisionLimit: z.int().optional(),
    continueOnFailure: z.boolean().optional(),
  }),
  policy('apply-once', { enable: z.boolean().optional(), rules: z.array(ApplyOnceRule).nullish() }),
  policy('shared-resource', { rules: list(z.strictObject({ selector })) }),
  policy('take-over', { rules: list(z.strictObject({ selector })) }),
  policy('resource-update', { rules: list(UpdateRule) }),
  policy('read-only', { rules: unsupported('whatever a set selects is written. Take these objects out') }),
] as const;

/** A misspelling of one of these must not pass for a policy that does not matter. */
const bare = (type: string) => type.toLowerCase().replace(/[^a-z]/g, '');

const Policy = z.preprocess(
  (value) => {
    if (!isFields(value) || typeof value.type !== 'string') return value;
    const written = value.type;
    const known = knownPolicies.some(({ shape }) => bare(shape.type.value) === bare(written));
    return known ? value : { type: 'other', original: written };
  },
  z.discriminatedUnion('type', [...knownPolicies, z.object({ type: z.literal('other'), original: z.string() })]),
);
type Policy = z.infer<typeof Policy>;

const STEPS_ADVICE = 'cannot be expressed: Kascade runs no workflow, so only steps that deploy unasked can be left out';

const Step = z.object({
  type: z.enum(['deploy', 'apply-component'], STEPS_ADVICE),
  properties: z.object({ auto: z.literal(true, STEPS_ADVICE).optional() }).nullish(),
  if: unsupported('Kascade runs no workflow'),
});

/** A KubeVela Application, as far as Kascade can express one. */
export const Application = z.strictObject({
  apiVersion: z.literal('core.oam.dev/v1beta1'),
  kind: z.string(),
  metadata: z.object({ ...metadata, name: z.string().min(1) }),
  spec: z.strictObject({
    components: z.array(Component),
    policies: list(Policy),
    workflow: z
      .object({ steps: list(Step), ref: z.unknown().optional() })
      .refine(({ ref }) => !ref, 'cannot be expressed: the steps behind its ref are not known')
      .nullish(),
  }),
  status: z.unknown().optional(),
});
export type Application = z.infer<typeof Application>;

/** The policies of one type, each with its place in the document. */
export const policiesOf = <Type extends Policy['type']>({ spec }: Application, type: Type) =>
  spec.policies.flatMap((policy, position) =>
    policy.type === type
      ? [{ ...(policy as Extract<Policy, { type: Type }>), path: ['spec', 'policies', position] }]
      : [],
  );
