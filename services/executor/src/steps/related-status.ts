import { coded, sameJson } from '@kascade/api';
import { entryAt, MARKS_MANAGER, relatedStatus, statusForSource } from '@kascade/inventory';
import type { Client, KubeObject, Target } from '@kascade/kube';
import { copyTarget, type Execution, required, StepError, type StepResult } from '../execution.ts';
import { verifiedSource } from '../guards/stale-step.ts';
import { unwrap } from '../mapping.ts';
import { writeWhatIsTaken } from '../partial-status.ts';
import { withEvent } from '../results.ts';

/** Gives the copy of a related object, on either side, its original's status. Returns that copy, and any refusal of a part. */
export async function copyStatus(
  client: Client,
  { apiVersion, kind }: Target,
  original: KubeObject,
  copy: KubeObject,
): Promise<{ written: KubeObject; refused?: StepResult }> {
  const statusAt = (generation: number | undefined) => statusForSource(original, copy, { generation, inSync: true });
  const { generation } = copy.metadata;
  if (sameJson(statusAt(generation) ?? {}, copy.status ?? {})) return { written: copy };

  const subresource = (await client.resolve({ apiVersion, kind })).hasStatus ? 'status' : undefined;
  // Without the subresource, the write itself counts as a generation.
  const wanted = statusAt(generation && !subresource ? generation + 1 : generation);
  const options = { subresource, fieldManager: MARKS_MANAGER, lenient: true };
  const { source: written, partial } = await writeWhatIsTaken(wanted, copy.status, (status) =>
    client.put({ ...copy, apiVersion, kind, status }, options),
  );
  if (!partial) return { written };
  const fields = partial.fields.join(', ');
  return {
    written,
    refused: withEvent('StatusRefused', partial.refusal, (problem) => coded('StatusRefused', { fields, problem })),
  };
}

/** For `origin: source`, whose status goes to the service cluster. */
export async function sendStatusOn(execution: Execution): Promise<StepResult> {
  const { facts, service, verified } = execution;
  const seen = required(facts.copy, 'copy');
  const target = copyTarget(execution, seen.place);
  const copy = await service.get(target);
  if (!copy || copy.metadata.uid !== seen.uid) throw new StepError('CopyGone');

  const source = verifiedSource(execution);
  const entry = required(entryAt(verified?.set, facts.mapped?.relation), 'entry of related');
  const status = unwrap(required(relatedStatus(entry, source, copy), 'status'));
  const { written, refused } = await copyStatus(service, target, { ...source, status }, copy);
  execution.left.copy = written.metadata.resourceVersion;
  return refused ?? coded('StatusCopied');
}
