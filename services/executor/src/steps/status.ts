import { coded, sameJson } from '@kascade/api';
import { describeServiceObject, MARKS_MANAGER, statusForSource } from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { assess } from '@kascade/rules';
import { isContended, setOnSameSource } from '../contention.ts';
import { copyTarget, type Execution, required, StepError, type StepResult } from '../execution.ts';
import { verifiedSource } from '../guards/stale-step.ts';
import { withMappedStatus } from '../mapping.ts';
import { writeWhatIsTaken } from '../partial-status.ts';
import { withEvent } from '../results.ts';

/** The managers of the source's status, the last to write first. */
const statusWritersOf = ({ metadata }: KubeObject): string[] =>
  (metadata.managedFields ?? [])
    .filter(({ fieldsV1 }) => fieldsV1?.['f:status'])
    .sort((a, b) => (b.time ?? '').localeCompare(a.time ?? ''))
    .map(({ manager = '' }) => manager);

/** Reads the copy anew, since this very Decision may have brought it up to date. */
async function readCopy(execution: Execution): Promise<{ copy: KubeObject; inSync: boolean }> {
  const { agent, facts, service, verified } = execution;
  const seen = required(facts.copy, 'copy');
  const copy = await service.get(copyTarget(execution, seen.place));
  if (!copy || copy.metadata.uid !== seen.uid) throw new StepError('CopyGone');
  const now = { ...facts, copy: describeServiceObject(agent, facts.object, copy, { as: seen.place.as }).copy };
  const inSync = assess(now, required(verified?.set, 'set').configuration).status === 'synced';
  return { copy: withMappedStatus(execution, copy), inSync };
}

/** Replaces the whole status: a merge patch would leave fields that the copy has dropped. */
function writeStatus(execution: Execution, source: KubeObject, wanted: unknown, subresource?: string) {
  const { apiVersion, kind } = execution.facts.object;
  const options = { subresource, fieldManager: MARKS_MANAGER, lenient: true };
  return writeWhatIsTaken(wanted, source.status, (status) =>
    isContended(execution)
      ? setOnSameSource(execution, '/status', status ?? {}, subresource)
      : execution.source.put({ ...source, apiVersion, kind, status }, options),
  );
}

/** Makes the source's status the copy's, in the source's terms and as far as the source takes it. */
export async function sendStatusBack(execution: Execution): Promise<StepResult> {
  const { copy, inSync } = await readCopy(execution);
  const source = verifiedSource(execution);
  const writers = statusWritersOf(source);
  // Such a copy was made for an earlier source of this name, or by somebody else.
  if (!inSync && !writers.includes(MARKS_MANAGER)) return coded('StatusWithheld');

  const statusAt = (generation: number | undefined) => statusForSource(copy, source, { generation, inSync });
  const wanted = statusAt(source.metadata.generation);
  if (sameJson(wanted ?? {}, source.status ?? {})) return coded('StatusSent');

  const subresource = (await execution.source.resolve(execution.facts.object)).hasStatus ? 'status' : undefined;
  let written = await writeStatus(execution, source, wanted, subresource);
  const { generation = 0 } = written.source.metadata;
  // Without the subresource, every write of the status counts as a generation: that one did, and the next will.
  if (!subresource && generation === (source.metadata.generation ?? 0) + 1) {
    const next = statusAt(generation + 1);
    if (!sameJson(next, wanted)) written = await writeStatus(execution, written.source, next);
  }
  const { resourceVersion } = written.source.metadata;
  const changed = resourceVersion !== source.metadata.resourceVersion;
  if (changed) execution.left.source = resourceVersion;

  if (written.partial) {
    const fields = written.partial.fields.join(', ');
    return withEvent('StatusRefused', written.partial.refusal, (problem) =>
      coded('StatusRefused', { fields, problem }),
    );
  }
  const manager = writers.find((it) => it !== MARKS_MANAGER);
  return changed && manager ? coded('StatusReplaced', { manager }) : coded('StatusSent');
}
