import { type KindRef, kindKey } from '@kascade/api';
import { describeServiceObject } from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { servedTypes } from '@kascade/kube';
import type { Connection } from '../connection.ts';
import { inParallel } from '../in-parallel.ts';
import type { Owned } from './dependents.ts';

function asCopy(agent: string, kind: KindRef, object: KubeObject): Owned['copy'] {
  const { copy } = describeServiceObject(agent, kind, object);
  return copy && (copy.hold || copy.marks.state ? 'protected' : 'live');
}

/**
 * Every object with an owner, of any kind: in one namespace, or for '' in the whole cluster.
 * `unlisted` has a line for each kind that could not be looked at.
 */
export async function listOwned(
  { service, agent, onProgress }: Connection,
  namespace: string,
): Promise<{ owned: Owned[]; unlisted: string[] }> {
  const { types, problems: unlisted } = await servedTypes(service);
  const listable = types.filter(
    ({ verbs, namespaced, kind }) =>
      ['list', 'delete'].every((verb) => verbs.includes(verb)) && (namespaced || !namespace) && kind !== 'Event',
  );
  // The last entry for a key wins, and the preferred version comes first.
  const kinds = new Map(listable.toReversed().map((type) => [kindKey(type), type]));
  const owned: Owned[] = [];
  await inParallel(kinds.values(), async ({ apiVersion, kind }) => {
    onProgress?.(`looking for dependents among the objects of kind ${kind}`);
    await service
      .listPages({ apiVersion, kind, namespace }, { metadataOnly: true }, (items) => {
        for (const object of items) {
          const { metadata } = object;
          const { name, uid, ownerReferences: owners, finalizers = [] } = metadata;
          if (!owners?.length) continue;
          const copy = asCopy(agent, { apiVersion, kind }, object);
          owned.push({ apiVersion, kind, namespace: metadata.namespace ?? '', name, uid, owners, finalizers, copy });
        }
      })
      .catch((error: Error) => unlisted.push(error.message));
  });
  return { owned, unlisted };
}
