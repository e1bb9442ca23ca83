import { type Facts, formatPlace, type Return, sameJson } from '@kascade/api';
import type { Case, Verdict } from './case.ts';
import { permit } from './permission.ts';
import { relatesKind } from './selection.ts';

/** The source side holds what the service cluster offers. */
export const isReturned = ({ source }: Facts, { offer }: Return): boolean =>
  offer?.permitted === true && source?.digest === offer.digest && sameJson(source.returned, offer.marks);

/** The step for a service-origin related object. No annotation or rule has a say in its removal. */
export function planReturn({ facts, configuration: { set }, settings }: Case, returning: Return): Verdict {
  const { source, object } = facts;
  const { offer, inUse } = returning;
  const none = (reason: string): Verdict => ({ step: { action: 'none', reason } });
  const refuse = (reason: string, message: string): Verdict => ({ ...none(message), warning: { reason, message } });

  if (!set || !relatesKind(set.spec, object, 'service')) return none('its kind is in no set any more');
  if (facts.hidden) return none('the source side cannot be seen');
  if (source?.deletedAt) return none('it is terminating');

  if (offer && !set.deleting) {
    const name = `${object.kind} ${formatPlace(object)}`;
    if (!offer.permitted) return refuse('NotOwned', `${name} is not sent back: this object's copy does not own it`);
    if (source?.returnedByOther) return refuse('Conflict', `${name} was sent back by agent ${source.returnedByOther}`);
    if (source && !source.returned) {
      const { answer, because } = permit(settings, 'Adopt', { requested: facts.request?.adopt === true });
      if (answer !== 'on') return refuse('Conflict', `${name} exists already, and is not overwritten: ${because}`);
    }
    if (isReturned(facts, returning)) return none('it is in sync');
    return { step: { action: 'send-back', reason: 'a primary refers to it' } };
  }

  if (!source?.returned || inUse) return none('there is nothing to send back');
  if (!source.returned.cleanup) return none('it stays: cleanup is false');
  if (set.deleting && set.spec.garbageCollect?.onSetDelete !== 'delete') return none('it stays: onSetDelete is retain');
  return { step: { action: 'withdraw', reason: 'no primary refers to it any more' } };
}
