import type { Action, Configuration, Facts, Plan } from '@kascade/api';
import { type Case, none, type Verdict } from './case.ts';
import { fateOf, isStatusBehind } from './fate.ts';
import { problemsOf } from './graph/problems.ts';
import { summarise } from './graph/summary.ts';
import { planKeeping } from './keeping.ts';
import { orderWarnings } from './order/warnings.ts';
import { because } from './reasons.ts';
import { planRemoval } from './removal.ts';
import { planReturn } from './returning.ts';
import { namesKind, policyOf } from './selection.ts';
import { resolveSettings } from './settings.ts';
import { planUnbinding } from './unbinding.ts';

/** The steps after which source and copy are both still there, and still a pair. */
const lasting: readonly Action[] = ['none', 'update', 'mark', 'hold'];

/** The one decision tree. Both a plan and a sync status are read off its answer. */
export function verdictOn(given: Case): Verdict {
  const { facts, configuration } = given;
  if (facts.return) return planReturn(given, facts.return);
  const fate = fateOf(facts, configuration);
  if (awaitsKind(given)) return { step: none(because('kind-missing')) };
  return planUnbinding(given, fate.wanted ? planKeeping(given, fate) : planRemoval(given, fate.cause));
}

/** Where the service cluster lacks the kind, only a set that is letting go of it may act. */
const awaitsKind = ({ facts, configuration: { set } }: Case): boolean =>
  facts.kindMissing === true && set !== null && !set.deleting && namesKind(set.spec, facts.object);

export const sendsStatusBack = ({ facts, configuration }: Case, { step }: Verdict): boolean =>
  lasting.includes(step.action) && !facts.servedAs && isStatusBehind(facts, configuration);

/** The policy. It is pure: the policy service, `explain`, `plan` and `replay` all get their answers here. */
export function decide(observed: Facts, configuration: Configuration): Plan {
  const facts = summarise(observed, configuration);
  const { settings, warnings } = resolveSettings(configuration, facts, policyOf(facts) ?? {});
  if (configuration.set?.spec.suspend) {
    return { step: none(because('suspended')), syncStatus: false, settings, warnings: [] };
  }
  const given = { facts, configuration, settings };
  const verdict = verdictOn(given);
  return {
    step: verdict.step,
    syncStatus: sendsStatusBack(given, verdict),
    settings,
    warnings: [
      ...(facts.return ? [] : warnings),
      ...(verdict.warning ? [verdict.warning] : []),
      ...problemsOf(facts),
      ...orderWarnings(facts, configuration),
    ],
  };
}
