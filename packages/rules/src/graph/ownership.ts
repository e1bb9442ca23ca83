import { type CopySetSpec, kindKey } from '@kascade/api';
import type { Subject } from '../case.ts';
import { isExcluded, relatesKind, selectingResource } from '../selection.ts';

/** What is read of each of an agent's sets, to tell which one owns an object. */
export interface Candidate {
  name: string;
  spec: CopySetSpec;
  deleting: boolean;
  /** By key: the kinds that it names, or has yet to drain. */
  kinds: ReadonlyMap<string, unknown>;
}

/**
 * The one set that an object belongs to: the set it is linked to if that still wants it, else the oldest that does.
 * `sets` come oldest first, and `referring` names those whose primaries refer to it. An object that no set wants stays
 * with its linked set.
 */
export function owningSet<Set extends Candidate>(
  sets: readonly Set[],
  subject: Subject,
  referring: readonly (string | undefined)[] = [],
): Set | undefined {
  const { object, source, copy } = subject;
  const linked = copy && sets.find(({ name }) => name === copy.marks.set);
  // A suspended set stops every write, and handing its copy over would be one.
  if (linked && (linked.spec.suspend || !source || source.deletedAt)) return linked;

  const active = sets.filter(({ deleting }) => !deleting);
  const selecting = active.filter(({ spec }) => selectingResource(spec, subject));
  const relates = ({ name, spec }: Set) => referring.includes(name) && relatesKind(spec, object, 'source');
  const wanting = selecting.length > 0 ? selecting : active.filter(relates);
  const owner = wanting.find((set) => set === linked) ?? wanting[0] ?? linked;
  if (owner || copy) return owner;

  // A finalizer without a copy: any set that watches the kind may take it off.
  const watching = sets.filter(({ kinds }) => kinds.has(kindKey(object)));
  const working = watching.filter(({ spec }) => !spec.suspend);
  // One that excludes the source can say why it has no copy.
  return working.find(({ spec }) => isExcluded(spec, subject)) ?? working[0] ?? watching[0];
}
