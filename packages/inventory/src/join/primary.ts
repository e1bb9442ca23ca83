import { kindKey, type LabelSelector, SYNCAGENT_FINALIZER, type Use } from '@kascade/api';
import { resourcesOfKind, selectingResource, usesOf } from '@kascade/rules';
import type { SetEntry } from './catalog.ts';
import type { Pair } from './shelf.ts';

/** A service-origin related object that a primary's copy asks for. */
export interface Ask {
  kind: string;
  /** Without a name, it asks for all that the selector matches. */
  name?: string;
  selector?: LabelSelector;
  cleanup: boolean;
}

/** An object, as its related objects see it. */
export interface Primary {
  /** `leaving`: on its way out, with a copy. `kept`: its copy stays without it. `gone`: it has no claim any more. */
  state: 'live' | 'leaving' | 'kept' | 'gone';
  set: string | undefined;
  sourceUid: string | undefined;
  terminating: boolean;
  copy: { uid: string; namespace: string } | undefined;
  uses: Use[];
  asks: Ask[];
}

/** Its source cannot go until api-syncagent's copy of it has been adopted. */
const awaitsAdoption = ({ source, rival }: Pair, set: SetEntry): boolean =>
  rival?.link?.legacy === true &&
  rival.link.agent === set.configuration.agent &&
  (source?.protected || source?.finalizers?.includes(SYNCAGENT_FINALIZER)) === true;

function stateOf(pair: Pair, set: SetEntry | undefined, selected: boolean, hidden: boolean): Primary['state'] {
  const { source, copy } = pair;
  // What cannot be seen is taken to be as it was.
  if (hidden && !copy?.marks.state) return 'live';
  if (!copy) {
    if (!selected || !set || set.deleting) return 'gone';
    if (!source?.deletedAt) return 'live';
    return awaitsAdoption(pair, set) ? 'leaving' : 'gone';
  }
  if (copy.marks.state) return 'kept';
  // A copy that no set selects is on its way out only once its prune has begun.
  if (!selected && !copy.marks.related && (copy.deletedAt || copy.hold)) return 'leaving';
  if (!source) return 'kept';
  return source.deletedAt || set?.deleting ? 'leaving' : 'live';
}

/** Undefined for an object that has nothing to do with related objects. */
export function primaryOf(pair: Pair, set: SetEntry | undefined, hidden: boolean): Primary | undefined {
  const { object, source, copy } = pair;
  const selecting = set && source && selectingResource(set.spec, object, source.policy.labels);
  const resource = selecting ?? (set && copy && !copy.marks.related ? resourcesOfKind(set.spec, object)[0] : undefined);
  if (!resource?.related?.length && !copy?.marks.uses) return undefined;

  const asks = (resource?.related ?? []).flatMap((relation): Ask[] => {
    if (relation.origin !== 'service' || !copy) return [];
    const ask = { kind: kindKey(relation), selector: relation.selector, cleanup: relation.cleanup !== false };
    return relation.reference ? (copy.references?.[relation.reference] ?? []).map((name) => ({ ...ask, name })) : [ask];
  });
  return {
    state: stateOf(pair, set, selecting !== undefined, hidden),
    set: set?.name,
    sourceUid: source?.uid,
    terminating: source?.deletedAt !== undefined,
    copy: copy && { uid: copy.uid, namespace: copy.place.namespace },
    uses: [...((source && usesOf(selecting, source)) ?? []), ...(copy?.marks.uses ?? [])],
    asks,
  };
}
