import { finalizerOf, inheritanceKeyOf, type Place, type Source, SYNCAGENT_FINALIZER, sameJson } from '@kascade/api';
import { describeServiceObject, MARKS_MANAGER, ownFinalizers } from '@kascade/inventory';
import { KindMissingError, type Metadata } from '@kascade/kube';
import { copyTarget, type Execution, required, StepError, sourceTarget } from '../execution.ts';
import { verifiedSource, verifyConfiguration } from '../guards/stale-step.ts';

/** A merge patch under a resourceVersion: an apply could bring a deleted source back. */
async function patchSource(execution: Execution, metadata: Partial<Metadata>): Promise<void> {
  const resourceVersion = metadata.resourceVersion ?? verifiedSource(execution).metadata.resourceVersion;
  const patch = { metadata: { ...metadata, resourceVersion } };
  const source = await execution.source.patch(sourceTarget(execution), patch, {
    fieldManager: MARKS_MANAGER,
    lenient: true,
  });
  required(execution.verified, 'source').source = source;
  const gone = source.metadata.deletionTimestamp && metadata.finalizers?.length === 0;
  execution.left.source = gone ? null : source.metadata.resourceVersion;
}

/** Guarantee 2: the finalizer is on before there is a copy. With `inherit`, api-syncagent's goes in the same write. */
export async function addFinalizer(execution: Execution, { inherit = false } = {}): Promise<void> {
  const { finalizers = [], deletionTimestamp } = verifiedSource(execution).metadata;
  if (deletionTimestamp)
    return inherit
      ? patchSource(execution, { annotations: { [inheritanceKeyOf(execution.agent)]: 'true' } })
      : undefined;
  const wanted = [...new Set([...finalizers, finalizerOf(execution.agent)])].filter(
    (it) => !inherit || it !== SYNCAGENT_FINALIZER,
  );
  if (!sameJson(wanted, finalizers)) await patchSource(execution, { finalizers: wanted });
}

/**
 * Verifies a new source and adds its finalizer in one request: the patch goes through only on the very version that the
 * Decision saw, and its reply is the content to copy.
 */
export async function verifyByAddingFinalizer(
  execution: Execution,
  { uid, resourceVersion, finalizers = [] }: Source,
): Promise<void> {
  execution.verified = { at: Date.now(), set: await verifyConfiguration(execution), source: undefined };
  await patchSource(execution, { uid, resourceVersion, finalizers: [...finalizers, finalizerOf(execution.agent)] });
}

/** Takes this agent's finalizer off, and no other. */
export async function removeFinalizer(execution: Execution): Promise<void> {
  const { metadata } = verifiedSource(execution);
  const own = ownFinalizers(execution.agent, metadata);
  if (own.length === 0) throw new StepError('SourceReleased');
  await patchSource(execution, { finalizers: metadata.finalizers?.filter((it) => !own.includes(it)) });
}

/** The watcher may not have seen a copy that was made a moment ago. */
export async function assertNoCopy(execution: Execution, place: Place): Promise<void> {
  const { object } = execution.facts;
  const found = await execution.service.get(copyTarget(execution, place)).catch((error) => {
    if (!(error instanceof KindMissingError)) throw error;
  });
  const { copy, of } = found ? describeServiceObject(execution.agent, object, found) : {};
  if (copy && of?.workspace === object.workspace && of.namespace === object.namespace && of.name === object.name) {
    throw new StepError('CopyExists');
  }
}
