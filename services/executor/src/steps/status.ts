import { sameJson } from '@kascade/api';
import { MARKS_MANAGER } from '@kascade/inventory';
import { isContended, setOnSameSource } from '../contention.ts';
import { copyTarget, type Execution, required, StepError } from '../execution.ts';
import { verifiedSource } from '../guards/stale-step.ts';

/** Makes the source's status the copy's. A merge patch would leave fields that the copy has dropped. */
export async function sendStatusBack(execution: Execution): Promise<void> {
  const { object, copy: seen } = execution.facts;
  const copy = await execution.service.get(copyTarget(execution, required(seen, 'copy').place));
  if (!copy || copy.metadata.uid !== seen?.uid) throw new StepError('CopyGone');
  const source = verifiedSource(execution);
  if (sameJson(copy.status ?? {}, source.status ?? {})) return;

  const subresource = (await execution.source.resolve(object)).hasStatus ? 'status' : undefined;
  const manifest = { ...source, apiVersion: object.apiVersion, kind: object.kind, status: copy.status };
  const written = isContended(execution)
    ? await setOnSameSource(execution, '/status', copy.status ?? {}, subresource)
    : await execution.source.put(manifest, { subresource, fieldManager: MARKS_MANAGER, lenient: true });
  execution.left.source = written.metadata.resourceVersion;
}
