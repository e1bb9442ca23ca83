import { type Copy, formatPlace, type Place, sameJson } from '@kascade/api';
import { planAdoption, refuse } from './adoption.ts';
import { type Case, none, type ReasonedStep, type Verdict } from './case.ts';
import { contentStateOf } from './content-state.ts';
import type { Wanted } from './fate.ts';
import { isReserved, isSystemNamespace } from './naming.ts';
import { awaitCreation } from './order/waits.ts';
import { newPlaceOf } from './placement.ts';
import { because } from './reasons.ts';
import { awaitTermination } from './termination.ts';
import { planUpdate } from './update.ts';

/** The step for an object that should have a copy. */
export function planKeeping(given: Case, wanted: Wanted): Verdict {
  const { facts, configuration } = given;
  const { copy, occupant, object } = facts;
  const { source, marks } = wanted;

  if (copy?.deletedAt) return awaitTermination(facts, because('copy-terminating'));
  if (copy?.marks.state === 'scheduled')
    return {
      step: { action: 'mark', ...because('returned'), marks: { ...marks, uses: copy.marks.uses }, protect: true },
    };
  // Content, and the references in it, mean something else in another version.
  if (facts.servedAs) return { step: none(because('version-unserved', undefined, object.apiVersion)) };
  if (copy?.marks.state === 'retained') return planAdoption(given, marks, copy);
  if (copy) {
    const step = planSync(given, wanted, copy);
    const contest = step.code === 'drifted' && copy.contested;
    return { step, warning: contest ? { reason: 'Contested', message: contest } : undefined };
  }

  const place = occupant?.place ?? newPlaceOf(facts, configuration, marks.related === true);
  if (isReserved(configuration, object, place)) return refuseReserved(given, wanted, place);
  if (occupant) return planAdoption(given, marks, occupant);
  const waiting = awaitCreation(facts);
  if (waiting) return waiting;
  if (!facts.copyLost || !source.protected) return { step: { action: 'create', ...because('no-copy'), place, marks } };
  const lost = because('copy-lost');
  return { step: { action: 'create', ...lost, place, marks }, warning: { reason: 'CopyLost', message: lost.reason } };
}

/** A set that takes all namespaces means no `kube-*` one, so nobody has to act on those. */
function refuseReserved(given: Case, { resource }: Wanted, place: Place): Verdict {
  const isIncidental = isSystemNamespace(given.facts.object, place) && !resource?.namespaces;
  const code = isIncidental ? 'system-namespace' : 'reserved-namespace';
  return refuse(given, 'ReservedNamespace', because(code, undefined, formatPlace(place)));
}

function planSync(given: Case, { source, resource, marks }: Wanted, copy: Copy): ReasonedStep {
  const state = contentStateOf(given.facts.object, resource, source, copy);
  if (state === 'current') {
    return source.protected && !copy.hold && !copy.approved && sameJson(marks, copy.marks)
      ? none(because('in-sync', undefined, 'the copy'))
      : { action: 'mark', ...because('marks-outdated'), marks, protect: true };
  }
  // Until its content is written, the copy goes on referring to what it did.
  const meanwhile = { ...marks, uses: copy.marks.uses };
  const reason = because(state === 'drifted' || state === 'rebased' ? state : 'content-changed');
  const ways = planUpdate(given, source, copy, state);
  return 'hold' in ways
    ? { action: 'hold', ...reason, hold: ways.hold, marks: meanwhile, protect: true }
    : { action: 'update', ...reason, ...ways, marks: meanwhile, uses: marks.uses };
}
