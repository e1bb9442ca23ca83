import { kindKey } from '@kascade/api';
import { describeServiceObject } from '@kascade/inventory';
import { type KubeObject, type ResourceType, servedTypes } from '@kascade/kube';
import type { Connection } from '../connection.ts';
import { inParallel } from '../in-parallel.ts';
import { type Container, type Content, holdersAmong, protectionOf } from './contents.ts';
import type { Owned } from './dependents.ts';
import { Multimap } from './multimap.ts';

function describe(agent: string, { apiVersion, kind }: ResourceType, object: KubeObject): Content {
  const { namespace = '', name, uid, ownerReferences: owners = [], finalizers = [] } = object.metadata;
  const { copy } = describeServiceObject(agent, { apiVersion, kind }, object, { anySourceKind: true });
  const asCopy = copy && (copy.hold || copy.marks.state ? 'protected' : 'live');
  return { apiVersion, kind, namespace, name, uid, owners, finalizers, copy: asCopy, protection: protectionOf(copy) };
}

/**
 * Every object with an owner, of any kind: in one namespace, or for '' in the whole cluster.
 * `contents` has what each of the `containers` holds, by its UID. `unlisted` has a line for each kind that could not be looked at.
 */
export async function listOwned(
  { service, agent, onProgress }: Connection,
  namespace: string,
  containers: Container[] = [],
): Promise<{ owned: Owned[]; contents: Multimap<Content>; unlisted: string[] }> {
  const { types, problems: unlisted } = await servedTypes(service);
  const listable = types.filter(
    ({ verbs, namespaced, kind }) =>
      ['list', 'delete'].every((verb) => verbs.includes(verb)) && (namespaced || !namespace) && kind !== 'Event',
  );
  // The last entry for a key wins, and the preferred version comes first.
  const kinds = new Map(listable.toReversed().map((type) => [kindKey(type), type]));
  const owned: Owned[] = [];
  const holdersOf = holdersAmong(containers);
  const contents = new Multimap<Content>();
  await inParallel(kinds.values(), async (type) => {
    const { apiVersion, kind } = type;
    onProgress?.(`looking for dependents among the objects of kind ${kind}`);
    await service
      .listPages({ apiVersion, kind, namespace }, { metadataOnly: true }, (items) => {
        for (const object of items) {
          const isOwned = Boolean(object.metadata.ownerReferences?.length);
          const around = holdersOf(type, object.metadata.namespace ?? '');
          if (!isOwned && around.length === 0) continue;
          const described = describe(agent, type, object);
          if (isOwned) owned.push(described);
          for (const uid of around) contents.add(uid, described);
        }
      })
      .catch((error: Error) => unlisted.push(error.message));
  });
  return { owned, contents, unlisted };
}
