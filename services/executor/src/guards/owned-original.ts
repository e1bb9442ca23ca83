import { markKeys, type Offer } from '@kascade/api';
import { MARKS_MANAGER } from '@kascade/inventory';
import { hasCode, type KubeObject } from '@kascade/kube';
import { tenantOf } from '@kascade/rules';
import { copyTarget, type Execution, StepError } from '../execution.ts';
import { ownersOf } from './owned-occupant.ts';

/**
 * Nothing deletes an unowned original with its tenant's copy, so it would go to whoever names it next. The mark only ever
 * withholds, so a tenant who gets an operator to write it gains nothing.
 */
async function reserve(execution: Execution, offer: Offer, { metadata }: KubeObject): Promise<string | undefined> {
  const tenant = tenantOf(offer.marks.primary);
  const holder = metadata.annotations?.[markKeys.sentTo];
  if (holder) return holder === tenant ? undefined : 'it was sent to another tenant before';

  const patch = { metadata: { resourceVersion: metadata.resourceVersion, annotations: { [markKeys.sentTo]: tenant } } };
  await execution.service
    .patch(copyTarget(execution, offer.place), patch, { fieldManager: MARKS_MANAGER })
    .catch((error) => {
      if (hasCode(error, 404) || hasCode(error, 409)) throw new StepError('OriginalChanged');
      // An agent need only be able to read what it sends back.
      if (!hasCode(error, 403)) throw error;
    });
  return undefined;
}

/** Why an original that the primary's copy does not own directly may be another tenant's, whatever `ownership` says. */
export async function objectionToSending(
  execution: Execution,
  offer: Offer,
  original: KubeObject,
): Promise<string | undefined> {
  if (!offer.owners) return undefined;
  const owners = await ownersOf(execution, offer.marks.primary, original);
  if (owners.includes('other')) return "another tenant's copy owns it";
  if (owners.includes('unknown')) return 'the agent may not read its owner, so whose it is cannot be told';
  if (owners.includes('own')) return undefined;
  if (owners.includes('gone')) return "its owner has gone, and may have been another tenant's copy";
  if (offer.owners === 'own') return "it may be somebody else's, and no ownerReference leads to this tenant's copy";
  return offer.exclusive ? reserve(execution, offer, original) : undefined;
}
