import {
  finalizerOf,
  inheritanceKeyOf,
  kindKey,
  type Place,
  type Source,
  SYNCAGENT_FINALIZER,
  sameJson,
} from '@kascade/api';
import { describeServiceObject, MARKS_MANAGER, ownFinalizers } from '@kascade/inventory';
import { hasCode, KindMissingError, type KubeObject, type Metadata } from '@kascade/kube';
import { inheritsFinalizer } from '@kascade/rules';
import { isContended, setOnSameSource } from '../contention.ts';
import { copyTarget, type Execution, required, StepError, sourceTarget } from '../execution.ts';
import { assertSameSource, verifiedSource, verifyConfiguration } from '../guards/stale-step.ts';

/** A merge patch with a precondition: an apply could bring a deleted source back. */
const patchSource = (execution: Execution, metadata: Partial<Metadata>): Promise<KubeObject> =>
  execution.source.patch(sourceTarget(execution), { metadata }, { fieldManager: MARKS_MANAGER, lenient: true });

function noteWritten(execution: Execution, source: KubeObject, finalizers?: string[]): void {
  required(execution.verified, 'source').source = source;
  const gone = source.metadata.deletionTimestamp && finalizers?.length === 0;
  execution.left.source = gone ? null : source.metadata.resourceVersion;
}

/**
 * The write that takes a deleted source's last finalizer off makes the server remove it. After a patch it does so by name
 * alone, so the slower of two such patches can remove a new source of that name. After a PUT it checks the UID.
 */
async function putLastFinalizer(execution: Execution): Promise<KubeObject | undefined> {
  const source = verifiedSource(execution);
  const { apiVersion, kind } = sourceTarget(execution);
  const released = { ...source, apiVersion, kind, metadata: { ...source.metadata, finalizers: [] } };
  try {
    return await execution.source.put(released, { fieldManager: MARKS_MANAGER, lenient: true });
  } catch (error) {
    if (hasCode(error, 404) || hasCode(error, 409)) throw error;
    // The agent may have no right to update, or the content may not make the round trip. Neither may strand a finalizer.
    return undefined;
  }
}

async function sendFinalizers(execution: Execution, finalizers: string[]): Promise<KubeObject> {
  if (isContended(execution)) return setOnSameSource(execution, '/metadata/finalizers', finalizers);
  const { resourceVersion, deletionTimestamp } = verifiedSource(execution).metadata;
  // kcp's virtual workspace passes a patch on as a PUT.
  const needsPut = finalizers.length === 0 && deletionTimestamp && !execution.facts.endpoint;
  const put = needsPut ? await putLastFinalizer(execution) : undefined;
  return put ?? patchSource(execution, { resourceVersion, finalizers });
}

async function writeFinalizers(execution: Execution, finalizers: string[]): Promise<void> {
  noteWritten(execution, await sendFinalizers(execution, finalizers), finalizers);
}

const inherits = ({ verified }: Execution): boolean => inheritsFinalizer(verified?.set?.spec);

/**
 * Guarantee 2: the finalizer is on before there is a copy. With `adopts`, or in a set that replaces api-syncagent, that
 * one's goes in the same write. If it comes back, an api-syncagent is running, and it is left until the release.
 */
export async function addFinalizer(execution: Execution, { adopts = false } = {}): Promise<void> {
  const { metadata } = verifiedSource(execution);
  const { uid, finalizers = [], deletionTimestamp } = metadata;
  const isFirst = ownFinalizers(execution.agent, metadata).length === 0;
  const inherit = finalizers.includes(SYNCAGENT_FINALIZER) && (adopts || (isFirst && inherits(execution)));
  if (deletionTimestamp) {
    const annotations = { [inheritanceKeyOf(execution.agent)]: 'true' };
    if (inherit) noteWritten(execution, await patchSource(execution, { uid, annotations }));
    return;
  }
  const wanted = [...new Set([...finalizers, finalizerOf(execution.agent)])].filter(
    (it) => !inherit || it !== SYNCAGENT_FINALIZER,
  );
  if (sameJson(wanted, finalizers)) return;
  await writeFinalizers(execution, wanted);
  // The reply is the content to copy, and of a contended source it may be newer than what was verified.
  if (isContended(execution)) assertSameSource(execution, verifiedSource(execution));
}

/**
 * Verifies a new source and adds its finalizer in one request: the patch goes through only on the very version that the
 * Decision saw, and its reply is the content to copy.
 */
export async function verifyByAddingFinalizer(
  execution: Execution,
  { uid, resourceVersion, finalizers = [] }: Source,
): Promise<void> {
  execution.verified = { at: Date.now(), ...(await verifyConfiguration(execution)), source: undefined };
  const others = finalizers.filter((it) => it !== SYNCAGENT_FINALIZER || !inherits(execution));
  const metadata = { uid, resourceVersion, finalizers: [...others, finalizerOf(execution.agent)] };
  noteWritten(execution, await patchSource(execution, metadata));
}

/** Takes this agent's finalizer off, with one that it has inherited, and no other. */
export async function removeFinalizer(execution: Execution): Promise<void> {
  const { metadata } = verifiedSource(execution);
  const own = ownFinalizers(execution.agent, metadata);
  if (own.length === 0) throw new StepError('SourceReleased');
  if (inherits(execution)) own.push(SYNCAGENT_FINALIZER);
  await writeFinalizers(
    execution,
    (metadata.finalizers ?? []).filter((it) => !own.includes(it)),
  );
}

/** The watcher may not have seen a copy that was made a moment ago. */
export async function assertNoCopy(execution: Execution, place: Place): Promise<void> {
  const { object } = execution.facts;
  const target = copyTarget(execution, place);
  // The agent need have no rights for a kind that its sets copy only as another.
  const kinds = execution.verified?.catalog.serviceKindsOf(object) ?? [];
  if (kinds.length > 0 && !kinds.some(({ kind }) => kindKey(kind) === kindKey(target))) return;
  // No copy can be at a place that does not fit its kind's scope.
  const read = async () => ((await execution.service.fitsScope(target)) ? execution.service.get(target) : undefined);
  const found = await read().catch((error) => {
    if (!(error instanceof KindMissingError)) throw error;
  });
  const { copy, of } = found ? describeServiceObject(execution.agent, object, found, { as: place.as }) : {};
  if (copy && of?.workspace === object.workspace && of.namespace === object.namespace && of.name === object.name) {
    throw new StepError('CopyExists');
  }
}
