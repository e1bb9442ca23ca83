import { groupOf } from '@kascade/api';
import { bindingKind, describeBinding } from '@kascade/inventory';
import { type Execution, StepError } from '../execution.ts';

/**
 * Guarantee 3. Under a narrowed claim, kcp says NotFound of an object that lives, and the watcher may hear of the
 * object's leaving before it hears of the claim.
 */
export async function assertAbsenceIsReal({ facts, source }: Execution): Promise<void> {
  if (facts.source || !facts.endpoint) return;
  const { plural, apiVersion } = await source.resolve(facts.object);
  const resource = `${plural}.${groupOf(apiVersion)}`;
  const bindings = await source.list(bindingKind);
  if (!bindings.some((binding) => describeBinding(binding)?.whole.includes(resource))) {
    throw new StepError('ClaimNarrowed', { plural });
  }
}
