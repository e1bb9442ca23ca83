import { formatPlace, type Occupant, type OwnerReference } from '@kascade/api';
import { describeServiceObject } from '@kascade/inventory';
import { hasCode, KindMissingError, type KubeObject } from '@kascade/kube';
import { copyTarget, type Execution, StepError } from '../execution.ts';

/** Longer chains of owners do not occur, and a ring of them must end. */
const MAX_DEPTH = 8;

/** A tenant is a workspace on kcp, and a namespace elsewhere. A cluster-scoped source is every namespace's. */
function isAnotherTenants(
  { agent, facts: { object } }: Execution,
  reference: OwnerReference,
  owner: KubeObject,
): boolean {
  const { of, occupant } = describeServiceObject(agent, reference, owner);
  const link = occupant ? occupant.link : of;
  if (!link) return false;
  if (link.workspace || object.workspace) return link.workspace !== object.workspace;
  return link.namespace !== '' && object.namespace !== '' && link.namespace !== object.namespace;
}

async function isOwnedByOther(execution: Execution, { metadata }: KubeObject, depth = 0): Promise<boolean> {
  const leadsToOther = async (reference: OwnerReference): Promise<boolean> => {
    const target = { ...reference, namespace: metadata.namespace };
    const owner = await execution.service.get(target, { metadataOnly: true }).catch((error) => {
      if (hasCode(error, 403)) return 'forbidden' as const;
      if (!(error instanceof KindMissingError)) throw error;
    });
    if (owner === 'forbidden') return true;
    if (owner?.metadata.uid !== reference.uid) return false;
    return (
      isAnotherTenants(execution, reference, owner) ||
      (depth < MAX_DEPTH && isOwnedByOther(execution, owner, depth + 1))
    );
  };
  return (await Promise.all((metadata.ownerReferences ?? []).map(leadsToOther))).includes(true);
}

/** What the copy of another tenant's source owns, directly or not, is that tenant's, whatever `Adopt` says. */
export async function assertAdoptable(execution: Execution, { place, link }: Occupant): Promise<void> {
  // It takes a mapping for a tenant to name a place among another's copies.
  if (link || !execution.verified?.set?.mappings.size) return;
  const occupant = await execution.service.get(copyTarget(execution, place), { metadataOnly: true });
  if (occupant && (await isOwnedByOther(execution, occupant)))
    throw new StepError('OwnedByOther', { place: formatPlace(place) });
}
