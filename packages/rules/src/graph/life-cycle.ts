import { type Configuration, type LifeCycle, SYNCAGENT_FINALIZER } from '@kascade/api';
import type { Subject } from '../case.ts';
import { selectingResource } from '../selection.ts';

/** Its source cannot go until api-syncagent's copy of it has been adopted. */
const awaitsAdoption = ({ source, occupant }: Subject, agent: string): boolean =>
  occupant?.link?.legacy === true &&
  occupant.link.agent === agent &&
  (source?.protected || source?.finalizers?.includes(SYNCAGENT_FINALIZER)) === true;

/** Where an object is in its life. It rests on that object alone, so that neighbours can ask it of each other. */
export function lifeCycleOf(subject: Subject, { set, agent }: Configuration): LifeCycle {
  const { source, copy, hidden } = subject;
  const selected = set !== null && selectingResource(set.spec, subject) !== undefined;
  if (copy?.marks.state === 'scheduled') return selected && !set.deleting && !source?.deletedAt ? 'live' : 'scheduled';
  if (copy?.marks.state) return 'kept';
  // What cannot be seen is taken to be as it was.
  if (hidden) return 'live';

  if (!copy) {
    if (!selected || set.deleting) return 'gone';
    if (!source?.deletedAt) return 'live';
    return awaitsAdoption(subject, agent) ? 'leaving' : 'gone';
  }
  // A copy that no set selects is on its way out only once its prune has begun.
  if (!selected && !copy.marks.related && (copy.deletedAt || copy.hold)) return 'leaving';
  if (!source) return 'kept';
  return source.deletedAt || set?.deleting ? 'leaving' : 'live';
}
