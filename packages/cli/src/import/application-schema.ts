import { fold } from '@kascade/api';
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

const EmbeddedObject = z.looseObject({
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  metadata: z
    .looseObject({
      ...metadata,
      name: z.string().nullish(),
      ownerReferences: unsupported('owners are not copied'),
      finalizers: unsupported('finalizers are not copied'),
    })
    .nullish(),
});

/** A wrong `type` is reported alone, without what it makes of the other fields. */
const ofType = <Shape extends z.ZodRawShape>(type: string, advice: string, shape: Shape) =>
  z.discriminatedUnion('type', [z.strictObject({ type: z.literal(type), ...shape })], {
    error: ({ code }) => (code === 'invalid_union' ? `cannot be expressed: only ${type} can. ${advice}` : undefined),
  });

const UNORDERED = 'Kascade copies each object on its own, in no order';

const Component = ofType('k8s-objects', 'Render it with "vela dry-run", and list the objects in such a component', {
  name: z.string().min(1),
  properties: z.strictObject({ objects: z.array(EmbeddedObject) }),
  traits: unsupported('Kascade renders no templates. Write their effect into the objects'),
  dependsOn: unsupported(UNORDERED),
  inputs: unsupported(UNORDERED),
  outputs: unsupported(UNORDERED),
  scopes: unsupported('Kascade has no scopes'),
  externalRevision: unsupported('Kascade keeps no revisions'),
});

const names = z.array(z.string()).nullish();
const Rule = z.strictObject({
  selector: z.strictObject({
    componentNames: names,
    componentTypes: names,
    oamTypes: names,
    traitTypes: names,
    resourceTypes: names,
    resourceNames: names,
  }),
  strategy: choice('onAppUpdate', 'onAppDelete', 'never').default('onAppUpdate'),
  propagation: choice('cascading', 'orphan').optional(),
});
export type Rule = z.infer<typeof Rule>;

const Policy = ofType('garbage-collect', 'Remove it, if you can do without', {
  name: z.string().optional(),
  properties: z
    .strictObject({
      rules: list(Rule),
      keepLegacyResource: z.boolean().optional(),
      order: unsupported(UNORDERED),
      // They are about revisions and workflows, and change nothing without those.
      applicationRevisionLimit: z.int().optional(),
      continueOnFailure: z.boolean().optional(),
    })
    .nullish(),
});

/** A KubeVela Application, as far as Kascade can express one. */
export const Application = z.strictObject({
  apiVersion: z.literal('core.oam.dev/v1beta1'),
  kind: z.string(),
  metadata: z.object({ ...metadata, name: z.string().min(1) }),
  spec: z.strictObject({
    components: z.array(Component),
    policies: list(Policy),
    workflow: unsupported(UNORDERED),
  }),
  status: z.unknown().optional(),
});
export type Application = z.infer<typeof Application>;
