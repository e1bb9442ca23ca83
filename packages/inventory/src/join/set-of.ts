import { kindKey } from '@kascade/api';
import { selectingResource } from '@kascade/rules';
import type { Catalog, SetEntry } from './catalog.ts';
import type { Pair } from './shelf.ts';

/**
 * The one set that an object belongs to: the set it is linked to if that still wants it, else the oldest that does.
 * `referring` are the sets whose primaries refer to it. An object that no set wants stays with its linked set.
 */
export function setOf(
  catalog: Catalog,
  { object, source, copy }: Pick<Pair, 'object' | 'source' | 'copy'>,
  referring: string[] = [],
): SetEntry | undefined {
  const linked = catalog.get(copy?.marks.set);
  // A suspended set stops every write, and handing its copy over would be one.
  if (linked && (linked.spec.suspend || !source || source.deletedAt)) return linked;

  const active = catalog.sets.filter(({ deleting }) => !deleting);
  const selecting = source ? active.filter(({ spec }) => selectingResource(spec, object, source.policy.labels)) : [];
  const wanting = selecting.length > 0 ? selecting : active.filter(({ name }) => referring.includes(name));
  const owner = wanting.find((set) => set === linked) ?? wanting[0] ?? linked;
  if (owner || copy) return owner;

  // A finalizer without a copy: any set that watches the kind may take it off.
  const watching = catalog.sets.filter(({ kinds }) => kinds.has(kindKey(object)));
  return watching.find(({ spec }) => !spec.suspend) ?? watching[0];
}

/** Some set wants the object copied for its own sake. */
export const isSelected = ({ sets }: Catalog, { object, source }: Pair): boolean =>
  !source?.deletedAt &&
  sets.some(({ spec, deleting }) => !deleting && selectingResource(spec, object, source?.policy.labels));
