import { type Facts, formatPlace, type Offer, type Return, type Source, sameJson } from '@kascade/api';
import { clearStep } from './approval.ts';
import { type Case, none, type Verdict } from './case.ts';
import { awaitLists } from './guards/lists.ts';
import { inheritsFinalizer } from './inheritance.ts';
import { isHeldFor, isHeldForAnother } from './occupant.ts';
import { isAllowed, permit } from './permission.ts';
import { because } from './reasons.ts';
import { relatesKind } from './selection.ts';

const stays = (why: string): Verdict => ({ step: none(because('stays-on-source', undefined, why)) });
const sendBack = (inheritedOnly?: true): Verdict => ({
  step: { action: 'send-back', ...because('send-back'), ...(inheritedOnly && { inheritedOnly }) },
});

function refuse({ object }: Facts, reason: string, problem: string): Verdict {
  const message = `${object.kind} ${formatPlace(object)} ${problem}`;
  return { step: none(because('not-sent-back', undefined, message)), warning: { reason, message } };
}

/** The step for a service-origin related object. No annotation or rule has a say in its removal. */
export function planReturn(given: Case, returning: Return): Verdict {
  const verdict = planDirection(given, returning);
  const holdHasEnded =
    verdict.step.action === 'none' && isHeldFor(given.facts.occupant, given.facts, given.configuration);
  return holdHasEnded ? { ...verdict, step: { ...verdict.step, action: 'mark', protect: false } } : verdict;
}

function planDirection(given: Case, { offer, inUse }: Return): Verdict {
  const { facts } = given;
  const { set } = given.configuration;
  const { source, object } = facts;

  if (!set || !relatesKind(set.spec, object, 'service')) return stays('its kind is in no set any more');
  if (facts.hidden) return stays('the source side cannot be seen');
  if (source?.deletedAt) return stays('it is terminating');
  if (offer && !set.deleting) return planOffer(given, offer);

  if (!source?.returned || inUse) return stays('there is nothing to send back');
  if (!source.returned.cleanup) return stays('it stays: cleanup is false');
  if (set.deleting && set.spec.garbageCollect?.onSetDelete !== 'delete')
    return stays('it stays: onSetDelete is retain');
  return { step: awaitLists(facts, 'unreferenced') ?? { action: 'withdraw', ...because('withdrawal') } };
}

function isSent({ digest, stored, statusDigest = '', returned }: Source, offer: Offer): boolean {
  const written = (offer.marks.content && stored) || offer.digest;
  return digest === written && sameJson(returned, offer.marks) && statusDigest === (offer.status ?? statusDigest);
}

function planOffer(given: Case, offer: Offer): Verdict {
  const { facts } = given;
  const { source } = facts;
  if (!offer.permitted) return refuse(facts, 'NotOwned', "is not sent back: this object's copy does not own it");
  if (source?.returnedByOther) return refuse(facts, 'Conflict', `was sent back by agent ${source.returnedByOther}`);
  if (offer.failure) return refuse(facts, 'MappingFailed', `is not sent back: ${offer.failure}`);
  if (source && isSent(source, offer)) return { step: none(because('in-sync', undefined, 'it')) };
  if (facts.servedAs) return { step: none(because('version-unserved', undefined, facts.object.apiVersion)) };
  return source && !source.returned ? planOverwrite(given) : sendBack();
}

/** The tenant has an object of that name. A hold is marked on the original, where no tenant can approve it. */
function planOverwrite(given: Case): Verdict {
  const { facts, configuration, settings } = given;
  const requested = facts.request?.adopt === true;
  const permission = permit(settings, 'Adopt', { requested });
  // A set that replaces api-syncagent adopts freely for the sake of what that agent sent back, and of nothing else.
  const inheritedOnly = (!requested && inheritsFinalizer(configuration.set?.spec)) || undefined;
  if (permission.answer === 'on') return sendBack(inheritedOnly);

  const original = facts.occupant;
  if (!isAllowed(permission) || !original || isHeldForAnother(original, facts, configuration))
    return refuse(facts, 'Conflict', `exists already, and is not overwritten: ${permission.because}`);
  const claimant = { agent: configuration.agent, object: facts.object };
  const { hold } = clearStep(given, original, permission, { step: 'adopt', claimant });
  const reason = because('adoption', undefined, 'the tenant has an object of that name, which this would overwrite');
  return hold ? { step: { action: 'hold', ...reason, hold, protect: false } } : sendBack();
}
