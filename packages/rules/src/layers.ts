import {
  type Configuration,
  DEFAULTS_CONFIG_MAP,
  fold,
  GracePeriod,
  type Layer,
  type OptionName,
  type OptionValue,
  optionNames,
  type PolicyInput,
  type Propagation,
  parseOption,
  sourceKeys,
  valuesOf,
  type Warning,
} from '@kascade/api';
import { canJudge } from './label-limit.ts';
import { type Located, matchesRule } from './selection.ts';

/** What one layer says. An option is `unreadable` if the layer may have meant to set it. */
export interface Statement {
  layer: Layer;
  rule?: number;
  propagation?: Propagation;
  gracePeriod?: { value?: string; unreadable?: boolean };
  options: Partial<Record<OptionName, { value?: OptionValue; unreadable?: boolean }>>;
  warnings: Warning[];
}

const quote = (text: string) => JSON.stringify(text.trim().slice(0, 80));

/** Reads `Name=value` entries. One that names no option could have meant any, except in Argo CD's annotation. */
function readOptions(layer: Layer, where: string, entries: string[]): Statement {
  const statement: Statement = { layer, options: {}, warnings: [] };
  const { options, warnings } = statement;
  const distrust = (names: readonly OptionName[], problem: string) => {
    for (const name of names) options[name] = { ...options[name], unreadable: true };
    warnings.push({ reason: 'UnreadableOption', message: `${where}: ${problem}; destructive steps are held` });
  };
  const given = new Map<OptionName, Set<OptionValue>>();
  const deprecated: string[] = [];

  for (const entry of entries.filter(fold)) {
    const parsed = parseOption(entry);
    if (parsed.outcome === 'unknown-option') {
      const problem = `${quote(entry)} names none of ${optionNames.join(', ')}`;
      if (layer !== 'argo-annotation') distrust(optionNames, problem);
    } else if (parsed.outcome === 'unreadable-value') {
      distrust([parsed.option], `${quote(entry)} has none of the values ${valuesOf(parsed.option).join(', ')}`);
    } else {
      const { option, value } = parsed;
      given.set(option, (given.get(option) ?? new Set<OptionValue>()).add(value));
      if (parsed.deprecated) deprecated.push(`${option}=${value}`);
    }
  }
  for (const [option, values] of given) {
    // Of values that contradict each other, only `never` stands.
    if (values.size > 1) distrust([option], `${option} is given twice, with different values`);
    const [value] = values.size > 1 ? [...values].filter((it) => it === 'never') : values;
    options[option] = { ...options[option], value };
  }
  if (deprecated.length > 0) {
    const message = `${where}: true and false are deprecated; write ${deprecated.join(',')}`;
    warnings.push({ reason: 'DeprecatedOption', message });
  }
  return statement;
}

function readPropagation(text: string | undefined): Statement {
  const propagation = (['background', 'foreground', 'orphan'] as const).find((value) => value === fold(text ?? ''));
  const statement: Statement = { layer: 'annotation', propagation, options: {}, warnings: [] };
  if (text !== undefined && !propagation) {
    const message = `${sourceKeys.propagation}: ${quote(text)} is ignored; write background, foreground or orphan`;
    statement.warnings.push({ reason: 'UnsupportedPropagation', message });
  }
  return statement;
}

function readGracePeriod(text: string | undefined): Statement {
  const statement: Statement = { layer: 'annotation', options: {}, warnings: [] };
  if (text === undefined) return statement;
  const { data: value, error } = GracePeriod.safeParse(fold(text));
  if (value) return { ...statement, gracePeriod: { value } };
  const message = `${sourceKeys.gracePeriod}: ${quote(text)} cannot be read: ${error?.issues.at(-1)?.message}; its deletion is held`;
  return { ...statement, gracePeriod: { unreadable: true }, warnings: [{ reason: 'UnreadableOption', message }] };
}

/** Takes a locked setting out of a statement, and says whether that had a value for it. */
function takeOut(statement: Statement, name: OptionName | 'Propagation' | 'GracePeriod'): boolean {
  const { propagation, gracePeriod, options } = statement;
  if (name === 'Propagation') {
    statement.propagation = undefined;
    return propagation !== undefined;
  }
  const said = name === 'GracePeriod' ? gracePeriod : options[name];
  if (name === 'GracePeriod') statement.gracePeriod = undefined;
  else delete options[name];
  return said?.value !== undefined;
}

/** A key that names no option is warned of, and holds nothing: the ConfigMap speaks for every set. */
function readDefaults(defaults: Configuration['defaults']): Statement {
  const where = `ConfigMap ${DEFAULTS_CONFIG_MAP}`;
  const entries: string[] = [];
  const warnings: Warning[] = [];
  for (const key of Object.keys(defaults).sort()) {
    const option = optionNames.find((name) => fold(key) === `controller.sync.${fold(name)}.default`);
    const advice = `write controller.sync.OPTION.default, with one of ${optionNames.map(fold).join(', ')}`;
    if (option) entries.push(`${option}=${defaults[key]}`);
    else warnings.push({ reason: 'UnreadableOption', message: `${where}: ${quote(key)} is ignored; ${advice}` });
  }
  const statement = readOptions('defaults', where, entries);
  return { ...statement, warnings: [...statement.warnings, ...warnings] };
}

/** Layer 1: the source's annotations, less the settings that the set locks. */
export function tenantStatements({ set }: Configuration, policy: PolicyInput): Statement[] {
  const locked = new Set(set?.spec.locked);
  if (locked.has('Force')) locked.add('Replace');
  const statements = [
    readPropagation(policy.propagation),
    readGracePeriod(policy.gracePeriod),
    readOptions('annotation', sourceKeys.syncOptions, policy.syncOptions?.split(',') ?? []),
    readOptions('argo-annotation', sourceKeys.argoSyncOptions, policy.argoSyncOptions?.split(',') ?? []),
  ];
  for (const statement of statements) {
    for (const name of locked) {
      const message = `${name} is locked by the set, so its annotation is ignored`;
      if (takeOut(statement, name)) statement.warnings.push({ reason: 'LockedSetting', message });
    }
  }
  return statements;
}

/** A rule that may or may not match could have set any option. */
const undecidedRule = (rule: number): Statement => ({
  layer: 'rule',
  rule,
  options: Object.fromEntries(optionNames.map((name) => [name, { unreadable: true }])),
  warnings: [],
});

/** Layers 2 to 4: the rules that match (all of them, without a `source`), the set, and the ConfigMap. */
export function operatorStatements(
  { set, defaults }: Configuration,
  source?: { located: Located; policy: PolicyInput },
): Statement[] {
  const { rules = [], propagation, gracePeriod } = set?.spec.garbageCollect ?? {};
  const fromRules = rules.flatMap((rule, index): Statement[] => {
    if (source && !canJudge(source.policy, rule.selector)) return [undecidedRule(index)];
    if (source && !matchesRule(rule.selector, source.located, source.policy.labels)) return [];
    const statement = readOptions('rule', `garbageCollect.rules[${index}]`, rule.syncOptions ?? []);
    const ruled = rule.propagation === 'cascading' ? 'background' : rule.propagation;
    return [{ ...statement, rule: index, propagation: ruled, gracePeriod: { value: rule.gracePeriod } }];
  });
  return [
    ...fromRules,
    {
      ...readOptions('set', 'syncOptions', set?.spec.syncOptions ?? []),
      propagation,
      gracePeriod: { value: gracePeriod },
    },
    readDefaults(defaults),
  ];
}
