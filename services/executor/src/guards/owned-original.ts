import type { Return } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import type { Execution } from '../execution.ts';
import { ownersOf } from './owned-occupant.ts';

/** Why an original that the primary's copy does not own directly may be another tenant's, whatever `ownership` says. */
export async function objectionToSending(
  execution: Execution,
  offer: NonNullable<Return['offer']>,
  original: KubeObject,
): Promise<string | undefined> {
  if (!offer.owners) return undefined;
  const owners = await ownersOf(execution, offer.marks.primary, original);
  if (owners.includes('other')) return "another tenant's copy owns it";
  if (owners.includes('unknown')) return 'the agent may not read its owner, so whose it is cannot be told';
  if (owners.includes('gone') && !owners.includes('own'))
    return "its owner has gone, and may have been another tenant's copy";
  const isContested = offer.owners === 'own' && !owners.includes('own');
  return isContested ? "it may be somebody else's, and no ownerReference leads to this tenant's copy" : undefined;
}
