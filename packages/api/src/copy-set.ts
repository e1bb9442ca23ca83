import { z } from 'zod';
import { Duration, GracePeriod } from './durations.ts';
import { containersStay, relatedMappingFields, resourceMappingFields, withLocatorRules, withRules } from './mapping.ts';
import { KindRef, kindFields } from './object-ref.ts';
import { conditionalValues, optionNames, optionPattern, parseOption, plainValues } from './options.ts';
import { LabelSelector, RuleSelector, Workspaces } from './selectors.ts';
import { FOLDED_SELF, serverRule, word } from './validation.ts';

export const API_VERSION = 'kascade.dev/v1alpha1';
export const copySetKind = { apiVersion: API_VERSION, kind: 'CopySet' } as const;

const OPTION_MESSAGE =
  `write one Option=value, such as Prune=confirm. Options: ${optionNames.join(', ')}. ` +
  `Values: ${plainValues.join(', ')}; for Replace and Force also ${conditionalValues.join(', ')}`;
const SyncOptions = z
  .array(
    z
      .string()
      .max(64)
      .refine((entry) => parseOption(entry).outcome === 'read', OPTION_MESSAGE)
      .meta(serverRule(`${FOLDED_SELF}.matches('${optionPattern}')`, OPTION_MESSAGE)),
  )
  .max(10)
  .describe('Whether a destructive step may happen, such as Prune=confirm.');

const Relation = withLocatorRules(
  z.strictObject({
    name: z.string().min(1).max(63),
    origin: word(['source', 'service']).describe('The side that the object is made on: source or service.'),
    ...kindFields,
    reference: z
      .string()
      .max(253)
      .regex(/^[\w-]+(\.[\w-]+)*$/, 'write field names joined by dots, such as spec.passwordSecret')
      .optional()
      .describe('A field path that yields a name or a list of names. Lists on the way are walked.'),
    cleanup: z.boolean().optional().describe('For origin service: false leaves the object when its primary goes.'),
    ...relatedMappingFields,
  }),
  ['reference', 'path', 'template'],
  [containersStay],
);
export type Relation = z.infer<typeof Relation>;

const JsonPointer = z
  .string()
  .max(512)
  .regex(/^(\/([^/~]|~[01])+)+$/, 'write a JSON pointer, such as /spec/replicas; in a key, write / as ~1 and ~ as ~0');
const IgnoreDifferences = z
  .strictObject({
    jsonPointers: z.array(JsonPointer).max(64).optional(),
    managedFieldsManagers: z.array(z.string().min(1).max(128)).max(64).optional(),
  })
  .describe("Fields that are written when a copy is made, and are the service cluster's from then on.");

const resourceFields = {
  ...kindFields,
  namespaces: z.array(z.string().min(1).max(63)).min(1).max(1000).optional().describe('Default: all.'),
  namespaceSelector: LabelSelector.optional().describe("On the labels of the source's Namespace."),
  workspaces: Workspaces.optional(),
  selector: LabelSelector.optional(),
  exclude: z
    .array(RuleSelector)
    .max(32)
    .optional()
    .describe('What matches any of these is not selected by this entry.'),
  syncStatus: z.boolean().optional().describe("Sends the copy's status back. For one agent per source."),
  related: z.array(Relation).max(16).optional(),
  drift: word(['repair', 'keep'])
    .optional()
    .describe('Under keep, an edit of the copy stands until the source changes that field. Default: repair.'),
  ignoreDifferences: IgnoreDifferences.optional(),
  ...resourceMappingFields,
};
const Resource = withRules(z.strictObject(resourceFields), [containersStay]);
export type Resource = z.infer<typeof Resource>;

const Rule = z.strictObject({
  selector: RuleSelector,
  propagation: word(
    ['cascading', 'orphan'],
    '. For foreground, annotate the source with syncagent.kcp.io/deletion-propagation-policy: foreground',
  ).optional(),
  syncOptions: SyncOptions.optional(),
  gracePeriod: GracePeriod.optional(),
});
export type Rule = z.infer<typeof Rule>;

