import { type Copy, formatPlace, kindKey, type MappingFailure, type Marks, type Place, sameJson } from '@kascade/api';
import { planAdoption, refuse } from './adoption.ts';
import { type Case, none, type ReasonedStep, type Verdict } from './case.ts';
import { contentStateOf, isOutdated, wantedKindOf } from './content-state.ts';
import type { Wanted } from './fate.ts';
import { sharingProblem } from './graph/problems.ts';
import { isReserved, isSystemNamespace } from './naming.ts';
import { awaitCreation } from './order/waits.ts';
import { newPlaceOf } from './placement.ts';
import { because, type Reason } from './reasons.ts';
import { awaitTermination } from './termination.ts';
import { planKindChange, planUpdate } from './update.ts';

/** Until its content is written, a copy goes on referring to what it did. */
const untilWritten = (marks: Marks, copy: Copy): Marks => ({ ...marks, uses: copy.marks.uses });

/** The step for an object that should have a copy. */
export function planKeeping(given: Case, wanted: Wanted): Verdict {
  const { facts, configuration } = given;
  const { copy, occupant, object } = facts;
  const { source, marks } = wanted;

  if (copy?.deletedAt) return awaitTermination(facts, because('copy-terminating'));
  if (copy?.marks.state === 'scheduled')
    return {
      step: { action: 'mark', ...because('returned'), marks: untilWritten(marks, copy), protect: true },
    };
  // Content, and the references in it, mean something else in another version.
  if (facts.servedAs) return { step: none(because('version-unserved', undefined, object.apiVersion)) };
  if (facts.mapped?.waiting || facts.found?.waiting) return { step: none(because('awaits-mapping')) };
  if (copy?.marks.state === 'retained') return planAdoption(given, untilWritten(marks, copy), copy);
  if (copy) {
    const step = planSync(given, wanted, copy);
    const contest = step.code === 'drifted' && copy.contested;
    return { step, warning: contest ? { reason: 'Contested', message: contest } : undefined };
  }

  if (facts.mapped?.failure && !occupant)
    return { step: refuse(given, 'MappingFailed', failed(facts.mapped.failure)).step };
  const place = occupant?.place ?? newPlaceOf(facts, configuration, marks.related === true);
  if (isReserved(configuration, facts, place)) return refuseReserved(given, wanted, place);
  if (facts.sharedPlace) return refuse(given, 'Conflict', sharing(facts.sharedPlace));
  if (occupant) return planAdoption(given, marks, occupant);
  const waiting = awaitCreation(facts);
  if (waiting) return waiting;
  if (!facts.copyLost || !source.protected) return { step: { action: 'create', ...because('no-copy'), place, marks } };
  const lost = because('copy-lost');
  return { step: { action: 'create', ...lost, place, marks }, warning: { reason: 'CopyLost', message: lost.reason } };
}

/** A set that takes all namespaces means no `kube-*` one, so nobody has to act on those. */
function refuseReserved(given: Case, { resource }: Wanted, place: Place): Verdict {
  const { object, mapped } = given.facts;
  const isChosen = mapped !== undefined && !isSystemNamespace(object, object);
  const isIncidental = isSystemNamespace(object, place) && !resource?.namespaces && !isChosen;
  const code = isIncidental ? 'system-namespace' : 'reserved-namespace';
  return refuse(given, 'ReservedNamespace', because(code, undefined, formatPlace(place)));
}

const failed = ({ summary, detail = summary }: MappingFailure): Reason => because('mapping-failed', undefined, detail);

const sharing = (place: Place): Reason => because('place-taken', undefined, sharingProblem(place));

/** The copy keeps its content, and so what it refers to. Its source's finalizer and its other marks are kept up. */
function leaveContent({ source, marks }: Wanted, copy: Copy, reason: Reason): ReasonedStep {
  const meanwhile = untilWritten(marks, copy);
  return source.protected && !copy.hold && !copy.approved && sameJson(meanwhile, copy.marks)
    ? none(reason)
    : { action: 'mark', ...reason, marks: meanwhile, protect: true };
}

function planOtherKind(given: Case, wanted: Wanted, copy: Copy): ReasonedStep {
  const { facts, configuration } = given;
  const { source, resource, marks } = wanted;
  const [from, to] = [copy.place.as ?? facts.object, wantedKindOf(facts.object, resource, facts.mapped)].map(kindKey);
  const reason = (advice = '') => because('other-kind', undefined, ` (${to}, not ${from})${advice}`);
  const place = newPlaceOf(facts, configuration, marks.related === true);
  if (isReserved(configuration, facts, place))
    return leaveContent(wanted, copy, reason(`, and no copy may go to ${formatPlace(place)}`));

  const way = planKindChange(given, source, copy);
  const meanwhile = untilWritten(marks, copy);
  if (way.way === 'report') return leaveContent(wanted, copy, reason(`, so it is not updated: ${way.advice}`));
  if (way.way === 'hold') return { action: 'hold', ...reason(), hold: way.hold, marks: meanwhile, protect: true };
  const ways = { first: way, ifImmutable: way, ifRefused: way };
  return { action: 'update', ...reason(), ...ways, place, marks: meanwhile, uses: marks.uses };
}

function planSync(given: Case, wanted: Wanted, copy: Copy): ReasonedStep {
  const { source, resource, marks } = wanted;
  const { object, mapped, sharedPlace } = given.facts;
  if (mapped?.failure) return leaveContent(wanted, copy, failed(mapped.failure));
  const state = contentStateOf(object, resource, source, copy, mapped);
  if (sharedPlace && isOutdated(state)) return leaveContent(wanted, copy, sharing(sharedPlace));
  if (state === 'other-kind') return planOtherKind(given, wanted, copy);
  if (state === 'current') {
    return source.protected && !copy.hold && !copy.approved && sameJson(marks, copy.marks)
      ? none(because('in-sync', undefined, 'the copy'))
      : { action: 'mark', ...because('marks-outdated'), marks, protect: true };
  }
  const meanwhile = untilWritten(marks, copy);
  const reason = because(state === 'changed' || state === 'unwritten' ? 'content-changed' : state);
  const ways = planUpdate(given, source, copy, state);
  return 'hold' in ways
    ? { action: 'hold', ...reason, hold: ways.hold, marks: meanwhile, protect: true }
    : { action: 'update', ...reason, ...ways, marks: meanwhile, uses: marks.uses };
}
