import { type Case, none, type ReasonedStep } from './case.ts';
import { possiblePlaces } from './placement.ts';
import { because, type Reason } from './reasons.ts';

/** Whether the finalizer may come off in the same step that deletes or keeps the copy. */
export const mayRelease = ({ facts }: Case): boolean => facts.source?.protected === true && !facts.awaitsRelated;

/** Takes the finalizer off a source whose copy is gone, or stays on purpose. */
export function planRelease({ facts, configuration }: Case, reason: Reason): ReasonedStep {
  if (!facts.source?.protected) return none(reason);
  if (facts.awaitsRelated) return none(because('awaits-related', reason.cause, reason.reason));
  if (facts.copy) return { action: 'release', ...reason };
  const [vacant, ...others] = possiblePlaces(facts, configuration);
  return { action: 'release', ...reason, vacant, alsoVacant: others.length > 0 ? others : undefined };
}
