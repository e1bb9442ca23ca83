import { z } from 'zod';
import { serverRule } from './validation.ts';

const text = z.string().max(253);
const Labels = z.record(z.string(), text);
const names = z.array(text.min(1)).min(1).max(256).optional();

const WORKSPACE_MESSAGE =
  'write a path or a cluster name, such as root:eu:shop; a last * matches all below, as in root:eu:*';
export const Workspaces = z
  .array(text.regex(/^([a-z0-9-]+:)*([a-z0-9-]+|\*)$/, WORKSPACE_MESSAGE))
  .min(1)
  .max(256)
  .describe('On kcp: paths or cluster names. A last * matches all below.');

const VALUES_MESSAGE = 'In and NotIn need values; Exists and DoesNotExist take none';
const Requirement = z
  .strictObject({
    key: text.min(1),
    operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
    values: z.array(text).max(256).optional(),
  })
  .refine(({ operator, values = [] }) => operator.endsWith('In') === values.length > 0, VALUES_MESSAGE)
  .meta(serverRule("self.operator.endsWith('In') == (has(self.values) && size(self.values) > 0)", VALUES_MESSAGE));

const EMPTY_LABEL_SELECTOR = 'an empty selector is refused: give matchLabels or matchExpressions, or leave it out';
const labelSelectorOf = (labels: typeof Labels) =>
  z
    .strictObject({ matchLabels: labels.optional(), matchExpressions: z.array(Requirement).max(32).optional() })
    .refine((it) => Object.keys(it.matchLabels ?? {}).length > 0 || it.matchExpressions?.length, EMPTY_LABEL_SELECTOR)
    .meta(
      serverRule(
        '(has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0)',
        EMPTY_LABEL_SELECTOR,
      ),
    );
export const LabelSelector = labelSelectorOf(Labels);
/** The keys and values of its `matchLabels` may be templates. */
export const TemplatedSelector = labelSelectorOf(z.record(z.string(), z.string().max(16_384)));
export type LabelSelector = z.infer<typeof LabelSelector>;

const EMPTY_LABELS = 'an empty matchLabels is refused: give at least one label, or leave it out';
const ruleFields = {
  componentNames: names.describe('Values of the label app.oam.dev/component.'),
  componentTypes: names.describe('Values of the label workload.oam.dev/type.'),
  oamTypes: names.describe('Values of the label app.oam.dev/resourceType.'),
  traitTypes: names.describe('Values of the label trait.oam.dev/type.'),
  resourceTypes: names.describe('Kinds, such as Job.'),
  resourceNames: names,
  namespaces: names,
  workspaces: Workspaces.optional(),
  matchLabels: Labels.refine((labels) => Object.keys(labels).length > 0, EMPTY_LABELS)
    .meta(serverRule('size(self) > 0', EMPTY_LABELS))
    .optional(),
};
const fieldNames = Object.keys(ruleFields);
const EMPTY_RULE_SELECTOR = `an empty selector is refused: give at least one of ${fieldNames.join(', ')}`;

/** Selects sources for a rule or a request. All given fields must match. */
export const RuleSelector = z
  .strictObject(ruleFields)
  .refine((selector) => Object.keys(selector).length > 0, EMPTY_RULE_SELECTOR)
  .meta(serverRule(fieldNames.map((field) => `has(self.${field})`).join(' || '), EMPTY_RULE_SELECTOR));
export type RuleSelector = z.infer<typeof RuleSelector>;
