import { formatPlace, type ObjectRef, type Occupant, type OwnerReference } from '@kascade/api';
import { describeServiceObject } from '@kascade/inventory';
import { hasCode, KindMissingError, type KubeObject } from '@kascade/kube';
import { areStrangers } from '@kascade/rules';
import { copyTarget, type Execution, StepError } from '../execution.ts';

/** Longer chains of owners do not occur, and a ring of them must end. */
const MAX_DEPTH = 8;

/** Whose copy an owner is. One that the agent may not read is `unknown`. */
type Owner = 'own' | 'other' | 'unknown';

/** The copies that own an object, directly or not, as seen from the tenant of `object`. */
export async function ownersOf(
  execution: Execution,
  object: ObjectRef,
  { metadata }: KubeObject,
  depth = 0,
): Promise<Owner[]> {
  const follow = async (reference: OwnerReference): Promise<Owner[]> => {
    const target = { ...reference, namespace: metadata.namespace };
    const owner = await execution.service.get(target, { metadataOnly: true }).catch((error) => {
      if (hasCode(error, 403)) return 'forbidden' as const;
      if (!(error instanceof KindMissingError)) throw error;
    });
    if (owner === 'forbidden') return ['unknown'];
    if (owner?.metadata.uid !== reference.uid) return [];
    const { of, occupant } = describeServiceObject(execution.agent, reference, owner);
    const link = occupant ? occupant.link : of;
    const above = depth < MAX_DEPTH ? await ownersOf(execution, object, owner, depth + 1) : [];
    return link ? [areStrangers(link, object) ? 'other' : 'own', ...above] : above;
  };
  return (await Promise.all((metadata.ownerReferences ?? []).map(follow))).flat();
}

/** What the copy of another tenant's source owns, directly or not, is that tenant's, whatever `Adopt` says. */
export async function assertAdoptable(execution: Execution, { place, link }: Occupant): Promise<void> {
  if (link) return;
  const { facts, service } = execution;
  const occupant = await service.get(copyTarget(execution, place), { metadataOnly: true });
  const owners = occupant ? await ownersOf(execution, facts.object, occupant) : [];
  // It takes a mapping for a tenant to name a place among another's copies.
  if (owners.includes('other') || (owners.includes('unknown') && execution.verified?.set?.mappings.size))
    throw new StepError('OwnedByOther', { place: formatPlace(place) });
}
