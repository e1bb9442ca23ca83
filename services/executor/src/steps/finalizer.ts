import { finalizerOf, inheritanceKeyOf, type Place, type Source, SYNCAGENT_FINALIZER, sameJson } from '@kascade/api';
import { describeServiceObject, MARKS_MANAGER, ownFinalizers } from '@kascade/inventory';
import { KindMissingError, type Metadata } from '@kascade/kube';
import { verifiedSource, verifyConfiguration } from '../guards/stale-step.ts';
import { copyTarget, type Job, required, Stale, sourceTarget } from '../job.ts';

/** A merge patch under a resourceVersion: an apply could bring a deleted source back. */
async function patchSource(job: Job, metadata: Partial<Metadata>): Promise<void> {
  const resourceVersion = metadata.resourceVersion ?? verifiedSource(job).metadata.resourceVersion;
  const patch = { metadata: { ...metadata, resourceVersion } };
  const source = await job.source.patch(sourceTarget(job), patch, { fieldManager: MARKS_MANAGER, lenient: true });
  required(job.verified, 'source').source = source;
  const gone = source.metadata.deletionTimestamp && metadata.finalizers?.length === 0;
  job.left.source = gone ? null : source.metadata.resourceVersion;
}

/** Guarantee 2: the finalizer is on before there is a copy. With `inherit`, api-syncagent's goes in the same write. */
export async function protect(job: Job, { inherit = false } = {}): Promise<void> {
  const { finalizers = [], deletionTimestamp } = verifiedSource(job).metadata;
  if (deletionTimestamp)
    return inherit ? patchSource(job, { annotations: { [inheritanceKeyOf(job.agent)]: 'true' } }) : undefined;
  const wanted = [...new Set([...finalizers, finalizerOf(job.agent)])].filter(
    (it) => !inherit || it !== SYNCAGENT_FINALIZER,
  );
  if (!sameJson(wanted, finalizers)) await patchSource(job, { finalizers: wanted });
}

/**
 * Verifies and protects a new source in one request: the patch goes through only on the very version that the
 * Decision saw, and its reply is the content to copy.
 */
export async function verifyByProtecting(job: Job, { uid, resourceVersion, finalizers = [] }: Source): Promise<void> {
  job.verified = { at: Date.now(), set: await verifyConfiguration(job), source: undefined };
  await patchSource(job, { uid, resourceVersion, finalizers: [...finalizers, finalizerOf(job.agent)] });
}

/** Takes this agent's finalizer off, and no other. */
export async function release(job: Job): Promise<void> {
  const { metadata } = verifiedSource(job);
  const own = ownFinalizers(job.agent, metadata);
  if (own.length === 0) throw new Stale('the source is released already');
  await patchSource(job, { finalizers: metadata.finalizers?.filter((it) => !own.includes(it)) });
}

/** The watcher may not have seen a copy that was made a moment ago. */
export async function assertNoCopy(job: Job, place: Place): Promise<void> {
  const { object } = job.facts;
  const found = await job.service.get(copyTarget(job, place)).catch((error) => {
    if (!(error instanceof KindMissingError)) throw error;
  });
  const { copy, of } = found ? describeServiceObject(job.agent, object, found) : {};
  if (copy && of?.workspace === object.workspace && of.namespace === object.namespace && of.name === object.name) {
    throw new Stale('the source has a copy');
  }
}
