import { coded, digest, formatPlace, markKeys, type Place, type StepOf, type Warning } from '@kascade/api';
import {
  asPatch,
  carries,
  holdEntries,
  joinEntries,
  MARKS_MANAGER,
  missingFields,
  ownedDigestOf,
} from '@kascade/inventory';
import { hasCode, type KubeObject, type Manifest } from '@kascade/kube';
import { sendAllocating } from '../allocations.ts';
import type { Execution, StepResult } from '../execution.ts';
import { verifiedSource } from '../guards/stale-step.ts';
import { type Desired, newCopy } from '../manifest.ts';
import { namespaceFor } from '../namespace.ts';
import { refusedAs } from '../results.ts';
import { sendCreate } from '../writes.ts';
import { addFinalizer } from './finalizer.ts';

/**
 * Follows every write of content, and usually has nothing to write. It ends any hold, and records how the server
 * stored the content if that is not how it was sent, so that defaults and webhooks are not taken for drift.
 * A field that the server did not store at all does count as drift, and so comes to be reported.
 */
export async function settle(execution: Execution, { manifest, content }: Desired, written: KubeObject): Promise<void> {
  const stored = missingFields(content, written).length > 0 ? digest(content) : ownedDigestOf(written);
  const { labels = {}, annotations = {} } = manifest.metadata;
  const absent = (entries: Record<string, string | undefined>) => {
    const kept: Record<string, undefined> = {};
    for (const key in entries) if (entries[key] === undefined) kept[key] = undefined;
    return kept;
  };
  const entries = joinEntries({ labels: absent(labels), annotations: absent(annotations) }, holdEntries(), {
    annotations: { [markKeys.storedDigest]: stored === annotations[markKeys.digest] ? undefined : stored },
  });
  const write = () => {
    const target = { apiVersion: manifest.apiVersion, kind: manifest.kind, ...manifest.metadata };
    const patch = { metadata: { ...asPatch(entries), uid: written.metadata.uid } };
    return execution.service.patch(target, patch, { fieldManager: MARKS_MANAGER });
  };
  const settled = carries(written.metadata, entries) ? written : await write();
  execution.left.copy = settled.metadata.resourceVersion;
}

export async function makeNamespace({ service, facts }: Execution, place: Place): Promise<void> {
  await service.create(namespaceFor(facts, place), { fieldManager: MARKS_MANAGER }).catch((failure) => {
    if (!hasCode(failure, 409)) throw failure;
  });
}

/** Makes the object, and its namespace if need be. */
function createWithNamespace(execution: Execution, manifest: Manifest): Promise<KubeObject> {
  return sendCreate(execution, manifest).catch(async (error) => {
    const { namespace, name } = manifest.metadata;
    if (!namespace || !hasCode(error, 404) || error.status?.details?.kind !== 'namespaces') throw error;
    await makeNamespace(execution, { namespace, name });
    return sendCreate(execution, manifest);
  });
}

/** Returns an Event for the tenant, if there is something to tell. */
export async function makeCopy(execution: Execution, desired: Desired): Promise<Warning | undefined> {
  const send = ({ manifest }: Desired) => createWithNamespace(execution, manifest);
  const origin = { kind: desired.manifest, source: verifiedSource(execution) };
  const { reply, event } = await sendAllocating(desired, origin, send);
  await settle(execution, desired, reply);
  return event;
}

export async function create(execution: Execution, step: StepOf<'create'>): Promise<StepResult> {
  await addFinalizer(execution);
  return makeCopy(execution, newCopy(execution, step.place, step.marks)).then(
    (event) => ({ ...coded('Created', { place: formatPlace(step.place) }), ...(event && { event }) }),
    (error) => refusedAs('CreateRefused', error),
  );
}
