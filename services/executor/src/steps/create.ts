import { coded, formatPlace, markKeys, type StepOf } from '@kascade/api';
import {
  asPatch,
  CONTENT_MANAGER,
  carries,
  holdEntries,
  joinEntries,
  MARKS_MANAGER,
  ownedDigestOf,
} from '@kascade/inventory';
import { hasCode, type KubeObject, type Manifest } from '@kascade/kube';
import type { Execution, StepResult } from '../execution.ts';
import { desiredCopy } from '../manifest.ts';
import { refusedAs } from '../results.ts';
import { addFinalizer } from './finalizer.ts';

/**
 * Follows every write of content, and usually has nothing to write. It ends any hold, and records how the server
 * stored the content if that is not how it was sent, so that defaults and webhooks are not taken for drift.
 */
export async function settle(execution: Execution, manifest: Manifest, written: KubeObject): Promise<void> {
  const stored = ownedDigestOf(written);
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

/** Makes the object, and its namespace if need be. It takes nothing over: under resourceVersion 1, apply only creates. */
export async function makeCopy(execution: Execution, manifest: Manifest): Promise<void> {
  const options = { fieldManager: CONTENT_MANAGER };
  const apply = () =>
    execution.service.apply({ ...manifest, metadata: { ...manifest.metadata, resourceVersion: '1' } }, options);
  const written = await apply().catch(async (error) => {
    const { namespace } = manifest.metadata;
    if (!namespace || !hasCode(error, 404) || error.status?.details?.kind !== 'namespaces') throw error;
    const metadata = { name: namespace, labels: { [markKeys.holdsCopiesLabel]: 'true' } };
    await execution.service
      .create({ apiVersion: 'v1', kind: 'Namespace', metadata }, { fieldManager: MARKS_MANAGER })
      .catch((failure) => {
        if (!hasCode(failure, 409)) throw failure;
      });
    return apply();
  });
  await settle(execution, manifest, written);
}

export async function create(execution: Execution, step: StepOf<'create'>): Promise<StepResult> {
  await addFinalizer(execution);
  try {
    await makeCopy(execution, desiredCopy(execution, step.place, step.marks));
    return coded('Created', { place: formatPlace(step.place) });
  } catch (error) {
    return refusedAs('CreateRefused', error);
  }
}
