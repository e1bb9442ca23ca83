import { type Gap, groupOf, kindKey } from '@kascade/api';
import { isContainer, NAMESPACE, primaryKindsOf, relatedKindOf, type Subject } from '@kascade/rules';
import type { Catalog, SetEntry } from '../catalog.ts';
import type { Pair, State } from '../store/state.ts';
import { isKnown } from './subject.ts';

/** By key: the kinds that may have a primary of this object. Its copy remembers those that no set relates to it any more. */
export const possiblePrimaryKinds = (
  { sets }: Catalog,
  { object, copy }: Pick<Subject, 'object' | 'copy'>,
): string[] => [
  ...new Set([...sets.flatMap(({ spec }) => primaryKindsOf(spec, kindKey(object))), ...(copy?.marks.keptFor ?? [])]),
];

export function primaryGaps(state: State, pair: Pair): Gap[] {
  return possiblePrimaryKinds(state.catalog, pair).flatMap((kind): Gap[] => {
    const gap = (gapState: Gap['state']): Gap[] => [{ kind, holds: 'primaries', state: gapState }];
    const store = state.stores.get(kind);
    if (!store) return gap('unwatched');
    if (!isKnown(state, store, pair.object.workspace)) return gap('unlisted');
    if (store.serviceWatch.state === 'listed') return [];
    // A kind that was never served has had no copy.
    const wasServed = state.catalog.sets.some(({ status }) => status.kinds?.some((it) => kindKey(it) === kind));
    return wasServed || pair.copy?.marks.keptFor?.includes(kind) ? gap('missing') : [];
  });
}

/** The kinds of a primary's related objects that are not listed. */
export function relatedGaps(state: State, { object, primary }: Pair): Gap[] {
  const spec = state.catalog.get(primary?.set)?.spec;
  const named = spec?.resources.flatMap(({ related = [] }) => related.map(relatedKindOf)) ?? [];
  return [...new Set([...named, ...(primary?.uses.map(({ kind }) => kind) ?? [])])].flatMap((kind): Gap[] => {
    const store = state.stores.get(kind);
    return store && !isKnown(state, store, object.workspace) ? [{ kind, holds: 'related', state: 'unlisted' }] : [];
  });
}

/** The kinds that may have copies in a Namespace or a CRD, and are not listed. */
export function contentGaps(state: State, { object, copy }: Pair): Gap[] {
  if (!copy || !isContainer(object)) return [];
  return [...state.stores].flatMap(([kind, store]): Gap[] => {
    const groups = [...store.counterparts.values()].map((it) => groupOf(it.kind.apiVersion));
    const mayBeInside = kindKey(object) === NAMESPACE || groups.some((group) => copy.place.name.endsWith(`.${group}`));
    return mayBeInside && !isKnown(state, store, object.workspace)
      ? [{ kind, holds: 'contents', state: 'unlisted' }]
      : [];
  });
}

/** The kinds of a set that are not listed, any of which may have an object that comes or goes first. */
export const peerGaps = (state: State, { kinds }: SetEntry, { object }: Pair): Gap[] =>
  [...kinds.keys()].flatMap((kind): Gap[] => {
    const store = state.stores.get(kind);
    return store && !isKnown(state, store, object.workspace) ? [{ kind, holds: 'peers', state: 'unlisted' }] : [];
  });
