import { sameJson } from '@kascade/api';
import { MARKS_MANAGER } from '@kascade/inventory';
import { verifiedSource } from '../guards/stale-step.ts';
import { copyTarget, type Job, required, Stale } from '../job.ts';

/** Makes the source's status the copy's. It is a PUT, since a patch would leave fields that the copy has dropped. */
export async function sendStatusBack(job: Job): Promise<void> {
  const { object, copy: seen } = job.facts;
  const copy = await job.service.get(copyTarget(job, required(seen, 'copy').place));
  if (!copy || copy.metadata.uid !== seen?.uid) throw new Stale('the copy has gone');
  const source = verifiedSource(job);
  if (sameJson(copy.status ?? {}, source.status ?? {})) return;

  const subresource = (await job.source.resolve(object)).hasStatus ? 'status' : undefined;
  const manifest = { ...source, apiVersion: object.apiVersion, kind: object.kind, status: copy.status };
  const written = await job.source.put(manifest, { subresource, fieldManager: MARKS_MANAGER, lenient: true });
  job.left.source = written.metadata.resourceVersion;
}
