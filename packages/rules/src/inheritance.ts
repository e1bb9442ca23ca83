import { type CopySetSpec, SYNCAGENT_FINALIZER } from '@kascade/api';
import type { Case, Verdict } from './case.ts';
import { because } from './reasons.ts';
import { selectingResource } from './selection.ts';

/** The set has taken api-syncagent's place, so nobody else will take that agent's finalizer off its sources. */
export const inheritsFinalizer = (spec: CopySetSpec | undefined): boolean => spec?.replaces === 'api-syncagent';

/**
 * Guarantee 2 for a deleted source that only api-syncagent's finalizer holds. That is made this agent's own, and the
 * deletion then goes on like any other. Where api-syncagent's copy is still there, adopting it does the same.
 */
export function planInheritance({ facts, configuration: { set } }: Case): Verdict | undefined {
  const { source, copy, occupant, users } = facts;
  if (!set || !inheritsFinalizer(set.spec)) return undefined;
  if (!source?.deletedAt || source.protected || !source.finalizers?.includes(SYNCAGENT_FINALIZER)) return undefined;

  const isUsed = users !== undefined && users.live + users.leaving > 0;
  // Every api-syncagent uses the same finalizer, and another may serve what this set does not select.
  const isOwn = selectingResource(set.spec, facts) ? !occupant?.link?.legacy : isUsed && !occupant;
  if (!copy && !isOwn) return undefined;
  return { step: { action: 'mark', ...because('inheritance', 'source-deleted'), marks: copy?.marks, protect: true } };
}