export const CopySetSpec = z.strictObject({
  suspend: z.boolean().optional().describe('Stops every write, queued Decisions included.'),
  naming: word(['same', 'isolated', 'api-syncagent'])
    .optional()
    .describe('Where new copies go. Default: same, and isolated on kcp.'),
  replaces: word(['api-syncagent'])
    .optional()
    .describe("The agent that served these sources before. Its finalizer on them becomes this agent's to remove."),
  resources: z.array(Resource).max(64).describe('What to copy.'),
  syncOptions: SyncOptions.optional(),
  autoSync: z
    .strictObject({ prune: z.boolean().optional(), replace: z.boolean().optional(), force: z.boolean().optional() })
    .optional()
    .describe('Standing requests.'),
  locked: z
    .array(word([...optionNames, 'Propagation', 'GracePeriod']))
    .max(7)
    .optional()
    .describe('Settings that annotations may not override. Locking Force locks Replace too.'),
  garbageCollect: z
    .strictObject({
      propagation: word(['background', 'foreground', 'orphan', 'auto'])
        .optional()
        .describe("What becomes of a deleted copy's dependents. Default: background."),
      onSetDelete: word(['retain', 'delete']).optional().describe('Default: retain.'),
      order: word(['none', 'dependency'])
        .optional()
        .describe('dependency: copies come and go by depends-on, sync-wave and kind. Default: none.'),
      gracePeriod: GracePeriod.optional().describe('How long a copy stays after its DELETE is due. Default: none.'),
      waitForFinalizers: z
        .array(z.string().min(1).max(317))
        .max(16)
        .optional()
        .describe('The copy of a deleted source stays while one of these is on the source.'),
      rules: z.array(Rule).max(64).optional(),
    })
    .optional(),
  deletionBudget: z
    .strictObject({
      max: z.int().min(0).max(5000),
      per: Duration,
      scope: word(['set', 'tenant']).optional().describe('tenant: each tenant has this budget. Default: set.'),
    })
    .optional()
    .describe('Past max DELETEs within per, all further ones are held until approved.'),
});
export type CopySetSpec = z.infer<typeof CopySetSpec>;

export const Budget = z.object({
  /** The DELETEs of the current window, each under the UID of its copy. */
  spent: z.array(z.object({ uid: z.string(), at: z.string() })),
  exhausted: z.boolean(),
  /** Someone has approved a deletion since the budget ran out. It is renewed once none is held any more. */
  approved: z.boolean().optional(),
});
export type Budget = z.infer<typeof Budget>;

export const Counts = z.object({ synced: z.int(), held: z.int(), failing: z.int(), stray: z.int(), retained: z.int() });
export type Counts = z.infer<typeof Counts>;

/** A kind on the source side, and one kind of its counterparts on the service cluster. */
export const CopyKind = KindRef.extend({ copyAs: KindRef });
export type CopyKind = z.infer<typeof CopyKind>;

export const CopySetStatus = Counts.partial().extend({
  scheduled: z.int().optional(),
  observedGeneration: z.int().optional(),
  conditions: z
    .array(
      z.object({
        type: z.string(),
        status: z.string(),
        reason: z.string(),
        message: z.string(),
        lastTransitionTime: z.string(),
      }),
    )
    .optional(),
  kinds: z.array(KindRef).optional().describe('Kinds that may still have copies or finalizers of this set.'),
  retainedKinds: z.array(z.string()).optional().describe('Kinds that the set has let go of, leaving retained copies.'),
  copyKinds: z
    .array(CopyKind)
    .optional()
    .describe('Under copyAs: the kinds that the copies of a kind have, or may still have.'),
  failures: z
    .array(z.object({ object: z.string(), message: z.string() }))
    .optional()
    .describe('The first few failing objects.'),
  warnings: z.array(z.string()).optional(),
  budget: Budget.optional(),
  exhaustedTenants: z
    .record(z.string(), z.object({ approved: z.boolean().optional() }))
    .optional()
    .describe('Under deletionBudget.scope: tenant.'),
});
export type CopySetStatus = z.infer<typeof CopySetStatus>;

/** A set as its author writes it. The name becomes a label value on every copy, hence its limit. */
export const CopySet = z.object({
  apiVersion: z.literal(copySetKind.apiVersion),
  kind: z.literal(copySetKind.kind),
  metadata: z.object({ name: z.string().min(1).max(63), namespace: z.string().optional() }),
  spec: CopySetSpec,
});
export type CopySet = z.infer<typeof CopySet>;
