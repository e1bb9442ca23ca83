import { type Facts, formatObject } from '@kascade/api';
import { edgesOf, type Verdict } from '../case.ts';
import { awaitBurst } from '../order/waits.ts';
import type { Permission } from '../permission.ts';
import { because } from '../reasons.ts';
import { keep, leave, type Removal } from '../staying.ts';

/** A dependency's copy stays while a dependent has one: for good if that is retained, and for now if that is not going. */
export function protectDependents(removal: Removal): Verdict | undefined {
  const { facts, cause } = removal;
  const dependents = edgesOf(facts, 'needed-by').filter(({ ring }) => !ring);
  const retained = dependents.find((it) => it.retained);
  if (retained)
    return { step: keep(removal, 'retained', because('needed-for-good', cause, formatObject(retained.object))) };

  const staying = dependents.find(({ state }) => state === 'live' || state === 'kept');
  if (!staying) return undefined;
  const reason = because('needed', cause, formatObject(staying.object));
  // The dependent may be next in the same burst.
  return (
    awaitBurst(facts, cause) ?? {
      step: leave(removal, reason),
      warning: { reason: 'StillNeeded', message: reason.reason },
    }
  );
}

/** Nobody can go first in a cycle, so a person chooses. */
export function cycleLimit(facts: Facts): Permission {
  const other = edgesOf(facts, 'needed-by').find(({ ring }) => ring);
  return other
    ? { answer: 'confirm', because: `it and ${formatObject(other.object)} depend on each other` }
    : { answer: 'on', because: 'it is in no cycle' };
}

/** The dependents that are on their way out go first. */
export function awaitDependents(removal: Removal): Verdict | undefined {
  const first = edgesOf(removal.facts, 'needed-by').find(({ ring }) => !ring);
  return first && { step: { action: 'none', ...because('goes-later', removal.cause, formatObject(first.object)) } };
}
