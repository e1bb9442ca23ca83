import type { Deletion, OwnerReference } from '@kascade/api';
import { MARKS_MANAGER } from '@kascade/inventory';
import { type Client, hasCode, KindMissingError, type Target } from '@kascade/kube';
import { retryOnConflict } from '../contention.ts';
import { type Execution, required, StepError } from '../execution.ts';

/** Longer chains of owners do not occur, and a ring of them must end. */
const MAX_DEPTH = 8;

/** Whether an owner is the object with that UID, or is owned by it in its turn. One that cannot be read may be. */
async function leadsTo(
  service: Client,
  owner: OwnerReference,
  namespace: string,
  uid: string,
  depth = 0,
): Promise<boolean> {
  if (owner.uid === uid) return true;
  if (depth === MAX_DEPTH) return false;
  try {
    const found = await service.get({ ...owner, namespace }, { metadataOnly: true });
    const above = found?.metadata.uid === owner.uid ? (found.metadata.ownerReferences ?? []) : [];
    return (await Promise.all(above.map((next) => leadsTo(service, next, namespace, uid, depth + 1)))).includes(true);
  } catch (error) {
    if (!hasCode(error, 403) && !(error instanceof KindMissingError)) throw error;
    return true;
  }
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
export async function disownCopies(
  { service, facts }: Execution,
  { disown = [], moreToDisown }: Deletion,
): Promise<void> {
  const { uid } = required(facts.copy, 'copy');
  for (const { owner, ...dependent } of disown) {
    if (await leadsTo(service, owner, dependent.namespace, uid)) await removeOwners(service, dependent, [owner.uid]);
  }
  if (moreToDisown) throw new StepError('OwnsCopies');
}
