import type { Copy, Fallback, Source, StepOf } from '@kascade/api';
import { clearDeletion, clearStep } from './approval.ts';
import { type Case, isRequested } from './case.ts';
import { isContainer } from './naming.ts';
import { isAllowed, type Occasion, type Permission, permit, strictest } from './permission.ts';

type Ways = Pick<StepOf<'update'>, 'first' | 'ifImmutable' | 'ifRefused'>;
type Hold = Extract<Fallback, { way: 'hold' }>;

/** Guarantee 4: what forbids or holds a re-create, whatever the options say. */
function recreateLimit({ facts }: Case, source: Source, copy: Copy): Permission {
  if (isContainer(facts.object)) return { answer: 'never', because: `a ${facts.object.kind} is never re-created` };
  if (copy.digest === source.digest) {
    return { answer: 'never', because: "a copy is re-created only when its source's content changes" };
  }
  if (source.pinned) {
    return { answer: 'confirm', because: 'the Service pins an address or a port, which a dry run cannot check' };
  }
  return { answer: 'on', because: '' };
}

/**
 * What a copy that is out of sync gets:
 *
 * | Replace | Force |                                              |
 * | off     | off   | an apply; a refusal is reported              |
 * | on      | off   | a PUT                                        |
 * | off     | on    | an apply, and a re-create if that is refused |
 * | on      | on    | a re-create                                  |
 *
 * The table is read three times: before the update, and for each way in which the server can refuse it, which is
 * when the conditional values turn on.
 */
export function planUpdate(given: Case, source: Source, copy: Copy): Ways | Hold {
  const { settings } = given;

  const read = (refusal: Occasion['refusal']) => {
    const replace = permit(settings, 'Replace', { requested: isRequested(given, 'replace'), refusal });
    // A PUT cannot change an immutable field, so a conditional Replace that meets one is a request for Force.
    const escalates = refusal === 'immutable' && isAllowed(replace) && isConditional(settings.Replace.value);
    const asked = isRequested(given, 'force');
    const requested = asked || escalates;
    const force = strictest(
      permit(settings, 'Force', { requested, refusal }),
      permit(settings, 'Delete', { requested }),
      recreateLimit(given, source, copy),
    );
    // If Replace needs approval, so does a re-create that would not happen without it.
    const leansOnReplace =
      refusal === undefined ||
      (escalates && !asked && [settings.Force.value, settings.Delete.value].includes('if-requested'));
    return { replace, force: leansOnReplace ? strictest(force, replace) : force };
  };

  const recreate = (force: Permission) => {
    const clearance = clearDeletion(given, copy, force, 'recreate');
    return clearance.hold
      ? ({ way: 'hold', hold: clearance.hold } as const)
      : ({ way: 'recreate', deletion: clearance.cleared } as const);
  };
  const put = (replace: Permission) => {
    const clearance = clearStep(given, copy, replace, { step: 'replace' });
    return clearance.hold
      ? ({ way: 'hold', hold: clearance.hold } as const)
      : ({ way: 'put', ...clearance.cleared } as const);
  };

  const before = read(undefined);
  // An adopted copy has never been written, so nothing says that its source's content changed.
  const first =
    isAllowed(before.force) && copy.digest
      ? recreate(before.force)
      : isAllowed(before.replace)
        ? put(before.replace)
        : ({ way: 'apply' } as const);

  const after = (refusal: 'immutable' | 'other'): Fallback => {
    const { replace, force } = read(refusal);
    if (isAllowed(force)) return recreate(force);
    if (refusal === 'other' && first.way === 'apply' && isAllowed(replace)) return put(replace);
    return {
      way: 'report',
      advice: advise(refusal === 'other' && first.way === 'apply' ? replace : force, refusal, first.way),
    };
  };

  const ways = { ifImmutable: after('immutable'), ifRefused: after('other') };
  if (first.way !== 'hold') return { first, ...ways };
  // A PUT that was approved and then refused left a second hold, for the re-create. The first is not asked again.
  const escalated = [ways.ifImmutable, ways.ifRefused].some(
    (way) => (way.way === 'hold' && way.hold.id === copy.hold?.id) || (way.way === 'recreate' && way.deletion.approval),
  );
  return first.hold.step === 'replace' && escalated ? { first: { way: 'apply' }, ...ways } : first;
}

const isConditional = (value: string) =>
  value === 'if-immutable-fields-updated' || value === 'if-apply-failed-for-any-reason';

/** Names what stands in the way, and the option that would get past the refusal. */
function advise(obstacle: Permission, refusal: 'immutable' | 'other', first: string): string {
  const option =
    refusal === 'immutable'
      ? 'Force=if-immutable-fields-updated, or kascade sync --force, would re-create it'
      : first === 'apply'
        ? 'Replace=if-apply-failed-for-any-reason, or kascade sync --replace, would update it by PUT'
        : 'Replace=never would update it by apply, and Force=always would re-create it';
  return obstacle.answer === 'never' ? `it stays as it is: ${obstacle.because}` : `${option}; now ${obstacle.because}`;
}
