import { kindKey } from '@kascade/api';
import { servedTypes } from '@kascade/kube';
import type { Connection } from '../connection.ts';
import { inParallel } from '../in-parallel.ts';
import type { Owned } from './dependents.ts';

/**
 * Every object with an owner, of any kind: in one namespace, or for '' in the whole cluster.
 * `unlisted` has a line for each kind that could not be looked at.
 */
export async function listOwned(
  { service, onProgress }: Connection,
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
        for (const { metadata } of items) {
          const { name, uid, ownerReferences: owners, finalizers = [] } = metadata;
          if (owners?.length)
            owned.push({ apiVersion, kind, namespace: metadata.namespace ?? '', name, uid, owners, finalizers });
        }
      })
      .catch((error: Error) => unlisted.push(error.message));
  });
  return { owned, unlisted };
}
