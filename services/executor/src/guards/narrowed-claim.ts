import { groupOf } from '@kascade/api';
import { bindingKind, describeBinding } from '@kascade/inventory';
import { type Execution, StepError, sourceTarget } from '../execution.ts';

/**
 * Guarantee 3. Under a narrowed claim, kcp says NotFound of an object that lives, and the watcher may hear of the
 * object's leaving before it hears of the claim.
 */
export async function assertAbsenceIsReal(execution: Execution): Promise<void> {
  const { facts, source } = execution;
  const { endpoint } = facts;
  if (facts.source || !endpoint) return;
  const { plural, apiVersion } = await source.resolve(sourceTarget(execution));
  const resource = `${plural}.${groupOf(apiVersion)}`;
  const bindings = await source.list(bindingKind);
  if (!bindings.some((binding) => describeBinding(binding, endpoint)?.whole.includes(resource))) {
    throw new StepError('ClaimNarrowed', { plural });
  }
}
