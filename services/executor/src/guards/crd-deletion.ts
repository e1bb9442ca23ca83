import { definitionOf } from '@kascade/inventory';
import { type Execution, StepError, sourceTarget } from '../execution.ts';

/**
 * Guarantee 3. Deleting a CRD puts a deletionTimestamp on every instance, and the watcher may hear of the instances
 * first. Behind a kcp endpoint there are no CRDs.
 */
export async function assertKindStays(execution: Execution): Promise<void> {
  const { facts, source, shared } = execution;
  if (!facts.source?.deletedAt || facts.endpoint) return;
  // A scheduled copy passed this check when it got its mark, so its source was deleted before the CRD.
  if (facts.copy?.marks.schedule) return;
  const definition = definitionOf(await source.resolve(sourceTarget(execution)));
  const crd = definition && (await shared.readDefinition(definition));
  if (crd?.metadata.deletionTimestamp) throw new StepError('KindTerminating');
}
