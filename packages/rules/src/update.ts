import type { Copy, Fallback, OptionValue, Source, StepOf } from '@kascade/api';
import { clearDeletion, clearStep } from './approval.ts';
import { type Case, isRequested } from './case.ts';
import { type ContentState, isOutdated, isUnasked, isWrittenFrom } from './content-state.ts';
import { isContainer } from './graph/containers.ts';
import { isAllowed, type Occasion, type Permission, permit, strictest } from './permission.ts';
import { because } from './reasons.ts';

/** A case whose copy is out of sync. */
interface Update extends Case {
  source: Source;
  copy: Copy;
  state: ContentState;
}

type Ways = Pick<StepOf<'update'>, 'first' | 'ifImmutable' | 'ifRefused'>;
type Way<Name> = Extract<Fallback, { way: Name }>;

/**
 * What a copy that is out of sync gets:
 *
 * | Replace | Force |                                              |
 * | off     | off   | an apply; a refusal is reported              |
 * | on      | off   | a PUT                                        |
 * | off     | on    | an apply, and a re-create if that is refused |
 * | on      | on    | a re-create                                  |
 *
 * Policy cannot ask the server, so the table is read three times: before the update, and for both ways in which it
 * can be refused, which is when the conditional values turn on.
 */
export function planUpdate(given: Case, source: Source, copy: Copy, state: ContentState): Ways | Way<'hold'> {
  const update = { ...given, source, copy, state };
  const first = firstWay(update);
  const fallbacks = { ifImmutable: wayIfImmutable(update), ifRefused: wayIfRefused(update, first.way === 'apply') };
  if (first.way !== 'hold') return { first, ...fallbacks };

  // A PUT that was approved and then refused has left a second hold, for the re-create. The first is not asked again.
  const putWasRefused = first.hold.step === 'replace' && Object.values(fallbacks).some((way) => isUnderWay(copy, way));
  return putWasRefused ? { first: { way: 'apply' }, ...fallbacks } : first;
}

/** No update changes a copy's kind. It stays as it is, until somebody asks for a re-create. */
export function planKindChange(given: Case, source: Source, copy: Copy): Way<'recreate' | 'hold' | 'report'> {
  const update: Update = { ...given, source, copy, state: 'other-kind' };
  const force = permitRecreate(update);
  return isAllowed(force) ? recreate(update, force) : report(force, 'kascade sync --force would re-create it');
}

function firstWay(update: Update): Ways['first'] | Way<'hold'> {
  // An edit of the set alone is no reason to drop what others have added, or to ask for approval.
  if (isUnasked(update.state) && isWrittenFrom(update.source, update.copy)) return { way: 'apply' };
  const replace = permitPut(update);
  const both = strictest(permitRecreate(update), replace);
  // After an adoption, or on another basis, nothing says that the source's content has changed.
  if (isAllowed(both) && update.state === 'changed') return recreate(update, both);
  if (isAllowed(replace)) return put(update, replace);
  return { way: 'apply' };
}

function wayIfImmutable(update: Update): Fallback {
  const replace = permitPut(update, 'immutable');
  let force = permitRecreate(update, 'immutable');
  // A PUT cannot change an immutable field, so a conditional Replace that meets one is a request for Force.
  if (!isAllowed(force) && isAllowed(replace) && isConditional(update.settings.Replace.value))
    force = strictest(permitRecreate(update, 'immutable', true), replace);

  if (isAllowed(force)) return recreate(update, force);
  return report(force, 'Force=if-immutable-fields-updated, or kascade sync --force, would re-create it');
}

function wayIfRefused(update: Update, afterApply: boolean): Fallback {
  const replace = permitPut(update, 'other');
  const force = permitRecreate(update, 'other');
  if (isAllowed(force)) return recreate(update, force);
  if (!afterApply) return report(force, 'Replace=never would update it by apply, and Force=always would re-create it');
  if (isAllowed(replace)) return put(update, replace);
  return report(replace, 'Replace=if-apply-failed-for-any-reason, or kascade sync --replace, would update it by PUT');
}

const isConditional = (value: OptionValue) =>
  value === 'if-immutable-fields-updated' || value === 'if-apply-failed-for-any-reason';

const permitPut = (update: Update, refusal?: Occasion['refusal']): Permission =>
  permit(update.settings, 'Replace', { requested: isRequested(update, 'replace'), refusal });

/** A re-create needs Force and Delete. A request for the one is a request for the other. */
const permitRecreate = (update: Update, refusal?: Occasion['refusal'], requested = isRequested(update, 'force')) =>
  strictest(
    permit(update.settings, 'Force', { requested, refusal }),
    permit(update.settings, 'Delete', { requested }),
    recreateLimit(update),
  );

/** Guarantee 4: what forbids or holds a re-create, whatever the options say. */
function recreateLimit({ facts: { object, request }, source, state }: Update): Permission {
  if (isContainer(object)) return { answer: 'never', because: `a ${object.kind} is never re-created` };
  if (!isOutdated(state))
    return { answer: 'never', because: "a copy is re-created only when its source's content changes" };
  if (isUnasked(state) && !request?.force)
    return {
      answer: 'confirm',
      because: because(state).reason,
    };
  if (source.pinned)
    return { answer: 'confirm', because: 'the Service pins an address or a port, which a dry run cannot check' };
  return { answer: 'on', because: "the source's content has changed" };
}

function recreate(update: Update, force: Permission): Way<'recreate' | 'hold'> {
  const clearance = clearDeletion(update, update.copy, force, 'recreate');
  return clearance.hold ? { way: 'hold', hold: clearance.hold } : { way: 'recreate', deletion: clearance.cleared };
}

function put(update: Update, replace: Permission): Way<'put' | 'hold'> {
  const clearance = clearStep(update, update.copy, replace, { step: 'replace' });
  return clearance.hold ? { way: 'hold', hold: clearance.hold } : { way: 'put', ...clearance.cleared };
}

/** Names what stands in the way and, unless that is final, what would get past it. */
const report = ({ answer, because }: Permission, remedy: string): Way<'report'> => ({
  way: 'report',
  advice: answer === 'never' ? `it stays as it is: ${because}` : `${remedy}; now ${because}`,
});

/** The copy is held for this way, or approved for it. */
const isUnderWay = (copy: Copy, way: Fallback): boolean =>
  way.way === 'hold' ? way.hold.id === copy.hold?.id : way.way === 'recreate' && way.deletion.approval !== undefined;
