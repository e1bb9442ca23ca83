import { type Deletion, kindKey, linkKeys, type OwnerReference } from '@kascade/api';
import { MARKS_MANAGER, servedTypeOf } from '@kascade/inventory';
import { type Client, hasCode, KindMissingError, type Target } from '@kascade/kube';
import { retryOnConflict } from '../contention.ts';
import { type Execution, required } from '../execution.ts';

type Owned = NonNullable<Deletion['disown']>[number];

/** Whether an owner is the object with that UID, or is owned by it in its turn. One that cannot be read may be. */
async function leadsTo(service: Client, { owner, namespace }: Owned, uid: string): Promise<boolean> {
  // A Map visits what is added during the walk, and a ring of owners only once.
  const reached = new Map<string, OwnerReference>([[owner.uid, owner]]);
  try {
    for (const next of reached.values()) {
      if (reached.has(uid)) break;
      const found = await service.get({ ...next, namespace }, { metadataOnly: true });
      if (found?.metadata.uid !== next.uid) continue;
      for (const above of found.metadata.ownerReferences ?? []) reached.set(above.uid, above);
    }
  } catch (error) {
    if (!hasCode(error, 403) && !(error instanceof KindMissingError)) throw error;
    return true;
  }
  return reached.has(uid);
}

/** The ownerReferences of this agent's copies that name the copy, or an object that is no copy. */
async function listOwned({ service, agent, facts, verified }: Execution): Promise<Owned[]> {
  const { uid, place } = required(facts.copy, 'copy');
  const options = { labelSelector: `${linkKeys.agentLabel}=${agent}`, metadataOnly: true };
  const plans = [...required(verified, 'configuration').catalog.plans().values()];
  const kinds = new Map(plans.flatMap(({ serviceKinds }) => serviceKinds.map(({ kind }) => [kindKey(kind), kind])));
  const lists = [...kinds.values()].map(async (kind) => {
    const type = await servedTypeOf(service, kind);
    const listed = type ? await service.list({ ...type, namespace: place.namespace }, options) : [];
    return listed.map(({ metadata }) => ({ ...kind, apiVersion: type?.apiVersion ?? kind.apiVersion, metadata }));
  });
  const others = (await Promise.all(lists)).flat().filter(({ metadata }) => metadata.uid !== uid);
  const copies = new Set(others.map(({ metadata }) => metadata.uid));
  return others.flatMap(({ metadata: { namespace = '', name, ownerReferences = [] }, ...kind }) =>
    ownerReferences.filter((owner) => !copies.has(owner.uid)).map((owner) => ({ ...kind, namespace, name, owner })),
  );
}

/** Takes the ownerReferences with these UIDs off an object, and leaves its others. */
export async function removeOwners(service: Client, target: Target, uids: string[]): Promise<void> {
  await retryOnConflict(async () => {
    const { resourceVersion, ownerReferences = [] } =
      (await service.get(target, { metadataOnly: true }))?.metadata ?? {};
    const others = ownerReferences.filter(({ uid }) => !uids.includes(uid));
    if (others.length === ownerReferences.length) return;
    await service.patch(
      target,
      { metadata: { resourceVersion, ownerReferences: others } },
      { fieldManager: MARKS_MANAGER },
    );
  });
}

/** Guarantee 8. The garbage collector must take no other copy along with this one. */
export async function disownCopies(execution: Execution, { disown = [], moreToDisown }: Deletion): Promise<void> {
  const { service, facts } = execution;
  const { uid } = required(facts.copy, 'copy');
  for (const owned of moreToDisown ? await listOwned(execution) : disown) {
    if (await leadsTo(service, owned, uid)) await removeOwners(service, owned, [owned.owner.uid]);
  }
}
