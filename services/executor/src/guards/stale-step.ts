import { type Copy, type Occupant, type PolicyInput, sameJson } from '@kascade/api';
import { type Catalog, describeServiceObject, describeSource, type SetEntry } from '@kascade/inventory';
import { KindMissingError, type KubeObject } from '@kascade/kube';
import { canJudge, owningSet, withinLabelLimit } from '@kascade/rules';
import { copyTarget, type Execution, required, StepError, sourceTarget } from '../execution.ts';

/** A watch and a GET need not agree on defaults, so one version of an object may have two digests. */
const isSameVersion = ({ metadata }: KubeObject, seen: { uid: string; resourceVersion: string }) =>
  metadata.uid === seen.uid && metadata.resourceVersion === seen.resourceVersion;

/** Deleting a SyncRequest withdraws it, also from the Decisions that wait in the queue. */
async function verifyRequest({ shared, facts: { request } }: Execution): Promise<void> {
  if (!request) return;
  const found = await shared.readRequest(request.name);
  if (!found || found.metadata.uid !== request.uid) throw new StepError('RequestWithdrawn');
}

export async function verifyConfiguration(
  execution: Execution,
): Promise<{ catalog: Catalog; set: SetEntry | undefined }> {
  const { shared, decision, facts } = execution;
  const [catalog] = await Promise.all([shared.readCatalog(), verifyRequest(execution)]);
  const { set: name, configuration } = decision.observation;
  const set = catalog.get(name);
  if ((set ?? catalog.setless).hash !== configuration) throw new StepError('ConfigurationChanged');
  const specs = catalog.sets.map(({ spec }) => spec);
  if (facts.source && !canJudge(facts.source.policy, specs)) throw new StepError('ConfigurationChanged');
  // Another set may have come to select the object. Who refers to a related object, only the watcher can tell.
  if (facts.copy && !facts.users && owningSet(catalog.sets, facts) !== set) throw new StepError('SetChanged');
  return { catalog, set };
}

/** A deleted source's content is never copied, and no step reads it that only lets go. */
const readsContent = ({ decision, facts }: Execution): boolean =>
  !facts.source?.deletedAt && !['delete', 'schedule', 'keep', 'release'].includes(decision.plan.step.action);

/** Too many labels are cut down as they were for the Decision. */
const cutLike = (seen: PolicyInput | undefined, now: PolicyInput) => withinLabelLimit(now, () => seen?.labelKeys ?? []);

/** Throws unless this is the source that the Decision saw, in all that policy reads of it. */
export function assertSameSource(execution: Execution, object: KubeObject | undefined): void {
  const { agent, facts } = execution;
  const seen = facts.source;
  if (!object || !seen) {
    if (object || seen) throw new StepError(object ? 'SourceReturned' : 'SourceGone');
    return;
  }
  if (isSameVersion(object, seen)) return;
  const now = describeSource(agent, facts.object, object);
  if (now.uid !== seen.uid) throw new StepError('SourceReplaced');
  if (Boolean(now.deletedAt) !== Boolean(seen.deletedAt)) throw new StepError('SourceDeleted');
  const isSameContent = seen.authored ? now.authored === seen.authored : now.digest === seen.digest;
  // An Observation without a time is from a release that did not look at owners.
  if (facts.now && now.controlledBy?.uid !== seen.controlledBy?.uid) throw new StepError('SourceChanged');
  const contentChanged = readsContent(execution) && !isSameContent;
  if (
    contentChanged ||
    !sameJson(cutLike(seen.policy, now.policy), seen.policy) ||
    !sameJson(now.returned, seen.returned)
  ) {
    throw new StepError('SourceChanged');
  }
}

async function verifySource(execution: Execution): Promise<KubeObject | undefined> {
  const { hidden, source, copy } = execution.facts;
  if (hidden) return undefined;
  const object = await execution.source.get(sourceTarget(execution)).catch((error) => {
    // Only a stray that was left by its CRD's deletion is known to have no source while the kind is missing.
    if (error instanceof KindMissingError && !source && copy?.marks.state === 'stray') return undefined;
    throw error;
  });
  assertSameSource(execution, object);
  return object;
}

/** Guarantee 1: reads the source and the configuration afresh, and throws unless both are what the Decision saw. */
export async function verify(execution: Execution): Promise<void> {
  const at = Date.now();
  const [configuration, source] = await Promise.all([verifyConfiguration(execution), verifySource(execution)]);
  execution.verified = { at, ...configuration, source };
}

/** A DELETE does not go out on an older answer. */
export const FRESH_MS = 1000;
const isOld = (at: number) => Date.now() - at > FRESH_MS;

/**
 * Repeats {@link verify} if it is old by now. The slower API is asked first, so that it cannot age the other's answer.
 * `alongside` is a further check that must be as fresh.
 */
export async function keepVerified(execution: Execution, alongside?: () => Promise<void>): Promise<void> {
  if (!isOld(execution.verified?.at ?? 0)) return;
  let configuration = await verifyConfiguration(execution);
  let at = Date.now();
  const [source] = await Promise.all([verifySource(execution), alongside?.()]);
  if (isOld(at)) {
    at = Date.now();
    configuration = await verifyConfiguration(execution);
    if (isOld(at)) throw new StepError('ChecksTooSlow');
  }
  execution.verified = { at, ...configuration, source };
}

export const verifiedSource = (execution: Execution): KubeObject => required(execution.verified?.source, 'source');

/** All that policy reads of a copy or an occupant. The others, such as its status, may change under a Decision. */
const DECISIVE = [
  'uid',
  'deletedAt',
  'digest',
  'drifted',
  'marks',
  'hold',
  'approved',
  'retainedFrom',
  'holdsCopies',
  'order',
  'link',
] as const;

/** Reads the copy, or else the occupant, and throws unless it is the one that the Decision saw. */
export async function readSameCopy(execution: Execution): Promise<KubeObject> {
  const { agent, facts, service } = execution;
  const seen = required(facts.copy ?? facts.occupant, 'copy');
  const object = await service.get(copyTarget(execution, seen.place));
  if (!object) throw new StepError('CopyGone');
  if (isSameVersion(object, seen)) return object;
  const { copy, occupant } = describeServiceObject(agent, facts.object, object, { as: seen.place.as });
  if (copy) copy.marks.policy = cutLike(facts.copy?.marks.policy, copy.marks.policy);
  const decisive = (it: Partial<Copy & Occupant> | undefined) => DECISIVE.map((field) => it?.[field]);
  if (!sameJson(decisive(copy ?? occupant), decisive(seen))) throw new StepError('CopyChanged');
  return object;
}
