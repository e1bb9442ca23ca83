import { coded, digest, formatPlace, markKeys, type StepOf } from '@kascade/api';
import {
  asPatch,
  carries,
  holdEntries,
  joinEntries,
  MARKS_MANAGER,
  mayBeAllocated,
  missingFields,
  ownedDigestOf,
  withField,
} from '@kascade/inventory';
import { hasCode, type KubeObject, type Manifest } from '@kascade/kube';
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
  const absent = (entries: Record<string, string | undefined>) =>
    Object.fromEntries(Object.entries(entries).filter(([, value]) => value === undefined));
  const entries = joinEntries({ labels: absent(labels), annotations: absent(annotations) }, holdEntries(), {
    annotations: { [markKeys.storedDigest]: stored === annotations[markKeys.digest] ? undefined : stored },
  });
  const target = { apiVersion: manifest.apiVersion, kind: manifest.kind, ...manifest.metadata };
  const patch = { metadata: { ...asPatch(entries), uid: written.metadata.uid } };
  const settled = carries(written.metadata, entries)
    ? written
    : await execution.service.patch(target, patch, { fieldManager: MARKS_MANAGER });
  execution.left.copy = settled.metadata.resourceVersion;
}

/** Makes the object, and its namespace if need be. */
function createWithNamespace(execution: Execution, manifest: Manifest): Promise<KubeObject> {
  return sendCreate(execution, manifest).catch(async (error) => {
    const { namespace, name } = manifest.metadata;
    if (!namespace || !hasCode(error, 404) || error.status?.details?.kind !== 'namespaces') throw error;
    await execution.service
      .create(namespaceFor(execution.facts, { namespace, name }), { fieldManager: MARKS_MANAGER })
      .catch((failure) => {
        if (!hasCode(failure, 409)) throw failure;
      });
    return sendCreate(execution, manifest);
  });
}

export async function makeCopy(execution: Execution, desired: Desired): Promise<void> {
  await settle(execution, desired, await createWithNamespace(execution, desired.manifest));
}

const refusesAddress = (error: unknown) =>
  hasCode(error, 422) && error.status?.details?.causes?.some(({ field }) => field?.startsWith('spec.clusterIP'));

const withoutAddress = <Value>(service: Value): Value => withField(service, ['spec', 'clusterIP'], undefined);

const ADDRESS_NOT_KEPT = {
  reason: 'AddressNotKept',
  message:
    'the service cluster refuses this clusterIP, so the copy has another. To insist on it, write it in clusterIPs too',
};

export async function create(execution: Execution, step: StepOf<'create'>): Promise<StepResult> {
  await addFinalizer(execution);
  const { content, manifest } = newCopy(execution, step.place, step.marks);
  const created = coded('Created', { place: formatPlace(step.place) });
  return makeCopy(execution, { content, manifest })
    .then(
      () => created,
      async (error) => {
        if (!refusesAddress(error) || !mayBeAllocated(verifiedSource(execution))) throw error;
        await makeCopy(execution, { content: withoutAddress(content), manifest: withoutAddress(manifest) });
        return { ...created, event: ADDRESS_NOT_KEPT };
      },
    )
    .catch((error) => refusedAs('CreateRefused', error));
}
