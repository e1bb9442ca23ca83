import { copySetKind, digest, publisherKeys } from '@kascade/api';
import type { Sides } from '@kascade/inventory';
import { type Client, endpointSliceKind, type KubeObject, mirror, named } from '@kascade/kube';
import { publishedResourceKind } from '@kascade/published';
import type { ServiceContext } from '@kascade/runtime';
import { exportKind } from './export/merge.ts';
import { exportOf } from './export/provider.ts';
import { crdKind } from './schema/crd.ts';

type Watch = Omit<Parameters<typeof mirror>[0], 'onTrouble'>;

/** A change of status calls for no pass. Nor does a new error, or one whose words vary would never be backed off. */
function intentOf({ metadata: { uid, generation, labels, annotations, deletionTimestamp } }: KubeObject) {
  const lessError = { ...annotations, [publisherKeys.error]: undefined };
  return { uid, generation, labels, annotations: lessError, deletionTimestamp };
}

/** Calls `wake` whenever something that a pass reads has changed, until the signal aborts. */
export async function watchTriggers(
  { source, service, endpointSlice }: Required<Sides>,
  { flags, log, signal }: ServiceContext,
  wake: () => void,
): Promise<void> {
  const watch = (options: Watch, onChange: (all: KubeObject[]) => void = wake) =>
    mirror({ ...options, onTrouble: (error) => log.warn({ error: String(error) }, 'cannot watch') }, onChange);
  const onService = (collection: Watch['collection']) => ({ client: service, collection, signal, metadataOnly: true });
  const byName = (client: Client, collection: Watch['collection'], name: string) => ({
    client,
    collection,
    signal,
    fieldSelector: named(name),
  });

  let setsSeen: string | undefined;
  const onSets = (sets: KubeObject[]) => {
    const now = digest(sets.map(intentOf));
    if (now !== setsSeen) wake();
    setsSeen = now;
  };

  // A slice names its export for life.
  let followed: { sliceUid: string; ended: AbortController } | undefined;
  const onSlice = ([slice]: KubeObject[]) => {
    wake();
    if (!slice || slice.metadata.uid === followed?.sliceUid) return;
    followed?.ended.abort();
    followed = { sliceUid: slice.metadata.uid, ended: new AbortController() };
    const { workspace, name } = exportOf(source, slice);
    void watch({ ...byName(workspace, exportKind, name), signal: AbortSignal.any([signal, followed.ended.signal]) });
  };

  await Promise.all([
    watch({ ...onService(publishedResourceKind), labelSelector: flags.publishedResourceSelector }),
    watch(onService(crdKind)),
    watch(onService({ ...copySetKind, namespace: flags.agentNamespace }), onSets),
    watch(byName(source, endpointSliceKind, endpointSlice), onSlice),
  ]);
}
