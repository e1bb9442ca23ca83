import { formatPlace, type ObjectRef, type Occupant, type OwnerReference, type StepOf } from '@kascade/api';
import { describeServiceObject, entriesOf, SYNCAGENT_MANAGER } from '@kascade/inventory';
import { hasCode, KindMissingError, type KubeObject } from '@kascade/kube';
import { areStrangers } from '@kascade/rules';
import { copyTarget, type Execution, StepError } from '../execution.ts';

/** Longer chains of owners do not occur, and a ring of them must end. */
const MAX_DEPTH = 8;

/** Whose copy an owner is. One that the agent may not read is `unknown`, and one that was deleted is `gone`. */
type Owner = 'own' | 'other' | 'unknown' | 'gone';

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
      if (error instanceof KindMissingError) return 'unserved' as const;
      throw error;
    });
    if (owner === 'forbidden') return ['unknown'];
    if (owner === 'unserved') return [];
    if (owner?.metadata.uid !== reference.uid) return ['gone'];
    const { of, occupant } = describeServiceObject(execution.agent, reference, owner);
    const link = occupant ? occupant.link : of;
    const above = depth < MAX_DEPTH ? await ownersOf(execution, object, owner, depth + 1) : [];
    return link ? [areStrangers(link, object) ? 'other' : 'own', ...above] : above;
  };
  return (await Promise.all((metadata.ownerReferences ?? []).map(follow))).flat();
}

/** What the copy of another tenant's source owns, directly or not, is that tenant's, whatever `Adopt` says. */
export async function assertAdoptable(
  execution: Execution,
  { place, link }: Occupant,
  { ownOnly }: Pick<StepOf<'adopt'>, 'ownOnly'>,
): Promise<void> {
  if (link) return;
  const { facts, service } = execution;
  const occupant = await service.get(copyTarget(execution, place), { metadataOnly: true });
  const owners = occupant ? await ownersOf(execution, facts.object, occupant) : [];
  // It takes a mapping for a tenant to name a place among another's copies.
  if (owners.includes('other') || (owners.includes('unknown') && execution.verified?.set?.mappings.size))
    throw new StepError('OwnedByOther', { place: formatPlace(place) });
  if (ownOnly && occupant && !owners.includes('own') && entriesOf(occupant, SYNCAGENT_MANAGER).length === 0)
    throw new StepError('NotTheTenants', { place: formatPlace(place) });
}
