import type { Action, Configuration, Facts, Plan } from '@kascade/api';
import type { Case, Verdict } from './case.ts';
import { fateOf, isStatusBehind } from './fate.ts';
import { planKeeping } from './keeping.ts';
import { planRemoval } from './removal.ts';
import { planReturn } from './returning.ts';
import { policyOf } from './selection.ts';
import { resolveSettings } from './settings.ts';

/** The steps after which source and copy are both still there, and still a pair. */
const lasting: readonly Action[] = ['none', 'update', 'mark', 'hold'];

function verdictOn(given: Case): Verdict {
  const { facts, configuration } = given;
  if (facts.return) return planReturn(given, facts.return);
  const fate = fateOf(facts, configuration);
  return fate.wanted ? planKeeping(given, fate) : planRemoval(given, fate.cause);
}

/** The policy. It is pure: the policy service, `explain`, `plan` and `replay` all get their answers here. */
export function decide(facts: Facts, configuration: Configuration): Plan {
  const policy = policyOf(facts) ?? {};
  const { settings, warnings } = resolveSettings(configuration, facts.object, policy);
  if (configuration.set?.spec.suspend) {
    return { step: { action: 'none', reason: 'the set is suspended' }, syncStatus: false, settings, warnings: [] };
  }
  const { step, warning } = verdictOn({ facts, configuration, settings });
  return {
    step,
    syncStatus: lasting.includes(step.action) && isStatusBehind(facts, configuration),
    settings,
    warnings: [...(facts.return ? [] : warnings), ...(warning ? [warning] : [])],
  };
}
