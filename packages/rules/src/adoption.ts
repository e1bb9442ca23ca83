import { type Copy, formatPlace, type Marks, type Occupant } from '@kascade/api';
import { clearStep } from './approval.ts';
import { type Case, none, type Verdict } from './case.ts';
import { inheritsFinalizer } from './inheritance.ts';
import { isTenantsPlace } from './naming.ts';
import { isHalfAdopted, isHeldFor, isHeldForAnother } from './occupant.ts';
import { isAllowed, type Permission, permit } from './permission.ts';
import { because, type Reason } from './reasons.ts';

/** The source gets no copy: it is told why, and keeps no finalizer. */
export function refuse({ facts, configuration }: Case, event: string, reason: Reason): Verdict {
  const warning = { reason: event, message: reason.reason };
  const { source, copy, occupant } = facts;
  if (source?.protected && !facts.awaitsRelated) {
    return { step: { action: 'release', ...reason, vacant: copy ? undefined : occupant?.place }, warning };
  }
  return isHeldFor(copy ?? occupant, facts, configuration)
    ? { step: { action: 'mark', ...reason, marks: copy?.marks, protect: false }, warning }
    : { step: none(reason), warning };
}

const conflict = (given: Case, message: string): Verdict =>
  refuse(given, 'Conflict', because('place-taken', undefined, message));

/** Why an occupant can never be adopted, if it belongs to someone. It names no other tenant. */
function ownerOf({ facts, configuration }: Case, { link, uid }: Occupant): string | undefined {
  if (uid === facts.source?.uid) return 'is the source itself';
  if (!link) return undefined;
  if (link.agent !== configuration.agent) {
    return `is a copy made by ${link.legacy ? 'api-syncagent' : 'Kascade'} as agent ${link.agent}`;
  }
  const { workspace, namespace, name } = facts.object;
  const isOwn = !link.kind && link.workspace === workspace && link.namespace === namespace && link.name === name;
  return isOwn ? undefined : 'is the copy of another source';
}

function permitAdoption({ facts, configuration, settings }: Case, target: Copy | Occupant): Permission {
  const requested = facts.request?.adopt === true || isHalfAdopted(facts, configuration);
  if (target.holdsCopies && !('marks' in target)) return { answer: 'on', because: 'Kascade made this Namespace' };
  if ('marks' in target && target.retainedFrom === facts.source?.uid && !requested) {
    return { answer: 'off', because: 'an operator retained it' };
  }
  return permit(settings, 'Adopt', { requested });
}

/**
 * A set that replaces api-syncagent adopts freely, to take over that agent's unmarked copies of related objects. In a
 * shared namespace, that must not let a tenant overwrite, and later delete, any object of the provider's by naming it.
 */
function adoptsOwnOnly({ facts, configuration }: Case, marks: Marks, target: Copy | Occupant): boolean {
  if ('marks' in target || target.link || !marks.related || facts.request?.adopt) return false;
  return inheritsFinalizer(configuration.set?.spec) && !isTenantsPlace(facts.object, target.place);
}

/** The step for a source whose place is taken: by its own retained copy, or by an object that Kascade did not make. */
export function planAdoption(given: Case, marks: Marks, target: Copy | Occupant): Verdict {
  const { facts, configuration } = given;
  const retained = 'marks' in target;
  const name = `${formatPlace(target.place)} on the service cluster`;

  const owner = retained ? undefined : ownerOf(given, target);
  if (owner) return conflict(given, `${name} ${owner}`);
  if (target.deletedAt) return conflict(given, `${name} is terminating; the copy is made once it has gone`);

  const what = `${name} ${retained ? 'is a retained copy' : target.link ? "is api-syncagent's copy" : 'exists already'}`;
  const permission = permitAdoption(given, target);
  if (!isAllowed(permission)) {
    const advice = permission.answer === 'off' ? '; kascade sync --adopt would take it over' : '';
    return conflict(given, `${what}: ${permission.because}${advice}`);
  }
  if (permission.answer === 'confirm' && !retained && isHeldForAnother(target, facts, configuration))
    return conflict(given, `${what}, and is held for adoption by another source`);
  const claimant = { agent: configuration.agent, object: facts.object };
  const clearance = clearStep(given, target, permission, { step: 'adopt', claimant });
  return {
    step: clearance.hold
      ? {
          action: 'hold',
          ...because('adoption', undefined, what),
          hold: clearance.hold,
          marks: retained ? target.marks : undefined,
          protect: false,
        }
      : {
          action: 'adopt',
          ...because('adoption', undefined, `${what}: ${permission.because}`),
          marks,
          ...(permission.answer === 'on' && adoptsOwnOnly(given, marks, target) && { ownOnly: true }),
          ...clearance.cleared,
        },
  };
}
