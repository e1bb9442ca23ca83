import type {
  Configuration,
  Layer,
  OptionName,
  OptionSetting,
  OptionValue,
  PolicyInput,
  Settings,
  Warning,
} from '@kascade/api';
import { operatorStatements, type Statement, tenantStatements } from './layers.ts';
import type { Located } from './selection.ts';

/** Layer 5. */
const builtIn = {
  Propagation: 'background',
  Prune: 'if-requested',
  Delete: 'always',
  Replace: 'if-requested',
  Force: 'if-requested',
  Adopt: 'if-requested',
} as const;

const originOf = ({ layer, rule }: Statement) => (rule === undefined ? { layer } : { layer, rule });

/** The first layer that sets the option wins. An unreadable layer on the way down to it is remembered. */
function resolveOption(statements: Statement[], name: OptionName): OptionSetting {
  let unreadable: Layer | undefined;
  const setting = (value: OptionValue, origin: { layer: Layer }): OptionSetting =>
    unreadable ? { value, ...origin, unreadable } : { value, ...origin };
  for (const statement of statements) {
    const said = statement.options[name];
    if (said?.unreadable) unreadable ??= statement.layer;
    if (said?.value) return setting(said.value, originOf(statement));
  }
  return setting(builtIn[name], { layer: 'built-in' });
}

function resolvePropagation(statements: Statement[]): Settings['Propagation'] {
  const first = statements.find(({ propagation }) => propagation);
  return first?.propagation
    ? { value: first.propagation, ...originOf(first) }
    : { value: builtIn.Propagation, layer: 'built-in' };
}

function resolveGracePeriod(statements: Statement[]): Settings['GracePeriod'] {
  const unreadable = statements.find(({ gracePeriod }) => gracePeriod?.unreadable)?.layer;
  const first = statements.find(({ gracePeriod }) => gracePeriod?.value);
  if (first?.gracePeriod?.value) return { value: first.gracePeriod.value, ...originOf(first), unreadable };
  return unreadable && { value: 'none', layer: 'built-in', unreadable };
}

/** Resolves each setting on its own. The warnings are those about the tenant's own annotations. */
export function resolveSettings(
  configuration: Configuration,
  located: Located,
  policy: PolicyInput,
): { settings: Settings; warnings: Warning[] } {
  const tenant = tenantStatements(configuration, policy);
  const statements = [...tenant, ...operatorStatements(configuration, { located, policy })];
  const gracePeriod = resolveGracePeriod(statements);
  return {
    settings: {
      Propagation: resolvePropagation(statements),
      Prune: resolveOption(statements, 'Prune'),
      Delete: resolveOption(statements, 'Delete'),
      Replace: resolveOption(statements, 'Replace'),
      Force: resolveOption(statements, 'Force'),
      Adopt: resolveOption(statements, 'Adopt'),
      ...(gracePeriod && { GracePeriod: gracePeriod }),
    },
    warnings: tenant.flatMap(({ warnings }) => warnings).slice(0, 8),
  };
}

const layerNames: Record<Layer, string> = {
  annotation: "the source's annotation",
  'argo-annotation': "the source's Argo CD annotation",
  rule: 'rule',
  set: 'the set',
  defaults: 'kascade-defaults',
  'built-in': 'built-in',
};

/** Where a setting came from, for people: `the set`, `rule 0`, `built-in; kascade-defaults is unreadable`. */
export function formatOrigin({
  layer,
  rule,
  unreadable,
}: Pick<OptionSetting, 'layer' | 'rule' | 'unreadable'>): string {
  const origin = rule === undefined ? layerNames[layer] : `${layerNames[layer]} ${rule}`;
  return unreadable ? `${origin}; ${layerNames[unreadable]} is unreadable` : origin;
}
